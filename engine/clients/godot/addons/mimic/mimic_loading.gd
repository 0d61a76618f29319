# Takes up a save in Godot 4: its verdicts at once, and its pairs a line at a time.
extends RefCounted

const Numbers := preload("mimic_numbers.gd")
const Saving := preload("mimic_saving.gd")

const LINES_CHECKED: int = 20
const UNCHANGED: String = " The companion keeps what it had learned."

var lines: Array = []
# The pairs that have been read.
var examples: Array = []

var _written: int = -1
var _is_own: bool = false
var _next: int = 0
var _episodes: Dictionary = {}
var _damaged: Array = []
var _whole: int = 0


# Returns "", or why the text cannot be used. It changes nothing in the companion.
func open(runtime: Variant, learning: Variant, text: String) -> String:
	lines = Array(text.trim_prefix(char(0xFEFF)).split("\n"))
	var hello: Dictionary = _message_in(runtime, lines[0])
	_written = int(hello["lines"]) if hello.get("lines") is float else -1
	_is_own = learning.has_file() and _has(hello, "companion", learning.checksum)
	var checked: int = 0
	var foreign: int = 0
	for place: int in range(lines.size() - 1, -1, -1):
		var message: Dictionary = _message_in(runtime, lines[place])
		if _is_teaching(message):
			checked += 1
			foreign += 1 if _is_foreign(runtime, message.state) else 0
		if checked == LINES_CHECKED:
			break
	if checked == 0 and _written != 0:
		var words: String = "That text is damaged, or is not what save_learned() gave: it has no pair and no verdict."
		return words + UNCHANGED + " Load an earlier save."
	if learning.has_file() and not _is_own and checked > 0 and foreign == checked:
		var words: String = "That save is from another game, or another kind of companion: its states have other features."
		return words + UNCHANGED + " Load a save of this one."
	return ""


func read_verdicts(runtime: Variant, learning: Variant) -> void:
	for line: String in lines:
		if not '"verdict"' in line:
			continue
		var message: Dictionary = _message_in(runtime, line)
		var is_verdict: bool = _is_teaching(message) and _has(message, "type", "verdict")
		var action: String = learning.taught(message.action) if is_verdict else ""
		if action != "":
			var values: Array = learning.read(message.state)
			var instead: String = learning.taught(message.get("instead"))
			var verdict: Dictionary = learning.verdict_of(values, _has(message, "verdict", "approve"), action, instead)
			verdict["line"] = _opened(line, message)
			verdict.missing = []
			for title: String in message.state if message.state is Dictionary else []:
				if message.state[title] == null:
					verdict.missing.append(title)
			learning.keep_verdict(verdict)


func start_at(line: int) -> void:
	_next = line
	examples = []
	_episodes = {}
	_damaged = []
	_whole = 0


# Returns whether any lines are left.
func read_line(runtime: Variant, learning: Variant) -> bool:
	var line: String = lines[_next]
	_next += 1
	var message: Dictionary = _message_in(runtime, line)
	var agent: String = runtime._action_text(message.get("agent"), 0)
	var own: String = "" if agent == Saving.NO_AGENT else agent
	if _is_teaching(message):
		_whole += 1
		if not _has(message, "type", "verdict"):
			_read_pair(runtime, learning, message, line, own)
	elif message.is_empty() and line.strip_edges() != "":
		_damaged.append(_next)
	elif _has(message, "type", "episode") and agent == "":
		_episodes.clear()
	elif _has(message, "type", "episode"):
		_episodes.erase(own)
	return _next < lines.size()


# Once every line is read: a sentence about those that could not be, or "".
func damage() -> String:
	var lost: int = _damaged.size() if _damaged.size() > _written - _whole else _written - _whole
	if lost == 0:
		return ""
	var where: String = "or cut short" if _damaged.is_empty() else "at line %d" % _damaged[0]
	var words: String = "The save is damaged %s: %d of its %d pairs and verdicts could not be read."
	return words % [where, lost, _whole + lost] + " The rest were loaded."


func _read_pair(runtime: Variant, learning: Variant, message: Dictionary, line: String, agent: String) -> void:
	var action: String = learning.taught(message.action)
	if action == "":
		return
	var time: float = message.t if message.get("t") is float else NAN
	var example: Variant = learning.example_of(learning.read(message.state), action, agent, time)
	example.is_loaded = true
	var is_marked: bool = message.has("carried")
	example.is_carried = is_marked or (learning.has_file() and not _is_own)
	example.line = _opened(line, message) + (Saving.CARRIED if example.is_carried and not is_marked else "")
	if _is_own and _are_answers(message.get("shipped"), runtime._outputs, learning.added_outputs):
		example.shipped = message.shipped
		for answer: Array in example.shipped:
			if answer[2] != null:
				answer[2] = Numbers.rounded(answer[2])
	learning.prepare(example, _episodes)
	examples.append(example)


# It is empty if the line is damaged.
func _message_in(runtime: Variant, line: String) -> Dictionary:
	var message: Variant = null if line.strip_edges() == "" else runtime._parse(line)
	return message if message is Dictionary and (message.get("type") is String or _is_teaching(message)) else {}


func _has(message: Dictionary, member: String, text: String) -> bool:
	return message.get(member) is String and message[member] == text


func _is_teaching(message: Dictionary) -> bool:
	var is_kind: bool = not message.has("type") or _has(message, "type", "pair") or _has(message, "type", "verdict")
	var has_state: bool = message.get("state") is Dictionary or message.get("state") is Array
	return is_kind and has_state and message.get("action") != null and not _has(message, "role", "companion")


# Whether it shares under half of its features with the file, and the file under half with it.
func _is_foreign(runtime: Variant, state: Variant) -> bool:
	if not state is Dictionary:
		return false
	var known: int = 0
	for feature: Dictionary in runtime._file.features:
		known += 0 if feature.has("derived") or feature.has("is_discovered") else 1
	var shared: int = 0
	for key: String in state:
		shared += 1 if runtime._places.has(key) or runtime._stems.has(key) else 0
	return 2 * shared < mini(state.size(), known)


# A line is kept as it came, so that features which this file lacks are still there at the next save.
func _opened(line: String, message: Dictionary) -> String:
	line = line.strip_edges()
	var end: int = line.rfind(Saving.SHIPPED) if message.has("shipped") and line.ends_with("]]}") else -1
	return line.substr(0, line.length() - 1 if end < 0 else end)


func _are_answers(answers: Variant, outputs: Array, added: int) -> bool:
	if not answers is Array or answers.size() != outputs.size() - added:
		return false
	for place: int in answers.size():
		var answer: Variant = answers[place]
		if not answer is Array or answer.size() != 3:
			return false
		var has_amount: bool = outputs[place + added].has("axis") and answer[0] != null
		var are_texts: bool = (answer[0] == null or answer[0] is String) and (answer[1] == null or answer[1] is String)
		if not are_texts or not (answer[2] is float if has_amount else answer[2] == null):
			return false
	return true

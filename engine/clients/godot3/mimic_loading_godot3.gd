# Takes up a save in Godot 3: its verdicts at once, and its pairs a line at a time.
# Generated from mimic_loading.gd by tools/make_godot3.py.
extends Reference

const Numbers = preload("mimic_numbers_godot3.gd")
const Saving = preload("mimic_saving_godot3.gd")

const LINES_CHECKED = 20
const UNCHANGED = " The companion keeps what it had learned."

var lines = []
# The pairs that have been read.
var examples = []

var _written = -1
var _is_own = false
var _next = 0
var _episodes = {}
var _damaged = []
var _whole = 0


# Returns "", or why the text cannot be used. It changes nothing in the companion.
func open(runtime, learning, text):
	lines = Array(text.trim_prefix(char(0xFEFF)).split("\n"))
	var hello = _message_in(runtime, lines[0])
	_written = int(hello["lines"]) if hello.get("lines") is float else -1
	_is_own = learning.has_file() and _has(hello, "companion", learning.checksum)
	var checked = 0
	var foreign = 0
	for place in range(lines.size() - 1, -1, -1):
		var message = _message_in(runtime, lines[place])
		if _is_teaching(message):
			checked += 1
			foreign += 1 if _is_foreign(runtime, message.state) else 0
		if checked == LINES_CHECKED:
			break
	if checked == 0 and _written != 0:
		var words = "That text is damaged, or is not what save_learned() gave: it has no pair and no verdict."
		return words + UNCHANGED + " Load an earlier save."
	if learning.has_file() and not _is_own and checked > 0 and foreign == checked:
		var words = "That save is from another game, or another kind of companion: its states have other features."
		return words + UNCHANGED + " Load a save of this one."
	return ""


func read_verdicts(runtime, learning):
	for line in lines:
		if not '"verdict"' in line:
			continue
		var message = _message_in(runtime, line)
		var is_verdict = _is_teaching(message) and _has(message, "type", "verdict")
		var action = learning.taught(message.action) if is_verdict else ""
		if action != "":
			var values = learning.read(message.state)
			var instead = learning.taught(message.get("instead"))
			var verdict = learning.verdict_of(values, _has(message, "verdict", "approve"), action, instead)
			verdict["line"] = _opened(line, message)
			verdict.missing = []
			for title in message.state if message.state is Dictionary else []:
				if message.state[title] == null:
					verdict.missing.append(title)
			learning.keep_verdict(verdict)


func start_at(line):
	_next = line
	examples = []
	_episodes = {}
	_damaged = []
	_whole = 0


# Returns whether any lines are left.
func read_line(runtime, learning):
	var line = lines[_next]
	_next += 1
	var message = _message_in(runtime, line)
	var agent = runtime._action_text(message.get("agent"), 0)
	var own = "" if agent == Saving.NO_AGENT else agent
	if _is_teaching(message):
		_whole += 1
		if not _has(message, "type", "verdict"):
			_read_pair(runtime, learning, message, line, own)
	elif message.empty() and line.strip_edges() != "":
		_damaged.append(_next)
	elif _has(message, "type", "episode") and agent == "":
		_episodes.clear()
	elif _has(message, "type", "episode"):
		_episodes.erase(own)
	return _next < lines.size()


# Once every line is read: a sentence about those that could not be, or "".
func damage():
	var lost = _damaged.size() if _damaged.size() > _written - _whole else _written - _whole
	if lost == 0:
		return ""
	var where = "or cut short" if _damaged.empty() else "at line %d" % _damaged[0]
	var words = "The save is damaged %s: %d of its %d pairs and verdicts could not be read."
	return words % [where, lost, _whole + lost] + " The rest were loaded."


func _read_pair(runtime, learning, message, line, agent):
	var action = learning.taught(message.action)
	if action == "":
		return
	var time = message.t if message.get("t") is float else NAN
	var example = learning.example_of(learning.read(message.state), action, agent, time)
	example.is_loaded = true
	var is_marked = message.has("carried")
	example.is_carried = is_marked or (learning.has_file() and not _is_own)
	example.line = _opened(line, message) + (Saving.CARRIED if example.is_carried and not is_marked else "")
	if _is_own and _are_answers(message.get("shipped"), runtime._outputs, learning.added_outputs):
		example.shipped = message.shipped
		for answer in example.shipped:
			if answer[2] != null:
				answer[2] = Numbers.rounded(answer[2])
	learning.prepare(example, _episodes)
	examples.append(example)


# It is empty if the line is damaged.
func _message_in(runtime, line):
	var message = null if line.strip_edges() == "" else runtime._parse(line)
	return message if message is Dictionary and (message.get("type") is String or _is_teaching(message)) else {}


func _has(message, member, text):
	return message.get(member) is String and message[member] == text


func _is_teaching(message):
	var is_kind = not message.has("type") or _has(message, "type", "pair") or _has(message, "type", "verdict")
	var has_state = message.get("state") is Dictionary or message.get("state") is Array
	return is_kind and has_state and message.get("action") != null and not _has(message, "role", "companion")


# Whether it shares under half of its features with the file, and the file under half with it.
func _is_foreign(runtime, state):
	if not state is Dictionary:
		return false
	var known = 0
	for feature in runtime._file.features:
		known += 0 if feature.has("derived") or feature.has("is_discovered") else 1
	var shared = 0
	for key in state:
		shared += 1 if runtime._places.has(key) or runtime._stems.has(key) else 0
	return 2 * shared < int(min(state.size(), known))


# A line is kept as it came, so that features which this file lacks are still there at the next save.
func _opened(line, message):
	line = line.strip_edges()
	var end = line.rfind(Saving.SHIPPED) if message.has("shipped") and line.ends_with("]]}") else -1
	return line.substr(0, line.length() - 1 if end < 0 else end)


func _are_answers(answers, outputs, added):
	if not answers is Array or answers.size() != outputs.size() - added:
		return false
	for place in answers.size():
		var answer = answers[place]
		if not answer is Array or answer.size() != 3:
			return false
		var has_amount = outputs[place + added].has("axis") and answer[0] != null
		var are_texts = (answer[0] == null or answer[0] is String) and (answer[1] == null or answer[1] is String)
		if not are_texts or not (answer[2] is float if has_amount else answer[2] == null):
			return false
	return true

# What a companion learned in Godot 4, as a log in Mimic's protocol, and back again.
# A line is kept without its closing brace.
extends RefCounted

const Numbers := preload("mimic_numbers.gd")

# It ends a pair's line, with what the file's learner said there. Only that same file reads it back.
const SHIPPED: String = ',"shipped":'
# An episode's end with no agent would end everyone's.
const NO_AGENT: String = "the player"


static func text_of(runtime: Variant, learning: Variant) -> String:
	var hello: String = '{"type":"hello","protocol":1,"client":"learned in the game","companion":%s,"lines":%d}'
	var lines: Array = [hello % [_json(runtime, learning.checksum), learning.examples.size() + learning.verdicts.size()]]
	var seen: Dictionary = {}
	for example: Variant in learning.examples:
		if seen.has(example.agent) and example.starts_episode:
			lines.append('{"type":"episode","agent":%s}' % _agent(example.agent))
		seen[example.agent] = true
		lines.append(example.line + example.ending)
	for verdict: Dictionary in learning.verdicts:
		lines.append(verdict.line + "}")
	return runtime._join(lines, "\n") + "\n"


static func take_up(runtime: Variant, learning: Variant, text: String) -> String:
	var lines: Array = []
	var messages: Array = []
	var hello: Dictionary = {}
	var damaged: Array = []
	var whole: int = 0
	for line: String in text.trim_prefix(char(0xFEFF)).split("\n"):
		lines.append(line.strip_edges())
		var message: Variant = null if lines.back() == "" else runtime._parse(line)
		var is_message: bool = message is Dictionary and (message.get("type") is String or _is_teaching(message))
		messages.append(message if is_message else {})
		whole += 1 if _is_teaching(messages.back()) else 0
		if not is_message and lines.back() != "":
			damaged.append(lines.size())
		if hello.is_empty() and _has(messages.back(), "type", "hello"):
			hello = message
	var written: int = int(hello["lines"]) if hello.get("lines") is float else -1
	if whole == 0 and written != 0:
		var words: String = "That text is damaged, or is not what save_learned() gave: it has no pair and no verdict."
		return words + " The companion keeps what it had learned. Load an earlier save."
	learning.forget()
	var is_own: bool = learning.has_file() and _has(hello, "companion", learning.checksum)
	for place: int in lines.size():
		_replay(runtime, learning, messages[place], lines[place], is_own)
	learning.end_episode("")
	learning.work(learning.ALL, true)
	var lost: int = damaged.size() if damaged.size() > written - whole else written - whole
	if lost > 0:
		var where: String = "or cut short" if damaged.is_empty() else "at line %d" % damaged[0]
		var words: String = "The save is damaged %s: %d of its %d pairs and verdicts could not be read."
		runtime._report(words % [where, lost, whole + lost] + " The rest were loaded.")
	return ""


static func _has(message: Dictionary, member: String, text: String) -> bool:
	return message.get(member) is String and message[member] == text


static func _is_teaching(message: Dictionary) -> bool:
	var is_kind: bool = not message.has("type") or _has(message, "type", "pair") or _has(message, "type", "verdict")
	var has_state: bool = message.get("state") is Dictionary or message.get("state") is Array
	return is_kind and has_state and message.get("action") != null and not _has(message, "role", "companion")


# A line is kept as it came, so that features which this file lacks are still there at the next save.
static func _replay(runtime: Variant, learning: Variant, message: Dictionary, line: String, is_own: bool) -> void:
	var agent: String = runtime._action_text(message.get("agent"), 0)
	if _has(message, "type", "episode"):
		learning.end_episode(agent)
		if agent == NO_AGENT:
			learning._players.erase("")
	var action: String = learning.taught(message.action) if _is_teaching(message) else ""
	if action == "":
		return
	var values: Array = learning.read(message.state)
	var end: int = line.rfind(SHIPPED) if message.has("shipped") else -1
	line = line.substr(0, line.length() - 1 if end < 0 else end)
	if _has(message, "type", "verdict"):
		var instead: String = learning.taught(message.get("instead"))
		var verdict: Dictionary = learning.verdict_of(values, _has(message, "verdict", "approve"), action, instead)
		verdict["line"] = line
		learning.keep_verdict(verdict)
		return
	var time: float = message.t if message.get("t") is float else NAN
	var example: Variant = learning.example_of(values, action, "" if agent == NO_AGENT else agent, time)
	example.line = line
	if is_own and _are_answers(message.get("shipped"), runtime._outputs):
		example.shipped = message.shipped
		for answer: Array in example.shipped:
			if answer[2] != null:
				answer[2] = Numbers.rounded(answer[2])
	learning.keep(example)


static func _are_answers(answers: Variant, outputs: Array) -> bool:
	if not answers is Array or answers.size() != outputs.size():
		return false
	for place: int in outputs.size():
		var answer: Variant = answers[place]
		if not answer is Array or answer.size() != 3:
			return false
		var has_amount: bool = outputs[place].has("axis") and answer[0] != null
		var are_texts: bool = (answer[0] == null or answer[0] is String) and (answer[1] == null or answer[1] is String)
		if not are_texts or not (answer[2] is float if has_amount else answer[2] == null):
			return false
	return true


static func pair_line(runtime: Variant, example: Variant) -> String:
	var action: String = _json(runtime, runtime._value(example.action))
	var line: String = '{"state":%s,"action":%s,"agent":%s' % [_state(runtime, example.state), action, _agent(example.agent)]
	return line if is_nan(example.time) or is_inf(example.time) else line + ',"t":' + _json(runtime, example.time)


static func ending(runtime: Variant, shipped: Array) -> String:
	return "}" if shipped.is_empty() else SHIPPED + _json(runtime, shipped) + "}"


static func verdict_line(runtime: Variant, verdict: Dictionary) -> String:
	var line: String = '{"type":"verdict","verdict":"%s","state":%s,"action":%s'
	var action: String = _json(runtime, runtime._value(verdict.action))
	line = line % ["approve" if verdict.approves else "reject", _state(runtime, verdict.state), action]
	return line if verdict.instead == "" else line + ',"instead":' + _json(runtime, runtime._value(verdict.instead))


static func _agent(agent: String) -> String:
	return _quoted(NO_AGENT if agent == "" else agent)


static func _state(runtime: Variant, values: Array) -> String:
	var members: Array = []
	for place: int in values.size():
		if values[place] != null:
			members.append(_quoted(runtime._file.features[place].sent_name) + ":" + _json(runtime, values[place]))
	members.sort()
	return "{" + runtime._join(members, ",") + "}"


static func _json(runtime: Variant, value: Variant) -> String:
	if value is float:
		return runtime._number_text(value) if not is_inf(value) else '"Infinity"' if value > 0.0 else '"-Infinity"'
	if value is String:
		return _quoted(value)
	if value == null or value is bool:
		return "null" if value == null else "true" if value else "false"
	var parts: Array = []
	for each: Variant in value:
		parts.append(_json(runtime, each) if value is Array else _quoted(each) + ":" + _json(runtime, value[each]))
	return ("[%s]" if value is Array else "{%s}") % runtime._join(parts, ",")


static func _quoted(text: String) -> String:
	text = text.replace("\\", "\\\\").replace('"', '\\"')
	for code: int in range(1, 32) if text.strip_escapes() != text else []:
		text = text.replace(char(code), "\\u%04x" % code)
	return '"' + text + '"'

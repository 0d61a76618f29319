# What a companion learned in Godot 3, as a log in Mimic's protocol.
# Generated from mimic_saving.gd by tools/make_godot3.py.
# A line is kept without its closing brace.
extends Reference

# It ends a pair's line, with what the file's learner said there. Only that same file reads it back.
const SHIPPED = ',"shipped":'
# It marks a pair that was played with another export.
const CARRIED = ',"carried":true'
# An episode's end with no agent would end everyone's.
const NO_AGENT = "the player"


static func text_of(runtime, learning):
	var hello = '{"type":"hello","protocol":1,"client":"learned in the game","companion":%s,"lines":%d}'
	var lines = [hello % [_json(runtime, learning.checksum), learning.examples.size() + learning.verdicts.size()]]
	var seen = {}
	for example in learning.examples:
		if seen.has(example.agent) and example.starts_episode:
			lines.append('{"type":"episode","agent":%s}' % _agent(example.agent))
		seen[example.agent] = true
		lines.append(example.line + example.ending)
	for verdict in learning.verdicts:
		lines.append(verdict.line + "}")
	return runtime._join(lines, "\n") + "\n"


static func pair_line(runtime, example):
	var action = _json(runtime, runtime._value(example.action))
	var line = '{"state":%s,"action":%s,"agent":%s' % [_state(runtime, example.state), action, _agent(example.agent)]
	return line if is_nan(example.time) or is_inf(example.time) else line + ',"t":' + _json(runtime, example.time)


static func ending(runtime, shipped):
	return "}" if shipped.empty() else SHIPPED + _json(runtime, shipped) + "}"


static func verdict_line(runtime, verdict):
	var line = '{"type":"verdict","verdict":"%s","state":%s,"action":%s'
	var action = _json(runtime, runtime._value(verdict.action))
	line = line % ["approve" if verdict.approves else "reject", _state(runtime, verdict.state, verdict.missing), action]
	return line if verdict.instead == "" else line + ',"instead":' + _json(runtime, runtime._value(verdict.instead))


static func _agent(agent):
	return _quoted(NO_AGENT if agent == "" else agent)


static func _state(runtime, values, missing = []):
	var members = []
	for place in values.size():
		if values[place] != null:
			members.append(_quoted(runtime._file.features[place].sent_name) + ":" + _json(runtime, values[place]))
	for title in missing:
		members.append(_quoted(title) + ":null")
	members.sort()
	return "{" + runtime._join(members, ",") + "}"


static func _json(runtime, value):
	if value is float:
		return runtime._number_text(value) if not is_inf(value) else '"Infinity"' if value > 0.0 else '"-Infinity"'
	if value is String:
		return _quoted(value)
	if value == null or value is bool:
		return "null" if value == null else "true" if value else "false"
	var parts = []
	for each in value:
		parts.append(_json(runtime, each) if value is Array else _quoted(each) + ":" + _json(runtime, value[each]))
	return ("[%s]" if value is Array else "{%s}") % runtime._join(parts, ",")


static func _quoted(text):
	text = text.replace("\\", "\\\\").replace('"', '\\"')
	for code in range(1, 32) if text.strip_escapes() != text else []:
		text = text.replace(char(code), "\\u%04x" % code)
	return '"' + text + '"'

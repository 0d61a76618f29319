# The game's side of Mimic, for Godot 3. This one file can be copied into a game.
# Generated from mimic.gd by tools/make_godot3.py.
# Add it to the scene tree, or make it an autoload. Calls put a line in a buffer and return. Each
# frame it connects, sends, and resends what Mimic has not acknowledged, without waiting.
# A release build opens no socket unless it is given a host or a port, or is told to listen.
extends Node

## A sentence for each drop, refusal or unusable state. With nothing connected, it is a warning.
signal problem(text)

const DEFAULT_PORT = 7457
const PROTOCOL = 1
const MAX_LINE_BYTES = 1 << 20
const ROOM_FOR_SEQ = 32
const MAX_DEPTH = 32
const MAX_VALUES = 100000
const FRAME_BYTES = 1 << 17
const MAX_UNREAD_PROBLEMS = 1000
const CONNECT_SECONDS = 1.0
const WELCOME_SECONDS = 10.0
const RETRY_SECONDS = 0.5
const RETRY_REFUSED_SECONDS = 5.0
const RECORD_SECONDS = 0.25
const QUIET_SECONDS = 5.0
const WARNINGS_AT_ONCE = 5
const DOUBLE_DIGITS = 15
const SINGLE_DIGITS = 7
const NEWLINE = 10
const DECLARATIONS = ["game", "features", "actions", "parts"]
const ACTION_FIELDS = ["action", "instead", "allowed", "actions"]
const LOST = "The connection to Mimic was lost."
const CLOSED = "The client is closed."
const RELEASED = "A release build connects to Mimic only if it is given a host or a port."
const AGENT_NAMES = "mimic_agent_names"
const EMPTY_STATE = (
	"A state has no values. An object gives its script's variables, except those that start with _,"
	+ " and a node inside a state gives nothing. Give the values in a dictionary, such as"
	+ ' {"health": health}.'
)


## Once `done`, it has an `action` (from ask) or `pairs` (from synchronize), or else a `reason`.
class Answer:
	## Emitted once, never before the call has returned.
	signal answered(answer)

	const IS_MIMICS_OWN = true

	var done = false
	var action = null
	## The action in the shape that the game sent, with vectors as vectors.
	var value = null
	var ranked = []
	var context = null
	## Why it chose the action, if the ask had "explain".
	var explanation = null
	var decision = null
	var pairs = null
	var reason = null
	var state_json = null
	var character = null
	var done_instead = null
	var connection = 0


class _RawJson:
	var text = ""


class _Line:
	var kind = ""
	var text = ""
	var size = 0
	var question = 0
	var seq = 0
	var refused = false

	# Losing one of these would change what the other lines mean.
	func never_dropped():
		return kind == "verdict" or kind == "episode"

	func needs_seq():
		return kind == "pair" or never_dropped()

	func on_the_wire():
		return '{"seq":' + str(seq) + "," + text.substr(1, text.length() - 1) if seq > 0 else text


# Lines in the order they were made. A line is numbered only once it cannot be dropped, so seq has
# no gaps. Both queues are dictionaries, since Array.pop_front moves every element.
class _Outbox:
	var numbered = {}
	var waiting = {}
	var first_waiting = 0
	var size = 0
	var refused = 0
	var acked = 0
	var written = 0

	func count():
		return numbered.size() + waiting.size()

	func has_unwritten():
		return written < _last_seq() or waiting.size() > 0

	# Returns the lines that had to go: the oldest that may, else the new one.
	func add(line, max_lines, max_bytes):
		_push(line)
		size += line.size
		var lost = []
		while waiting.size() > 0 and (count() > max_lines or size > max_bytes):
			var oldest = _pop()
			if oldest.never_dropped() and oldest != line:
				_number(oldest)
			else:
				size -= oldest.size
				lost.append(oldest)
		return lost

	func take():
		if written == _last_seq():
			var line = _pop()
			if not line.needs_seq():
				size -= line.size
				return line
			_number(line)
		written += 1
		return numbered[written]

	func acknowledge(seq):
		while acked < seq and numbered.size() > 0:
			acked += 1
			size -= numbered[acked].size
			refused -= int(numbered[acked].refused)
			numbered.erase(acked)
		if written < acked:
			written = acked

	# The line stays until an ack covers it, since resending without it would leave a gap.
	func refuse(seq):
		if numbered.has(seq) and not numbered[seq].refused:
			numbered[seq].refused = true
			refused += 1

	# Readies the lines for another connection, leaving out those that made sense only on the last.
	func rewind():
		written = acked
		var lines = waiting.values()
		waiting = {}
		for line in lines:
			if line.kind in ["ask", "sync", "did"]:
				size -= line.size
			else:
				_push(line)

	func renumber():
		var lines = numbered.values()
		numbered = {}
		acked = 0
		written = 0
		for line in lines:
			_number(line)

	func _last_seq():
		return acked + numbered.size()

	func _number(line):
		line.seq = _last_seq() + 1
		numbered[line.seq] = line

	func _push(line):
		var place = first_waiting + waiting.size()
		waiting[place] = line

	func _pop():
		var line = waiting[first_waiting]
		waiting.erase(first_waiting)
		first_waiting += 1
		return line


# Set these before the first frame, or give them to new() in a dictionary.
var host = "127.0.0.1" setget _set_host
var port = DEFAULT_PORT setget _set_port
var game = null
var features = null
var actions = null
var parts = null
var token = null
var record_to = null
var listen = false
var capacity = 100000
var capacity_bytes = 32 << 20

# For the game to read.
var connected = false
var paused = false
var dropped = 0

# For a game that plays as well without Mimic: lost lines are reported only once Mimic has been there.
var is_optional = false

var _id = ""
var _outbox = _Outbox.new()
var _questions = {}
var _last_question = 0
var _due_answers = []
var _due_problems = []
var _closed = false
var _has_address = false
# Why nobody can answer an ask. It starts as null so that an early ask waits for the first attempt.
var _absent = null

var _server = null
var _peer = null
var _connection = 0
var _greeted = false
var _outgoing = PoolByteArray()
var _incoming = PoolByteArray()
var _retry_at = 0.0
var _give_up_at = 0.0

var _last_trouble = ""
var _warned = []
var _forget_warnings_at = 0.0

var _parents = []
var _value_count = 0
var _plain_count = 0
var _is_in_action = false
var _unwritable = null


func _init(options = {}):
	_id = _random_id()
	# A paused game must still hear Mimic's resume.
	pause_mode = Node.PAUSE_MODE_PROCESS
	for option in options:
		if str(option) in self:
			set(option, options[option])
		else:
			_report("There is no option called %s." % str(option))


func _enter_tree():
	_closed = false


func _exit_tree():
	close()


func _process(_delta):
	poll()


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		close()


## In this state, the player did this. `more` may hold t, agent, role, context and character.
func pair(state, action, more = {}):
	_post("pair", _merged({"state": state, "action": action}, more))


## Returns an Answer at once. `more` may hold agent, t, allowed, learner, character and explain.
func ask(state, more = {}):
	return _post("ask", _merged({"state": state}, more))


## What the companion went on to do. If the answer had no action, a verdict on it judges this one.
func did(answer, action):
	answer.done_instead = action
	# After a reconnection the number might name a decision of another session.
	if answer.decision != null and answer.connection == _connection and connected:
		_post("did", {"decision": answer.decision, "action": action})


func approve(answer):
	_judge("approve", answer, null)


func reject(answer, instead = null):
	_judge("reject", answer, instead)


## An episode has ended. `more` may hold agent, outcome and discard.
func episode(more = {}):
	_post("episode", more)


## Each entity has id, kind, x and y. `image` is the bytes of a PNG or JPEG.
func scene(t, entities = null, image = null):
	var fields = {"t": t, "entities": entities}
	if image != null and image.size() > 0:
		fields["image"] = Marshalls.raw_to_base64(image)
	_post("scene", fields)


## Returns an Answer that is done when Mimic has stored and learned everything before it.
func synchronize():
	return _post("sync", {})


## Sends any message of the protocol. The client supplies seq, a question's id and its own identity.
func send(message):
	var kind = str(message.get("type", "pair"))
	if kind == "hello":
		for field in DECLARATIONS:
			set(field, message.get(field, get(field)))
	_post(kind, message)


## The lines that Mimic has yet to acknowledge or refuse.
func pending():
	return _outbox.count() - _outbox.refused


## Sends, receives and emits the signals that are due. In the scene tree, each frame calls it.
func poll():
	if not _closed and not _is_off():
		_exchange()
	var answers = _due_answers
	_due_answers = []
	for answer in answers:
		answer.emit_signal("answered", answer)
	_emit_problems()


## Gives a connected Mimic up to `seconds` to take what is left. Otherwise it returns at once.
## Leaving the scene tree calls it, as does being freed. Every question is then answered.
func close(seconds = 2.0):
	if _closed:
		return
	_closed = true
	var deadline = _now() + seconds
	if record_to != null:
		while _outbox.has_unwritten() and _now() < deadline and _record():
			pass
	# Godot cannot half-close, and closing with replies unread would lose the last lines.
	while _is_busy() and _why_absent() == null and _now() < deadline:
		_exchange()
		OS.delay_msec(1)
	_hang_up(CLOSED, 0.0)
	_hand_over_answers()
	if _server != null:
		_server.stop()
		_server = null
	if pending() > 0 and _is_missed():
		_report("Closed with %d lines unsaved, which may be lost. Is Mimic attached, on this port?" % pending())
	_emit_problems()


func _set_host(address):
	host = address
	_has_address = true


func _set_port(number):
	port = number
	_has_address = true


# Whether this is a release build that has been told neither to connect nor to record.
func _is_off():
	return not (OS.is_debug_build() or _has_address or listen or record_to != null)


# No more frames may reach a closed client, so the scene tree emits its answers' signals for it.
func _hand_over_answers():
	var tree = Engine.get_main_loop()
	if tree is SceneTree:
		for answer in _due_answers:
			tree.connect("idle_frame", answer, "emit_signal", ["answered", answer], CONNECT_ONESHOT)
		_due_answers = []


func _is_missed():
	return not is_optional or _connection > 0 or record_to != null


func _is_busy():
	return pending() > 0 or _outgoing.size() > 0 or _questions.size() > 0


func _why_absent():
	if _is_off():
		return RELEASED
	if record_to != null:
		return "The game is recording to a file, so there is nobody to ask."
	if listen and not connected:
		return "Mimic has not connected to the game."
	return _absent


func _judge(verdict, answer, instead):
	if _is_off():
		return
	var action = answer.done_instead if answer.action == null else answer.action
	if action == null or answer.state_json == null:
		_drop("There is nothing to %s: the answer has no action." % verdict)
		return
	var fields = {"verdict": verdict, "state": answer.state_json, "action": action}
	if answer.action != null:
		_merged(fields, {"decision": answer.decision})
	_post("verdict", _merged(fields, {"instead": instead, "character": answer.character}))


# Returns the Answer, if the line is a question.
func _post(kind, fields):
	var message = _merged({"type": kind}, fields)
	message.erase("seq")
	var line = _Line.new()
	line.kind = kind
	var answer = null
	if kind == "ask" or kind == "sync":
		answer = Answer.new()
		_last_question += 1
		line.question = _last_question
		message["id"] = line.question
		_questions[line.question] = answer
		answer.character = message.get("character")
	if _is_off():
		_complete(line.question, {"reason": RELEASED})
		return answer

	_start_writing()
	if typeof(message.get("agent")) == TYPE_OBJECT:
		message["agent"] = _agent_name(message["agent"])
	if kind == "pair" or kind == "ask":
		message["state"] = written_state(message.get("state"))
	if kind == "ask":
		answer.state_json = message["state"]
	line.text = _json(message, 0) + "\n"
	line.size = line.text.to_utf8().size()

	if line.size > MAX_LINE_BYTES - ROOM_FOR_SEQ:
		_unwritable = "it is longer than 1 MiB"
	if _unwritable != null:
		if answer != null:
			answer.state_json = null
		_drop("One %s was not sent: %s." % [kind, _unwritable], line.question)
	elif answer != null and _why_absent() != null:
		_complete(line.question, {"reason": _why_absent()})
	elif answer != null and _questions.size() > capacity:
		_complete(line.question, {"reason": "Mimic has too many questions still to answer."})
	elif _closed:
		_drop("One %s was dropped: the client is closed." % kind, line.question)
	else:
		for lost in _outbox.add(line, capacity, capacity_bytes):
			_drop("One %s was dropped: the buffer is full." % lost.kind, lost.question)
	return answer


# A state as it is now, which any later message can hold.
func written_state(state):
	_start_writing()
	var written = _RawJson.new()
	written.text = _json_dictionary(_node_state(state), 1) if _is_node(state) else _json(state, 1)
	if _plain_count == 0 and _unwritable == null:
		_report(EMPTY_STATE)
	return written


func _merged(fields, more):
	for field in more:
		if typeof(more[field]) != TYPE_NIL:
			fields[str(field)] = more[field]
	return fields


func _complete(question, reply):
	if not _questions.has(question):
		return
	var answer = _questions[question]
	_questions.erase(question)
	for field in ["action", "ranked", "context", "explanation", "reason"]:
		if typeof(reply.get(field)) != TYPE_NIL:
			answer.set(field, reply[field])
	answer.value = _with_vectors(reply.get("value", answer.action))
	for field in ["decision", "pairs"]:
		if reply.get(field) != null:
			answer.set(field, _integer(reply, field))
	answer.connection = _connection
	answer.done = true
	_due_answers.append(answer)
	if _closed:
		_hand_over_answers()


# A value with each dictionary that has just a vector's parts made that vector.
func _with_vectors(value):
	if value is Array:
		for place in range(value.size()):
			value[place] = _with_vectors(value[place])
	if not value is Dictionary:
		return value
	for key in value.keys():
		value[key] = _with_vectors(value[key])
	for names in ["xy", "xyz", "xyzw", "rgba"]:
		var numbers = []
		for part in names:
			if value.get(part) is float:
				numbers.append(value[part])
		if numbers.size() == names.length() and numbers.size() == value.size():
			return _vector_of(names, numbers)
	return value


func _drop(text, question = 0):
	dropped += 1
	_complete(question, {"reason": text})
	if _is_missed() or _unwritable != null:
		_report(text)


func _report(text):
	if _due_problems.size() >= MAX_UNREAD_PROBLEMS:
		_due_problems.pop_back()
	_due_problems.append(text)


# For what would otherwise be said again at every retry.
func _report_once(trouble):
	if trouble != _last_trouble:
		_last_trouble = trouble
		_report(trouble)


func _emit_problems():
	var texts = _due_problems
	_due_problems = []
	for text in texts:
		if get_signal_connection_list("problem").size() > 0:
			emit_signal("problem", text)
		else:
			_warn(text)


func _warn(text):
	if _now() >= _forget_warnings_at:
		_warned = []
		_forget_warnings_at = _now() + QUIET_SECONDS
	if not _warned.has(text) and _warned.size() < WARNINGS_AT_ONCE:
		_warned.append(text)
		push_warning("Mimic: " + text)


func _exchange():
	if _peer == null and _now() >= _retry_at:
		if record_to != null:
			_record()
		elif listen:
			_accept()
		else:
			_dial()
	if _peer != null:
		_converse()


func _address():
	return "127.0.0.1" if host == "localhost" else host


func _dial():
	# Looking a name up would hold the frame.
	if not _address().is_valid_ip_address():
		_report_once("The host must be an IP address, which %s is not." % host)
		_hang_up(_last_trouble)
		return
	_peer = StreamPeerTCP.new()
	_give_up_at = _now() + CONNECT_SECONDS
	if _peer.connect_to_host(_address(), port) != OK:
		_hang_up(_not_listening())


func _not_listening():
	return "Mimic is not listening on %s:%d." % [host, port]


func _accept():
	if _server == null:
		var server = TCP_Server.new()
		if server.listen(port, _address()) != OK:
			_report_once("The game cannot listen on %s:%d." % [host, port])
			_hang_up(_last_trouble)
			return
		_server = server
	if _server.is_connection_available():
		_peer = _server.take_connection()
		_give_up_at = _now() + CONNECT_SECONDS


func _hang_up(reason, retry_seconds = RETRY_SECONDS):
	if _peer != null:
		_peer.disconnect_from_host()
	_peer = null
	_greeted = false
	_outgoing = PoolByteArray()
	_incoming = PoolByteArray()
	_retry_at = _now() + retry_seconds
	connected = false
	paused = false
	if _absent == null:
		_outbox.rewind()
	_absent = reason
	for question in _questions.keys():
		_complete(question, {"reason": reason})


func _converse():
	var status = _peer.get_status()
	if status == StreamPeerTCP.STATUS_CONNECTING and _now() < _give_up_at:
		return
	if status != StreamPeerTCP.STATUS_CONNECTED:
		_hang_up(LOST if _greeted else _not_listening())
		return
	if not _greeted:
		_greeted = true
		_peer.set_no_delay(true)
		_outgoing = _hello().to_utf8()
		_give_up_at = _now() + WELCOME_SECONDS
	_receive()
	if _peer != null and not connected and _now() >= _give_up_at:
		_hang_up("Mimic did not reply in time.")
	if _peer != null:
		_transmit()


func _hello():
	var about = {}
	for field in DECLARATIONS:
		about[field] = get(field)
	var hello = {"type": "hello", "protocol": PROTOCOL, "client": _id}
	if record_to == null:
		about["token"] = token
	_start_writing()
	return _json(_merged(hello, about), 0) + "\n"


func _next_batch():
	var batch = ""
	while _outbox.has_unwritten() and batch.length() < FRAME_BYTES:
		var line = _outbox.take()
		if line.kind == "hello":
			batch += _hello()
		else:
			batch += line.on_the_wire() if record_to == null else line.text
	return batch.to_utf8()


func _transmit():
	if connected and _outgoing.size() == 0:
		_outgoing = _next_batch()
	if _outgoing.size() == 0:
		return
	var error_and_count = _peer.put_partial_data(_outgoing)
	if error_and_count[0] != OK:
		_hang_up(LOST)
	else:
		_outgoing = _part(_outgoing, error_and_count[1], _outgoing.size())


func _receive():
	var available = _peer.get_available_bytes()
	if available <= 0:
		return
	var error_and_bytes = _peer.get_partial_data(int(min(available, FRAME_BYTES)))
	if error_and_bytes[0] != OK or _incoming.size() > 4 * MAX_LINE_BYTES:
		_hang_up(LOST)
		return
	# Only finished lines are decoded, since a read can end inside a character.
	var received = error_and_bytes[1]
	var end = received.size()
	while end > 0 and received[end - 1] != NEWLINE:
		end -= 1
	if end == 0:
		_incoming = _incoming + received
		return
	var finished = _incoming + _part(received, 0, end)
	_incoming = _part(received, end, received.size())
	for text in finished.get_string_from_utf8().split("\n", false):
		var reply = parse_json(text)
		if _peer != null and reply is Dictionary:
			_handle(reply)


func _integer(reply, field):
	return int(reply[field]) if reply.get(field) is float else 0


func _handle(reply):
	var kind = str(reply.get("type"))
	if kind == "welcome" and not connected:
		_handle_welcome(_integer(reply, "acked"))
	elif kind == "ack":
		_outbox.acknowledge(_integer(reply, "seq"))
	elif kind == "pause" or kind == "resume":
		paused = kind == "pause"
	elif kind == "decision" or kind == "synced":
		if reply.get("warning") is String:
			_report(reply["warning"])
		_complete(_integer(reply, "id"), reply)
	elif kind == "error":
		_handle_error(reply)


func _handle_welcome(acked):
	if acked < _outbox.acked:
		_id = _random_id()
		_outbox.renumber()
		_hang_up("Mimic has moved to another session.", 0.0)
		return
	_outbox.acknowledge(acked)
	_connection += 1
	_absent = null
	_last_trouble = ""
	connected = true


func _handle_error(error):
	var code = str(error.get("code"))
	var text = str(error.get("message"))
	if not connected:
		_report_once(text)
		_hang_up(text, RETRY_REFUSED_SECONDS)
		return
	_report(text)
	_complete(_integer(error, "id"), {"reason": text})
	if code == "gap":
		_hang_up(text)
	elif code != "not_saved":
		_outbox.refuse(_integer(error, "seq"))


# The file is closed after each batch, so a crash loses only the last moment.
func _record():
	if not _outbox.has_unwritten():
		return true
	var file = _open_or_create(record_to)
	if file == null:
		_report_once("The recording cannot be written to %s." % record_to)
		_retry_at = _now() + RETRY_SECONDS
		return false
	file.seek_end()
	if not _greeted:
		_greeted = true
		if file.get_position() > 0:
			file.seek_end(-1)
			var last_byte = file.get_8()
			file.seek_end()
			# A crash may have cut the last line short, and it must not take ours with it.
			if last_byte != NEWLINE:
				file.store_8(NEWLINE)
		file.store_buffer(_hello().to_utf8())
	file.store_buffer(_next_batch())
	file.close()
	_outbox.acknowledge(_outbox.written)
	_retry_at = _now() + (0.0 if _outbox.has_unwritten() else RECORD_SECONDS)
	return true


func _random_id():
	var random = RandomNumberGenerator.new()
	random.randomize()
	return str([random.randi(), random.randi(), _now(), OS.get_process_id()]).md5_text()


func _start_writing():
	_value_count = 0
	_plain_count = 0
	_is_in_action = false
	_unwritable = null


# Godot's own JSON rounds small numbers away and writes NaN, vectors and control characters badly.
func _json(value, depth):
	_value_count += 1
	if _value_count > MAX_VALUES:
		_unwritable = "it has more than %d values" % MAX_VALUES
	elif depth > MAX_DEPTH:
		_unwritable = "it is nested more than %d deep" % MAX_DEPTH
	if _unwritable != null:
		return "null"
	var type = typeof(value)
	if type == TYPE_REAL:
		_plain_count += 0 if is_nan(value) else 1
		return _json_number(value, DOUBLE_DIGITS)
	if type == TYPE_BOOL or type == TYPE_INT:
		_plain_count += 1
		return str(value).to_lower()
	if type == TYPE_STRING or _is_name(value):
		_plain_count += 0 if str(value) == "" else 1
		return _json_text(str(value))
	if type == TYPE_OBJECT:
		return _json_object(value, depth)
	if type >= TYPE_ARRAY:
		return _json_array(value, depth)
	if type != TYPE_DICTIONARY and _components(value) != null:
		_plain_count += 1
		return _json_vector(value)
	var members = _members(value)
	return _json_dictionary(members, depth) if type == TYPE_DICTIONARY or members.size() > 0 else "null"


func _json_number(number, digits):
	if is_nan(number):
		return "null"
	if is_inf(number):
		return "1e999" if number > 0 else "-1e999"
	if abs(number) < 1e-300:
		return "0"
	var exponent = int(floor(log(abs(number)) / log(10.0)))
	if exponent >= -2 and exponent < digits - 1:
		return _decimal(number, digits - 1 - exponent)
	return _decimal(number / pow(10.0, exponent), digits - 1) + "e" + str(exponent)


func _decimal(number, places):
	return (("%." + str(places) + "f") % number).rstrip("0").rstrip(".")


func _json_text(text):
	var escaped = text.replace("\\", "\\\\").replace('"', '\\"')
	if escaped.strip_escapes() != escaped:
		for code in range(1, 32):
			escaped = escaped.replace(char(code), "\\" + "u%04x" % code)
	return '"' + escaped + '"'


func _json_dictionary(dictionary, depth):
	var text = ""
	for key in dictionary:
		if depth == 0:
			_is_in_action = str(key) in ACTION_FIELDS
		text += "," + _json_text(str(key)) + ":" + _json(dictionary[key], depth + 1)
	return "{" + text.trim_prefix(",") + "}"


func _json_array(array, depth):
	var text = ""
	for item in array:
		text += "," + _json(item, depth + 1)
	return "[" + text.trim_prefix(",") + "]"


# In an action its parts are named, which is how a later run knows to give a vector back.
func _json_vector(value):
	var components = _components(value)
	var names = "rgba" if value is Color else "xyzw"
	var text = ""
	for place in range(components.size()):
		var number = components[place]
		text += ',"%s":' % names[place] if _is_in_action else ","
		text += str(number) if number is int else _json_number(number, SINGLE_DIGITS)
	return ("{%s}" if _is_in_action else "[%s]") % text.trim_prefix(",")


# An object gives its script's public variables. A node within it would lead to the whole scene.
func _json_object(object, depth):
	if not is_instance_valid(object) or _parents.has(object) or (object is Node and depth > 1):
		return "null"
	if object is _RawJson:
		return object.text
	_parents.append(object)
	var text = _json_dictionary(_variables(object), depth)
	_parents.pop_back()
	return text


# Reading the engine's values. The client and the runtime must each stand alone, so both have this
# section, and a test holds the two alike.


# What a node gives as a state: where it is and how it moves, and then its script's variables.
func _node_state(node):
	var members = {}
	if node is Node2D or node is Spatial:
		members["position"] = node.get("position" if node is Node2D else "translation")
		members["rotation"] = node.get("rotation")
	if node is KinematicBody2D or node is KinematicBody:
		members["is_on_floor"] = node.call("is_on_floor")
		members["is_on_wall"] = node.call("is_on_wall")
	elif node is RigidBody2D or node is RigidBody:
		members["linear_velocity"] = node.get("linear_velocity")
		members["angular_velocity"] = node.get("angular_velocity")
	var variables = _members(node)
	for variable in variables:
		members[variable] = variables[variable]
	return members


# The named parts of a dictionary, an object, a transform or a shape. Anything else has none.
func _members(value):
	match typeof(value):
		TYPE_DICTIONARY:
			return value
		TYPE_OBJECT:
			return _variables(value) if is_instance_valid(value) else {}
		TYPE_TRANSFORM2D:
			return {"x": value.x, "y": value.y, "origin": value.origin}
		TYPE_TRANSFORM:
			return {"basis": value.basis, "origin": value.origin}
		TYPE_BASIS:
			return {"x": value.x, "y": value.y, "z": value.z}
		TYPE_RECT2, TYPE_AABB:
			return {"position": value.position, "size": value.size}
		TYPE_PLANE:
			return {"normal": value.normal, "d": value.d}
	return {}


# An answer or a runtime that the game keeps in a variable is no part of its state.
func _variables(object):
	var variables = {}
	if "IS_MIMICS_OWN" in object:
		return variables
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and not property.name.begins_with("_"):
			variables[property.name] = object.get(property.name)
	return variables


func _is_node(value):
	return is_instance_valid(value) and value is Node


func _is_name(value):
	return typeof(value) == TYPE_NODE_PATH


# A vector's or a colour's numbers, or null.
func _components(value):
	match typeof(value):
		TYPE_VECTOR2:
			return [value.x, value.y]
		TYPE_VECTOR3:
			return [value.x, value.y, value.z]
		TYPE_QUAT:
			return [value.x, value.y, value.z, value.w]
		TYPE_COLOR:
			return [value.r, value.g, value.b, value.a]
	return null


func _vector_of(names, n):
	if names == "rgba":
		return Color(n[0], n[1], n[2], n[3])
	if names == "xyzw":
		return Quat(n[0], n[1], n[2], n[3])
	if names == "xyz":
		return Vector3(n[0], n[1], n[2])
	return Vector2(n[0], n[1])


# An object keeps one name for its life, which no other gets in this run. The names are kept on
# Engine, so that every client and runtime agrees, and by instance id, which keeps nothing alive.
func _agent_name(agent):
	if not is_instance_valid(agent):
		return "A freed object"
	if not Engine.has_meta(AGENT_NAMES):
		Engine.set_meta(AGENT_NAMES, {"by_id": {}, "uses": {}})
	var names = Engine.get_meta(AGENT_NAMES)
	var id = agent.get_instance_id()
	if not names.by_id.has(id):
		var stem = str(agent.name) if agent is Node else ""
		if stem == "" or stem.begins_with("@"):
			stem = _class_of(agent)
		var title = stem
		while names.uses.has(title):
			names.uses[stem] += 1
			title = "%s %d" % [stem, names.uses[stem]]
		names.uses[title] = 1
		names.by_id[id] = title
	return names.by_id[id]


func _class_of(object):
	var script = object.get_script()
	var path = "" if script == null else script.resource_path
	if path.get_extension() in ["gd", "cs"]:
		return path.get_file().get_basename().capitalize()
	return object.get_class()


func _now():
	return OS.get_ticks_usec() / 1000000.0


# Files and text.


func _part(bytes, start, end):
	return bytes.subarray(start, end - 1) if start < end else PoolByteArray()


func _open_or_create(path):
	var file = File.new()
	var mode = File.READ_WRITE if file.file_exists(path) else File.WRITE_READ
	return file if file.open(path, mode) == OK else null

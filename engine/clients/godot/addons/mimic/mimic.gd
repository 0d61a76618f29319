# The game's side of Mimic, for Godot 4. This one file can be copied into a game.
# Add it to the scene tree, or make it an autoload. Calls put a line in a buffer and return. Each
# frame it connects, sends, and resends what Mimic has not acknowledged, without waiting.
# A release build opens no socket unless it is given a host or a port, or is told to listen.
extends Node

## A sentence for each drop, refusal or unusable state. With nothing connected, it is a warning.
signal problem(text: String)

const DEFAULT_PORT: int = 7457
const PROTOCOL: int = 1
const MAX_LINE_BYTES: int = 1 << 20
const ROOM_FOR_SEQ: int = 32
const MAX_DEPTH: int = 32
const MAX_VALUES: int = 100000
const FRAME_BYTES: int = 1 << 17
const MAX_UNREAD_PROBLEMS: int = 1000
const CONNECT_SECONDS: float = 1.0
const WELCOME_SECONDS: float = 10.0
const RETRY_SECONDS: float = 0.5
const RETRY_REFUSED_SECONDS: float = 5.0
const RECORD_SECONDS: float = 0.25
const QUIET_SECONDS: float = 5.0
const WARNINGS_AT_ONCE: int = 5
const DOUBLE_DIGITS: int = 15
const SINGLE_DIGITS: int = 7
const NEWLINE: int = 10
const DECLARATIONS: Array = ["game", "features", "actions", "parts"]
const ACTION_FIELDS: Array = ["action", "instead", "allowed", "actions"]
const LOST: String = "The connection to Mimic was lost."
const CLOSED: String = "The client is closed."
const RELEASED: String = "A release build connects to Mimic only if it is given a host or a port."
const AGENT_NAMES: String = "mimic_agent_names"
const EMPTY_STATE: String = (
	"A state has no values. An object gives its script's variables, except those that start with _,"
	+ " and a node inside a state gives nothing. Give the values in a dictionary, such as"
	+ ' {"health": health}.'
)


## Once `done`, it has an `action` (from ask) or `pairs` (from synchronize), or else a `reason`.
class _Answer:
	## Emitted once, never before the call has returned.
	signal answered(answer: _Answer)

	const IS_MIMICS_OWN: bool = true

	var done: bool = false
	var action: Variant = null
	## The action in the shape that the game sent, with vectors as vectors.
	var value: Variant = null
	var ranked: Array = []
	var context: Variant = null
	## Why it chose the action, if the ask had "explain".
	var explanation: Variant = null
	var decision: Variant = null
	var pairs: Variant = null
	var reason: Variant = null
	var state_json: _RawJson = null
	var character: Variant = null
	var done_instead: Variant = null
	var connection: int = 0


class _RawJson:
	var text: String = ""


class _Line:
	var kind: String = ""
	var text: String = ""
	var size: int = 0
	var question: int = 0
	var seq: int = 0
	var refused: bool = false

	# Losing one of these would change what the other lines mean.
	func never_dropped() -> bool:
		return kind == "verdict" or kind == "episode"

	func needs_seq() -> bool:
		return kind == "pair" or never_dropped()

	func on_the_wire() -> String:
		return '{"seq":' + str(seq) + "," + text.substr(1, text.length() - 1) if seq > 0 else text


# Lines in the order they were made. A line is numbered only once it cannot be dropped, so seq has
# no gaps. Both queues are dictionaries, since Array.pop_front moves every element.
class _Outbox:
	var numbered: Dictionary = {}
	var waiting: Dictionary = {}
	var first_waiting: int = 0
	var size: int = 0
	var refused: int = 0
	var acked: int = 0
	var written: int = 0

	func count() -> int:
		return numbered.size() + waiting.size()

	func has_unwritten() -> bool:
		return written < _last_seq() or waiting.size() > 0

	# Returns the lines that had to go: the oldest that may, else the new one.
	func add(line: _Line, max_lines: int, max_bytes: int) -> Array:
		_push(line)
		size += line.size
		var lost: Array = []
		while waiting.size() > 0 and (count() > max_lines or size > max_bytes):
			var oldest: _Line = _pop()
			if oldest.never_dropped() and oldest != line:
				_number(oldest)
			else:
				size -= oldest.size
				lost.append(oldest)
		return lost

	func take() -> _Line:
		if written == _last_seq():
			var line: _Line = _pop()
			if not line.needs_seq():
				size -= line.size
				return line
			_number(line)
		written += 1
		return numbered[written]

	func acknowledge(seq: int) -> void:
		while acked < seq and numbered.size() > 0:
			acked += 1
			size -= numbered[acked].size
			refused -= int(numbered[acked].refused)
			numbered.erase(acked)
		if written < acked:
			written = acked

	# The line stays until an ack covers it, since resending without it would leave a gap.
	func refuse(seq: int) -> void:
		if numbered.has(seq) and not numbered[seq].refused:
			numbered[seq].refused = true
			refused += 1

	# Readies the lines for another connection, leaving out those that made sense only on the last.
	func rewind() -> void:
		written = acked
		var lines: Array = waiting.values()
		waiting = {}
		for line: _Line in lines:
			if line.kind in ["ask", "sync", "did"]:
				size -= line.size
			else:
				_push(line)

	func renumber() -> void:
		var lines: Array = numbered.values()
		numbered = {}
		acked = 0
		written = 0
		for line: _Line in lines:
			_number(line)

	func _last_seq() -> int:
		return acked + numbered.size()

	func _number(line: _Line) -> void:
		line.seq = _last_seq() + 1
		numbered[line.seq] = line

	func _push(line: _Line) -> void:
		var place: int = first_waiting + waiting.size()
		waiting[place] = line

	func _pop() -> _Line:
		var line: _Line = waiting[first_waiting]
		waiting.erase(first_waiting)
		first_waiting += 1
		return line


# An inner class is an error if the game has a class of the same name. A constant is not.
@warning_ignore("shadowed_global_identifier")
const Answer := _Answer

# Set these before the first frame, or give them to new() in a dictionary.
var host: String = "127.0.0.1":
	set = _set_host
var port: int = DEFAULT_PORT:
	set = _set_port
var game: Variant = null
var features: Variant = null
var actions: Variant = null
var parts: Variant = null
var token: Variant = null
var record_to: Variant = null
var listen: bool = false
var capacity: int = 100000
var capacity_bytes: int = 32 << 20

# For the game to read.
var connected: bool = false
var paused: bool = false
var dropped: int = 0

# For a game that plays as well without Mimic: lost lines are reported only once Mimic has been there.
var is_optional: bool = false

var _id: String = ""
var _outbox: _Outbox = _Outbox.new()
var _questions: Dictionary = {}
var _last_question: int = 0
var _due_answers: Array = []
var _due_problems: Array = []
var _closed: bool = false
var _has_address: bool = false
# Why nobody can answer an ask. It starts as null so that an early ask waits for the first attempt.
var _absent: Variant = null

var _server: TCPServer = null
var _peer: StreamPeerTCP = null
var _connection: int = 0
var _greeted: bool = false
var _outgoing: PackedByteArray = PackedByteArray()
var _incoming: PackedByteArray = PackedByteArray()
var _retry_at: float = 0.0
var _give_up_at: float = 0.0

var _last_trouble: String = ""
var _warned: Array = []
var _forget_warnings_at: float = 0.0

var _parents: Array = []
var _value_count: int = 0
var _plain_count: int = 0
var _is_in_action: bool = false
var _unwritable: Variant = null


func _init(options: Dictionary = {}) -> void:
	_id = _random_id()
	# A paused game must still hear Mimic's resume.
	process_mode = Node.PROCESS_MODE_ALWAYS
	for option: Variant in options:
		if str(option) in self:
			set(option, options[option])
		else:
			_report("There is no option called %s." % str(option))


func _enter_tree() -> void:
	_closed = false


func _exit_tree() -> void:
	close()


func _process(_delta: float) -> void:
	poll()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		close()


## In this state, the player did this. `more` may hold t, agent, role, context and character.
func pair(state: Variant, action: Variant, more: Dictionary = {}) -> void:
	_post("pair", _merged({"state": state, "action": action}, more))


## Returns an Answer at once. `more` may hold agent, t, allowed, learner, character and explain.
func ask(state: Variant, more: Dictionary = {}) -> _Answer:
	return _post("ask", _merged({"state": state}, more))


## What the companion went on to do. If the answer had no action, a verdict on it judges this one.
func did(answer: _Answer, action: Variant) -> void:
	answer.done_instead = action
	# After a reconnection the number might name a decision of another session.
	if answer.decision != null and answer.connection == _connection and connected:
		_post("did", {"decision": answer.decision, "action": action})


func approve(answer: _Answer) -> void:
	_judge("approve", answer, null)


func reject(answer: _Answer, instead: Variant = null) -> void:
	_judge("reject", answer, instead)


## An episode has ended. `more` may hold agent, outcome and discard.
func episode(more: Dictionary = {}) -> void:
	_post("episode", more)


## Each entity has id, kind, x and y. `image` is the bytes of a PNG or JPEG.
func scene(t: float, entities: Variant = null, image: Variant = null) -> void:
	var fields: Dictionary = {"t": t, "entities": entities}
	if image != null and image.size() > 0:
		fields["image"] = Marshalls.raw_to_base64(image)
	_post("scene", fields)


## Returns an Answer that is done when Mimic has stored and learned everything before it.
func synchronize() -> _Answer:
	return _post("sync", {})


## Sends any message of the protocol. The client supplies seq, a question's id and its own identity.
func send(message: Dictionary) -> void:
	var kind: String = str(message.get("type", "pair"))
	if kind == "hello":
		for field: String in DECLARATIONS:
			set(field, message.get(field, get(field)))
	_post(kind, message)


## The lines that Mimic has yet to acknowledge or refuse.
func pending() -> int:
	return _outbox.count() - _outbox.refused


## Sends, receives and emits the signals that are due. In the scene tree, each frame calls it.
func poll() -> void:
	if not _closed and not _is_off():
		_exchange()
	var answers: Array = _due_answers
	_due_answers = []
	for answer: _Answer in answers:
		answer.answered.emit(answer)
	_emit_problems()


## Gives a connected Mimic up to `seconds` to take what is left. Otherwise it returns at once.
## Leaving the scene tree calls it, as does being freed. Every question is then answered.
func close(seconds: float = 2.0) -> void:
	if _closed:
		return
	_closed = true
	var deadline: float = _now() + seconds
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


func _set_host(address: String) -> void:
	host = address
	_has_address = true


func _set_port(number: int) -> void:
	port = number
	_has_address = true


# Whether this is a release build that has been told neither to connect nor to record.
func _is_off() -> bool:
	return not (OS.is_debug_build() or _has_address or listen or record_to != null)


# No more frames may reach a closed client, so the scene tree emits its answers' signals for it.
func _hand_over_answers() -> void:
	var tree: MainLoop = Engine.get_main_loop()
	if tree is SceneTree:
		for answer: _Answer in _due_answers:
			tree.connect("process_frame", answer.emit_signal.bind("answered", answer), CONNECT_ONE_SHOT)
		_due_answers = []


func _is_missed() -> bool:
	return not is_optional or _connection > 0 or record_to != null


func _is_busy() -> bool:
	return pending() > 0 or _outgoing.size() > 0 or _questions.size() > 0


func _why_absent() -> Variant:
	if _is_off():
		return RELEASED
	if record_to != null:
		return "The game is recording to a file, so there is nobody to ask."
	if listen and not connected:
		return "Mimic has not connected to the game."
	return _absent


func _judge(verdict: String, answer: _Answer, instead: Variant) -> void:
	if _is_off():
		return
	var action: Variant = answer.done_instead if answer.action == null else answer.action
	if action == null or answer.state_json == null:
		_drop("There is nothing to %s: the answer has no action." % verdict)
		return
	var fields: Dictionary = {"verdict": verdict, "state": answer.state_json, "action": action}
	if answer.action != null:
		_merged(fields, {"decision": answer.decision})
	_post("verdict", _merged(fields, {"instead": instead, "character": answer.character}))


# Returns the Answer, if the line is a question.
func _post(kind: String, fields: Dictionary) -> _Answer:
	var message: Dictionary = _merged({"type": kind}, fields)
	message.erase("seq")
	var line: _Line = _Line.new()
	line.kind = kind
	var answer: _Answer = null
	if kind == "ask" or kind == "sync":
		answer = _Answer.new()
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
	line.size = line.text.to_utf8_buffer().size()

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
		for lost: _Line in _outbox.add(line, capacity, capacity_bytes):
			_drop("One %s was dropped: the buffer is full." % lost.kind, lost.question)
	return answer


# A state as it is now, which any later message can hold.
func written_state(state: Variant) -> _RawJson:
	_start_writing()
	var written: _RawJson = _RawJson.new()
	written.text = _json_dictionary(_node_state(state), 1) if _is_node(state) else _json(state, 1)
	if _plain_count == 0 and _unwritable == null:
		_report(EMPTY_STATE)
	return written


func _merged(fields: Dictionary, more: Dictionary) -> Dictionary:
	for field: Variant in more:
		if typeof(more[field]) != TYPE_NIL:
			fields[str(field)] = more[field]
	return fields


func _complete(question: int, reply: Dictionary) -> void:
	if not _questions.has(question):
		return
	var answer: _Answer = _questions[question]
	_questions.erase(question)
	for field: String in ["action", "ranked", "context", "explanation", "reason"]:
		if typeof(reply.get(field)) != TYPE_NIL:
			answer.set(field, reply[field])
	answer.value = _with_vectors(reply.get("value", answer.action))
	for field: String in ["decision", "pairs"]:
		if reply.get(field) != null:
			answer.set(field, _integer(reply, field))
	answer.connection = _connection
	answer.done = true
	_due_answers.append(answer)
	if _closed:
		_hand_over_answers()


# A value with each dictionary that has just a vector's parts made that vector.
func _with_vectors(value: Variant) -> Variant:
	if value is Array:
		for place: int in range(value.size()):
			value[place] = _with_vectors(value[place])
	if not value is Dictionary:
		return value
	for key: Variant in value.keys():
		value[key] = _with_vectors(value[key])
	for names: String in ["xy", "xyz", "xyzw", "rgba"]:
		var numbers: Array = []
		for part: String in names:
			if value.get(part) is float:
				numbers.append(value[part])
		if numbers.size() == names.length() and numbers.size() == value.size():
			return _vector_of(names, numbers)
	return value


func _drop(text: String, question: int = 0) -> void:
	dropped += 1
	_complete(question, {"reason": text})
	if _is_missed() or _unwritable != null:
		_report(text)


func _report(text: String) -> void:
	if _due_problems.size() >= MAX_UNREAD_PROBLEMS:
		_due_problems.pop_back()
	_due_problems.append(text)


# For what would otherwise be said again at every retry.
func _report_once(trouble: String) -> void:
	if trouble != _last_trouble:
		_last_trouble = trouble
		_report(trouble)


func _emit_problems() -> void:
	var texts: Array = _due_problems
	_due_problems = []
	for text: String in texts:
		if problem.get_connections().size() > 0:
			problem.emit(text)
		else:
			_warn(text)


func _warn(text: String) -> void:
	if _now() >= _forget_warnings_at:
		_warned = []
		_forget_warnings_at = _now() + QUIET_SECONDS
	if not _warned.has(text) and _warned.size() < WARNINGS_AT_ONCE:
		_warned.append(text)
		push_warning("Mimic: " + text)


func _exchange() -> void:
	if _peer == null and _now() >= _retry_at:
		if record_to != null:
			_record()
		elif listen:
			_accept()
		else:
			_dial()
	if _peer != null:
		_converse()


func _address() -> String:
	return "127.0.0.1" if host == "localhost" else host


func _dial() -> void:
	# Looking a name up would hold the frame.
	if not _address().is_valid_ip_address():
		_report_once("The host must be an IP address, which %s is not." % host)
		_hang_up(_last_trouble)
		return
	_peer = StreamPeerTCP.new()
	_give_up_at = _now() + CONNECT_SECONDS
	if _peer.connect_to_host(_address(), port) != OK:
		_hang_up(_not_listening())


func _not_listening() -> String:
	return "Mimic is not listening on %s:%d." % [host, port]


func _accept() -> void:
	if _server == null:
		var server: TCPServer = TCPServer.new()
		if server.listen(port, _address()) != OK:
			_report_once("The game cannot listen on %s:%d." % [host, port])
			_hang_up(_last_trouble)
			return
		_server = server
	if _server.is_connection_available():
		_peer = _server.take_connection()
		_give_up_at = _now() + CONNECT_SECONDS


func _hang_up(reason: String, retry_seconds: float = RETRY_SECONDS) -> void:
	if _peer != null:
		_peer.disconnect_from_host()
	_peer = null
	_greeted = false
	_outgoing = PackedByteArray()
	_incoming = PackedByteArray()
	_retry_at = _now() + retry_seconds
	connected = false
	paused = false
	if _absent == null:
		_outbox.rewind()
	_absent = reason
	for question: int in _questions.keys():
		_complete(question, {"reason": reason})


func _converse() -> void:
	_peer.poll()
	var status: int = _peer.get_status()
	if status == StreamPeerTCP.STATUS_CONNECTING and _now() < _give_up_at:
		return
	if status != StreamPeerTCP.STATUS_CONNECTED:
		_hang_up(LOST if _greeted else _not_listening())
		return
	if not _greeted:
		_greeted = true
		_peer.set_no_delay(true)
		_outgoing = _hello().to_utf8_buffer()
		_give_up_at = _now() + WELCOME_SECONDS
	_receive()
	if _peer != null and not connected and _now() >= _give_up_at:
		_hang_up("Mimic did not reply in time.")
	if _peer != null:
		_transmit()


func _hello() -> String:
	var about: Dictionary = {}
	for field: String in DECLARATIONS:
		about[field] = get(field)
	var hello: Dictionary = {"type": "hello", "protocol": PROTOCOL, "client": _id}
	if record_to == null:
		about["token"] = token
	_start_writing()
	return _json(_merged(hello, about), 0) + "\n"


func _next_batch() -> PackedByteArray:
	var batch: String = ""
	while _outbox.has_unwritten() and batch.length() < FRAME_BYTES:
		var line: _Line = _outbox.take()
		if line.kind == "hello":
			batch += _hello()
		else:
			batch += line.on_the_wire() if record_to == null else line.text
	return batch.to_utf8_buffer()


func _transmit() -> void:
	if connected and _outgoing.size() == 0:
		_outgoing = _next_batch()
	if _outgoing.size() == 0:
		return
	var error_and_count: Array = _peer.put_partial_data(_outgoing)
	if error_and_count[0] != OK:
		_hang_up(LOST)
	else:
		_outgoing = _part(_outgoing, error_and_count[1], _outgoing.size())


func _receive() -> void:
	var available: int = _peer.get_available_bytes()
	if available <= 0:
		return
	var error_and_bytes: Array = _peer.get_partial_data(mini(available, FRAME_BYTES))
	if error_and_bytes[0] != OK or _incoming.size() > 4 * MAX_LINE_BYTES:
		_hang_up(LOST)
		return
	# Only finished lines are decoded, since a read can end inside a character.
	var received: PackedByteArray = error_and_bytes[1]
	var end: int = received.size()
	while end > 0 and received[end - 1] != NEWLINE:
		end -= 1
	if end == 0:
		_incoming = _incoming + received
		return
	var finished: PackedByteArray = _incoming + _part(received, 0, end)
	_incoming = _part(received, end, received.size())
	for text: String in finished.get_string_from_utf8().split("\n", false):
		var reply: Variant = JSON.parse_string(text)
		if _peer != null and reply is Dictionary:
			_handle(reply)


func _integer(reply: Dictionary, field: String) -> int:
	return int(reply[field]) if reply.get(field) is float else 0


func _handle(reply: Dictionary) -> void:
	var kind: String = str(reply.get("type"))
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


func _handle_welcome(acked: int) -> void:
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


func _handle_error(error: Dictionary) -> void:
	var code: String = str(error.get("code"))
	var text: String = str(error.get("message"))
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
func _record() -> bool:
	if not _outbox.has_unwritten():
		return true
	var file: FileAccess = _open_or_create(record_to)
	if file == null:
		_report_once("The recording cannot be written to %s." % record_to)
		_retry_at = _now() + RETRY_SECONDS
		return false
	file.seek_end()
	if not _greeted:
		_greeted = true
		if file.get_position() > 0:
			file.seek_end(-1)
			var last_byte: int = file.get_8()
			file.seek_end()
			# A crash may have cut the last line short, and it must not take ours with it.
			if last_byte != NEWLINE:
				file.store_8(NEWLINE)
		file.store_buffer(_hello().to_utf8_buffer())
	file.store_buffer(_next_batch())
	file.close()
	_outbox.acknowledge(_outbox.written)
	_retry_at = _now() + (0.0 if _outbox.has_unwritten() else RECORD_SECONDS)
	return true


func _random_id() -> String:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.randomize()
	return str([random.randi(), random.randi(), _now(), OS.get_process_id()]).md5_text()


func _start_writing() -> void:
	_value_count = 0
	_plain_count = 0
	_is_in_action = false
	_unwritable = null


# Godot's own JSON rounds small numbers away and writes NaN, vectors and control characters badly.
func _json(value: Variant, depth: int) -> String:
	_value_count += 1
	if _value_count > MAX_VALUES:
		_unwritable = "it has more than %d values" % MAX_VALUES
	elif depth > MAX_DEPTH:
		_unwritable = "it is nested more than %d deep" % MAX_DEPTH
	if _unwritable != null:
		return "null"
	var type: int = typeof(value)
	if type == TYPE_FLOAT:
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
	var members: Dictionary = _members(value)
	return _json_dictionary(members, depth) if type == TYPE_DICTIONARY or members.size() > 0 else "null"


func _json_number(number: float, digits: int) -> String:
	if is_nan(number):
		return "null"
	if is_inf(number):
		return "1e999" if number > 0 else "-1e999"
	if absf(number) < 1e-300:
		return "0"
	var exponent: int = int(floorf(log(absf(number)) / log(10.0)))
	if exponent >= -2 and exponent < digits - 1:
		return _decimal(number, digits - 1 - exponent)
	return _decimal(number / pow(10.0, exponent), digits - 1) + "e" + str(exponent)


func _decimal(number: float, places: int) -> String:
	return (("%." + str(places) + "f") % number).rstrip("0").rstrip(".")


func _json_text(text: String) -> String:
	var escaped: String = text.replace("\\", "\\\\").replace('"', '\\"')
	if escaped.strip_escapes() != escaped:
		for code: int in range(1, 32):
			escaped = escaped.replace(char(code), "\\" + "u%04x" % code)
	return '"' + escaped + '"'


func _json_dictionary(dictionary: Dictionary, depth: int) -> String:
	var text: String = ""
	for key: Variant in dictionary:
		if depth == 0:
			_is_in_action = str(key) in ACTION_FIELDS
		text += "," + _json_text(str(key)) + ":" + _json(dictionary[key], depth + 1)
	return "{" + text.trim_prefix(",") + "}"


func _json_array(array: Variant, depth: int) -> String:
	var text: String = ""
	for item: Variant in array:
		text += "," + _json(item, depth + 1)
	return "[" + text.trim_prefix(",") + "]"


# In an action its parts are named, which is how a later run knows to give a vector back.
func _json_vector(value: Variant) -> String:
	var components: Array = _components(value)
	var names: String = "rgba" if value is Color else "xyzw"
	var text: String = ""
	for place: int in range(components.size()):
		var number: Variant = components[place]
		text += ',"%s":' % names[place] if _is_in_action else ","
		text += str(number) if number is int else _json_number(number, SINGLE_DIGITS)
	return ("{%s}" if _is_in_action else "[%s]") % text.trim_prefix(",")


# An object gives its script's public variables. A node within it would lead to the whole scene.
func _json_object(object: Variant, depth: int) -> String:
	if not is_instance_valid(object) or _parents.has(object) or (object is Node and depth > 1):
		return "null"
	if object is _RawJson:
		return object.text
	_parents.append(object)
	var text: String = _json_dictionary(_variables(object), depth)
	_parents.pop_back()
	return text


# Reading the engine's values. The client and the runtime must each stand alone, so both have this
# section, and a test holds the two alike.


# What a node gives as a state: where it is and how it moves, and then its script's variables.
func _node_state(node: Node) -> Dictionary:
	var members: Dictionary = {}
	if node is Node2D or node is Node3D:
		members["position"] = node.get("position")
		members["rotation"] = node.get("rotation")
	if node is CharacterBody2D or node is CharacterBody3D:
		members["velocity"] = node.get("velocity")
		members["is_on_floor"] = node.call("is_on_floor")
		members["is_on_wall"] = node.call("is_on_wall")
	elif node is RigidBody2D or node is RigidBody3D:
		members["linear_velocity"] = node.get("linear_velocity")
		members["angular_velocity"] = node.get("angular_velocity")
	var variables: Dictionary = _members(node)
	for variable: String in variables:
		members[variable] = variables[variable]
	return members


# The named parts of a dictionary, an object, a transform or a shape. Anything else has none.
func _members(value: Variant) -> Dictionary:
	match typeof(value):
		TYPE_DICTIONARY:
			return value
		TYPE_OBJECT:
			return _variables(value) if is_instance_valid(value) else {}
		TYPE_TRANSFORM2D:
			return {"x": value.x, "y": value.y, "origin": value.origin}
		TYPE_TRANSFORM3D:
			return {"basis": value.basis, "origin": value.origin}
		TYPE_BASIS:
			return {"x": value.x, "y": value.y, "z": value.z}
		TYPE_PROJECTION:
			return {"x": value.x, "y": value.y, "z": value.z, "w": value.w}
		TYPE_RECT2, TYPE_RECT2I, TYPE_AABB:
			return {"position": value.position, "size": value.size}
		TYPE_PLANE:
			return {"normal": value.normal, "d": value.d}
	return {}


# An answer or a runtime that the game keeps in a variable is no part of its state.
func _variables(object: Object) -> Dictionary:
	var variables: Dictionary = {}
	if "IS_MIMICS_OWN" in object:
		return variables
	for property: Dictionary in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and not property.name.begins_with("_"):
			variables[property.name] = object.get(property.name)
	return variables


func _is_node(value: Variant) -> bool:
	return is_instance_valid(value) and value is Node


func _is_name(value: Variant) -> bool:
	return typeof(value) == TYPE_STRING_NAME or typeof(value) == TYPE_NODE_PATH


# A vector's or a colour's numbers, or null.
func _components(value: Variant) -> Variant:
	match typeof(value):
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return [value.x, value.y]
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return [value.x, value.y, value.z]
		TYPE_QUATERNION, TYPE_VECTOR4, TYPE_VECTOR4I:
			return [value.x, value.y, value.z, value.w]
		TYPE_COLOR:
			return [value.r, value.g, value.b, value.a]
	return null


func _vector_of(names: String, n: Array) -> Variant:
	if names == "rgba":
		return Color(n[0], n[1], n[2], n[3])
	if names == "xyzw":
		return Vector4(n[0], n[1], n[2], n[3])
	if names == "xyz":
		return Vector3(n[0], n[1], n[2])
	return Vector2(n[0], n[1])


# An object keeps one name for its life, which no other gets in this run. The names are kept on
# Engine, so that every client and runtime agrees, and by instance id, which keeps nothing alive.
func _agent_name(agent: Variant) -> String:
	if not is_instance_valid(agent):
		return "A freed object"
	if not Engine.has_meta(AGENT_NAMES):
		Engine.set_meta(AGENT_NAMES, {"by_id": {}, "uses": {}})
	var names: Dictionary = Engine.get_meta(AGENT_NAMES)
	var id: int = agent.get_instance_id()
	if not names.by_id.has(id):
		var stem: String = str(agent.name) if agent is Node else ""
		if stem == "" or stem.begins_with("@"):
			stem = _class_of(agent)
		var title: String = stem
		while names.uses.has(title):
			names.uses[stem] += 1
			title = "%s %d" % [stem, names.uses[stem]]
		names.uses[title] = 1
		names.by_id[id] = title
	return names.by_id[id]


func _class_of(object: Object) -> String:
	var script: Script = object.get_script()
	var path: String = "" if script == null else script.resource_path
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry.path == path:
			return str(entry["class"])
	if path.get_extension() in ["gd", "cs"]:
		return path.get_file().get_basename().capitalize()
	return object.get_class()


func _now() -> float:
	return Time.get_ticks_usec() / 1000000.0


# Files and text.


func _part(bytes: PackedByteArray, start: int, end: int) -> PackedByteArray:
	return bytes.slice(start, end)


func _open_or_create(path: String) -> FileAccess:
	var exists: bool = FileAccess.file_exists(path)
	return FileAccess.open(path, FileAccess.READ_WRITE if exists else FileAccess.WRITE_READ)

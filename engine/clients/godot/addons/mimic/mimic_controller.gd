@icon("icon.svg")
class_name MimicController
extends Node
## Records the player, and says what a companion should do.
##
## While Mimic is connected, Mimic learns and answers. Otherwise the game plays
## [member companion_file], or starts from nothing, and goes on learning by itself. It changes over
## whenever Mimic comes or goes. The player and the companions that learn from them share one.
## [codeblock]
## mimic.pair({"health": health}, "Heal")
## var answer: MimicAnswer = await mimic.ask({"health": health}, {"agent": self}).answered
## [/codeblock]

## Emitted for each ask, just before the answer's own signal.
signal answered(answer: MimicAnswer)
## Emitted when Mimic starts or stops giving the answers.
signal live_changed(live: bool)
## A sentence about something that went wrong. With nothing connected, it becomes a warning.
signal problem(text: String)

enum Connection {
	DEBUG_BUILDS, ## Look for Mimic in the editor and in debug builds. A release build opens no socket.
	ALWAYS, ## Look for Mimic in release builds too.
	NEVER, ## Open no socket.
}

const _Client := preload("mimic_link.gd")
const _Companion := preload("mimic_companion.gd")

const GROUP: StringName = &"mimic_controllers"
const _PAIR_OPTIONS: Array[String] = ["agent", "t", "role", "context"]
const _ASK_OPTIONS: Array[String] = ["agent", "t", "allowed", "learner"]
const _QUIET_MILLISECONDS: int = 5000
const _PROBLEMS_AT_ONCE: int = 5

## A companion that Mimic exported. If you change it in play, what was learned in the game is kept.
@export_file("*.json") var companion_file: String = "":
	set(path):
		var is_new: bool = path != companion_file
		companion_file = path
		if is_new and _companion != null:
			var learned: String = _companion.save_learned()
			_open_companion()
			load_learned(learned)
## The kind of companion that it teaches and asks in Mimic, in a game that has several.
@export var character: String = ""

@export_group("Learning in the game")
## Whether pairs teach the game's own copy of the companion.
@export var learns: bool = true
## The most time that learning takes from a frame.
@export_range(0.1, 16.0, 0.1, "suffix:ms") var learning_budget: float = 1.0
## How many of the player's latest pairs it keeps.
@export_range(0, 20000, 1, "or_greater") var max_pairs: int = 3000:
	set(count):
		max_pairs = count
		if _companion != null:
			_companion.max_pairs = count

@export_group("Mimic")
## When it looks for Mimic.
@export var connection: Connection = Connection.DEBUG_BUILDS
## The IP address of the computer that runs Mimic.
@export var host: String = "127.0.0.1"
## The port that Mimic listens on. The environment variable MIMIC_PORT overrides it.
@export_range(1, 65535) var port: int = _Client.DEFAULT_PORT
## How long an ask waits for Mimic. After that the game answers by itself, until Mimic replies.
@export_range(0.05, 10.0, 0.05, "or_greater", "suffix:s") var answer_timeout: float = 0.5
## Whether Mimic sends its reason with each answer. A [MimicOverlay] turns this on.
@export var explains: bool = false
## Whether the scene tree pauses when the designer pauses the game in Mimic.
@export var obeys_pause: bool = true
## Any other options of the client, such as "token" or "parts".
@export var client_options: Dictionary = {}

var _client: _Client
# What the client was made with.
var _client_settings: Array = []
var _companion: _Companion
# For each ask that Mimic has yet to answer: its options and when it was made, by its MimicAnswer.
var _in_flight: Dictionary = {}
# The ask that Mimic last failed to answer in time, and the clock that asks are timed by.
var _overdue: _Client.Answer
var _seconds: float = 0.0
var _last_frame_at: int = Time.get_ticks_usec()
var _was_live: bool = false
var _has_paused_tree: bool = false
var _reported: PackedStringArray = []
var _forget_reported_at: int = 0


func _init() -> void:
	# A paused game must still hear Mimic's resume.
	process_mode = Node.PROCESS_MODE_ALWAYS
	add_to_group(GROUP)


func _ready() -> void:
	_start()


func _process(_delta: float) -> void:
	_start()
	_time_asks()
	if is_live() != _was_live:
		_was_live = is_live()
		# What its agents last did is out of date, but the player's episode goes on.
		_companion._minds.clear()
		live_changed.emit(_was_live)
	_follow_pause(obeys_pause and _client != null and _client.paused)
	if _companion._learning != null:
		_companion._learning.learn_in_frame(learning_budget)


func _exit_tree() -> void:
	_follow_pause(false)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_disconnect()
		# Godot never frees an answer that a node was awaiting when it was freed, and the answer holds the companion.
		max_pairs = 0


## In this state, the player did this. A state is a dictionary or an object. [param more] may hold
## [code]agent[/code], the time [code]t[/code] in seconds, [code]role[/code] and [code]context[/code].
func pair(state: Variant, action: Variant, more: Dictionary = {}) -> void:
	_start()
	_check_options("pair", more, _PAIR_OPTIONS)
	if _client != null:
		_client.pair(state, action, _with_character(more))
	if learns and str(more.get("role", "player")) != "companion":
		_companion.pair(state, action, _only(more, ["agent", "t"]))


## Returns at once. [param more] may hold [code]agent[/code], [code]t[/code], a list of
## [code]allowed[/code] actions, and for Mimic, a [code]learner[/code].
func ask(state: Variant, more: Dictionary = {}) -> MimicAnswer:
	_start()
	_check_options("ask", more, _ASK_OPTIONS)
	var answer: MimicAnswer = MimicAnswer.new()
	answer.agent = more.get("agent")
	if not is_live():
		if _client != null:
			answer._state = _client.written_state(state)
		_decide(answer, state, more)
		_announce_next_frame(answer)
		return answer
	var fields: Dictionary = _with_character(more)
	if explains:
		fields["explain"] = true
	var reply: _Client.Answer = _client.ask(state, fields)
	answer._reply = reply
	answer._state = reply.state_json
	_in_flight[answer] = more.duplicate(true)
	_in_flight[answer]["asked_at"] = _seconds
	reply.answered.connect(_on_reply.bind(answer), CONNECT_ONE_SHOT)
	return answer


## What the companion went on to do.
func did(answer: MimicAnswer, action: Variant) -> void:
	answer._done_instead = action
	if answer._decision != null:
		_companion.did(answer._decision as _Companion.Decision, action)
	if answer._reply != null and _client != null:
		_client.did(answer._reply as _Client.Answer, action)


## The answer's action was right.
func approve(answer: MimicAnswer) -> void:
	_judge("approve", answer, null)


## The answer's action was wrong. [param instead] is the action that would have been right.
func reject(answer: MimicAnswer, instead: Variant = null) -> void:
	_judge("reject", answer, instead)


## An episode has ended. [param more] may hold [code]agent[/code], an [code]outcome[/code] for Mimic,
## and [code]discard[/code], with which its pairs teach neither Mimic nor the game's own copy.
func episode(more: Dictionary = {}) -> void:
	_start()
	_check_options("episode", more, ["agent", "outcome", "discard"])
	if _client != null:
		_client.episode(more)
	_companion.end_episode(more.get("agent"), true if more.get("discard") else false)


## For Mimic's map. Each entity has an id, a kind, x and y. [param image] is a PNG's or JPEG's bytes.
func scene(t: float, entities: Variant = null, image: Variant = null) -> void:
	_start()
	if _client != null:
		_client.scene(t, entities, image)


## Await this to go on once every pair so far is learned. Without Mimic, it learns them in the call.
func synchronize() -> Signal:
	_start()
	if not is_live():
		_companion.learn(INF)
	if _client == null or _is_silent():
		return (Engine.get_main_loop() as SceneTree).process_frame
	return _client.synchronize().answered


## Whether Mimic is connected and replying, and so gives the answers.
func is_live() -> bool:
	return _client != null and _client.connected and not _is_silent()


## What it has learned in the game, to store with the player's save. Mimic opens the text as a log.
func save_learned() -> String:
	_start()
	return _companion.save_learned()


## Takes up a text from [method save_learned]. Returns "" if all is well, or else what went wrong.
## The latest pairs are learned at once, and the others in later frames, or by [method synchronize].
func load_learned(text: String) -> String:
	_start()
	# This tells the companion that later frames will go on learning.
	_companion.learn(0.0)
	var trouble: String = _companion.load_learned(text)
	if trouble != "":
		_report(trouble)
	return trouble


## Forgets what it has learned in the game, so that it plays as it was shipped.
func forget_learned() -> void:
	_start()
	_companion.forget_learned()


# Other nodes may call before this one is ready.
func _start() -> void:
	if _companion == null:
		_open_companion()
	var settings: Array = [_may_connect(), host, port, client_options]
	if settings != _client_settings:
		_client_settings = settings.duplicate(true)
		_disconnect()
	if _client == null and _may_connect():
		var given: String = OS.get_environment("MIMIC_PORT")
		var options: Dictionary = {"host": host, "port": given.to_int() if given.is_valid_int() else port}
		options["game"] = ProjectSettings.get_setting("application/config/name", "")
		options.merge(client_options, true)
		_client = _Client.new(options)
		_client.is_optional = true
		_client.problem.connect(_report)
		add_child(_client, false, Node.INTERNAL_MODE_FRONT)


func _open_companion() -> void:
	_companion = _Companion.new()
	_companion.problem.connect(_on_companion_problem)
	_companion.max_pairs = max_pairs
	var trouble: String = "" if companion_file == "" else _companion.open(companion_file)
	if trouble != "":
		_report.call_deferred(trouble)


func _may_connect() -> bool:
	return connection == Connection.ALWAYS or (connection == Connection.DEBUG_BUILDS and OS.is_debug_build())


func _disconnect() -> void:
	if is_instance_valid(_client):
		_client.abandon()
	_client = null
	_overdue = null
	for answer: MimicAnswer in _in_flight.keys():
		_settle(answer)
		_announce_next_frame(answer)


func _is_silent() -> bool:
	return _overdue != null and not _overdue.done


# The client sends and receives only between frames, so one long frame is not held against Mimic.
func _time_asks() -> void:
	var now: int = Time.get_ticks_usec()
	_seconds += minf((now - _last_frame_at) / 1e6, _Client.LONGEST_FRAME_SECONDS)
	_last_frame_at = now
	for answer: MimicAnswer in _in_flight.keys():
		if not _is_silent():
			if _seconds - _in_flight[answer]["asked_at"] < answer_timeout:
				return
			_overdue = answer._reply as _Client.Answer
		_settle(answer)
		_announce_next_frame(answer)


func _follow_pause(is_wanted: bool) -> void:
	# A pause that the game made itself is not Mimic's to end.
	if is_wanted != _has_paused_tree and not (is_wanted and get_tree().paused):
		_has_paused_tree = is_wanted
		get_tree().paused = is_wanted


func _decide(answer: MimicAnswer, state: Variant, more: Dictionary) -> void:
	var decision: _Companion.Decision = _companion.decide(state, _only(more, ["agent", "t", "allowed"]))
	answer._decision = decision
	answer._fill(decision)
	if decision.action == null:
		answer.reason = answer.explanation
		answer._members = _companion._state_members(state).duplicate(true)


func _on_reply(reply: _Client.Answer, answer: MimicAnswer) -> void:
	if _in_flight.has(answer):
		_settle(answer)
		answered.emit(answer)
		answer._announce(answer)
	elif _client != null and not answer.is_live and answer.action != null:
		# Mimic's answer came too late, so its record must say what the companion did instead.
		_client.did(reply, answer.value if reply.done_instead == null else reply.done_instead)


# If Mimic went or fell silent first, the state is read back as it was sent, since the game has moved on.
func _settle(answer: MimicAnswer) -> void:
	var reply: _Client.Answer = answer._reply as _Client.Answer
	var more: Dictionary = _in_flight[answer]
	_in_flight.erase(answer)
	if reply.decision == null and reply.state_json != null and not is_live():
		_decide(answer, answer._asked_state(), more)
		return
	answer.is_live = true
	answer.reason = "" if reply.reason == null else str(reply.reason)
	answer._fill(reply)


# The scene tree emits the answer's signal, so an await resumes even if this node is gone by then.
func _announce_next_frame(answer: MimicAnswer) -> void:
	var tree: SceneTree = Engine.get_main_loop() as SceneTree
	if tree != null:
		answer.answered.connect(_pass_on, CONNECT_ONE_SHOT)
		tree.process_frame.connect(answer._announce.bind(answer), CONNECT_ONE_SHOT)


func _pass_on(answer: MimicAnswer) -> void:
	answered.emit(answer)


# A verdict teaches the game's own companion, and Mimic too, now or when it connects. The one that did not answer is
# given the action's value, since the two may write its parts in different orders.
func _judge(verdict: String, answer: MimicAnswer, instead: Variant) -> void:
	var action: Variant = answer._judged_action()
	if action == null:
		_report("There is nothing to %s: the answer has no action." % verdict)
		return
	if _client != null and answer.is_live:
		_client._judge(verdict, answer._reply as _Client.Answer, instead)
	elif _client != null and answer._state != null:
		var message: Dictionary = {"type": "verdict", "verdict": verdict, "state": answer._state, "action": action}
		message["instead"] = instead
		_client.send(_with_character(message))
	if answer.action != null and not answer.is_live:
		_companion._judge(answer._decision as _Companion.Decision, verdict == "approve", instead)
	elif _companion._can_learn():
		_companion._learning.judge_value(answer._asked_state(), action, verdict == "approve", instead)


func _with_character(fields: Dictionary) -> Dictionary:
	var own: Dictionary = fields.duplicate()
	if character != "":
		own["character"] = character
	return own


func _only(more: Dictionary, options: Array[String]) -> Dictionary:
	var kept: Dictionary = {}
	for option: String in options:
		if more.has(option):
			kept[option] = more[option]
	return kept


func _check_options(method: String, more: Dictionary, options: Array[String]) -> void:
	for option: Variant in more:
		if not options.has(str(option)):
			_report("%s() has no option called %s. It has %s." % [method, option, ", ".join(options)])


# While Mimic answers, it is Mimic's companion that a state must suit.
func _on_companion_problem(text: String) -> void:
	if not is_live():
		_report(text)


# The client and the runtime may find the same fault, and find it again every frame.
func _report(text: String) -> void:
	if Time.get_ticks_msec() >= _forget_reported_at:
		_reported.clear()
		_forget_reported_at = Time.get_ticks_msec() + _QUIET_MILLISECONDS
	if _reported.has(text) or _reported.size() >= _PROBLEMS_AT_ONCE:
		return
	_reported.append(text)
	if problem.get_connections().is_empty():
		push_warning("Mimic: " + text)
	else:
		problem.emit(text)

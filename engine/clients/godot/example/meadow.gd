extends Node2D
## Bring berries home before the crow eats them. The companion learns from whatever the player does.
##
## All that it asks of Mimic is in [method _think], and in saving and loading.
## After "--", the command line takes --style=gatherer or --style=guard for a scripted player, and
## --seconds=N to stop after that long and print how the companion played.

const Crow := preload("crow.gd")
const Styles := preload("styles.gd")
const Walker := preload("walker.gd")

const FIELD: Rect2 = Rect2(36, 78, 888, 466)
const HOME: Vector2 = Vector2(480, 310)
const HOME_RADIUS: float = 36.0
const BERRIES: int = 7
const BASKET: int = 3
const REACH: float = 20.0
const SCARING_REACH: float = 50.0
const THINKING_SECONDS: float = 0.2
const RECENT_DECISIONS: int = 150
const SAVED: String = "user://companion.jsonl"

var _berries: Array[Vector2] = []
var _brought_home: int = 0
var _eaten: int = 0
var _style: String = ""
var _time: float = 0.0
var _think_at: float = 0.0
var _stop_at: float = INF
var _is_asking: bool = false
# For each of the companion's recent decisions, the styles that would have done the same.
var _agreeing: Array[Array] = []

@onready var _mimic: MimicController = $Mimic
@onready var _player: Walker = $Player
@onready var _companion: Walker = $Companion
@onready var _crow: Crow = $Crow
@onready var _score: Label = $Score


func _ready() -> void:
	for argument: String in OS.get_cmdline_user_args():
		if argument.trim_prefix("--style=") in Styles.NAMES:
			_style = argument.trim_prefix("--style=")
		elif argument.begins_with("--seconds="):
			_stop_at = argument.trim_prefix("--seconds=").to_float()
			seed(1)
	for berry: int in BERRIES:
		_berries.append(_free_spot())
	if FileAccess.file_exists(SAVED):
		_mimic.load_learned(FileAccess.get_file_as_string(SAVED))


func _exit_tree() -> void:
	var file: FileAccess = FileAccess.open(SAVED, FileAccess.WRITE)
	if file != null:
		file.store_string(_mimic.save_learned())


func _physics_process(delta: float) -> void:
	_time += delta
	var keys: Vector2 = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	if _time >= _think_at:
		_think_at += THINKING_SECONDS
		_player.doing = _intent(keys) if _style == "" else Styles.action_of(_style, _state(_player))
		_think()
		_show_score()
	_player.walk(keys if _style == "" else _heading(_player, _player.doing), delta, FIELD)
	_companion.walk(_heading(_companion, _companion.doing), delta, FIELD)
	_touch_things(_player)
	_touch_things(_companion)
	var wanted: int = _nearest_berry(_crow.position)
	if _crow.fly(_berries[wanted], delta, FIELD):
		_eaten += 1
		_regrow(wanted)
	if _time >= _stop_at:
		_stop_at = INF
		print(_score.text)
		get_tree().quit()


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match (event as InputEventKey).keycode:
		KEY_SPACE:
			var next: int = Styles.NAMES.find(_style) + 1
			_style = Styles.NAMES[next] if next < Styles.NAMES.size() else ""
		KEY_F:
			_mimic.forget_learned()


func _think() -> void:
	# Standing still is left out, or a player who stops to read would teach the companion to idle.
	if _player.doing != "Wait":
		_mimic.pair(_state(_player), _player.doing, {"agent": _player, "t": _time})
	_mimic.scene(_time, [_entity(_player), _entity(_companion), _entity(_crow)])
	if _is_asking:
		return
	_is_asking = true
	var state: Dictionary = _state(_companion)
	var answer: MimicAnswer = await _mimic.ask(state, {"agent": _companion, "t": _time}).answered
	_is_asking = false
	_companion.doing = answer.action if answer.action != null else "Wait"
	_compare_with_styles(state, _companion.doing)


# Distances mean the same to the player and to the companion. Positions would not.
func _state(walker: Walker) -> Dictionary:
	var at: Vector2 = walker.position
	return {
		"carrying": walker.carrying,
		"berry_distance": roundi(at.distance_to(_berries[_nearest_berry(at)])),
		"crow_distance": roundi(at.distance_to(_crow.position)),
		"home_distance": roundi(at.distance_to(HOME)),
	}


func _entity(node: Node2D) -> Dictionary:
	return {"id": node.name, "kind": node.name, "x": node.position.x, "y": node.position.y}


# Arrow keys become the action whose goal the player is most nearly walking towards.
func _intent(direction: Vector2) -> String:
	var intent: String = "Wait"
	var best: float = 0.5
	for action: String in ["Gather", "Go home", "Chase the crow"]:
		var is_pointless: bool = (
			(action == "Gather" and _player.carrying == BASKET) or (action == "Go home" and _player.carrying == 0)
		)
		var alignment: float = direction.dot(_heading(_player, action))
		if alignment > best and not is_pointless:
			intent = action
			best = alignment
	return intent


func _heading(walker: Walker, action: String) -> Vector2:
	var goals: Dictionary = {
		"Gather": _berries[_nearest_berry(walker.position)], "Go home": HOME, "Chase the crow": _crow.position
	}
	var goal: Vector2 = goals.get(action, walker.position)
	return walker.position.direction_to(goal) if walker.position.distance_to(goal) > 4.0 else Vector2.ZERO


func _touch_things(walker: Walker) -> void:
	var berry: int = _nearest_berry(walker.position)
	if walker.carrying < BASKET and walker.position.distance_to(_berries[berry]) < REACH:
		walker.carrying += 1
		_regrow(berry)
	if walker.position.distance_to(HOME) < HOME_RADIUS:
		_brought_home += walker.carrying
		walker.carrying = 0
	if walker.position.distance_to(_crow.position) < SCARING_REACH:
		_crow.scare(FIELD)


func _nearest_berry(to: Vector2) -> int:
	var nearest: int = 0
	for berry: int in _berries.size():
		if to.distance_squared_to(_berries[berry]) < to.distance_squared_to(_berries[nearest]):
			nearest = berry
	return nearest


func _regrow(berry: int) -> void:
	_berries[berry] = _free_spot()
	queue_redraw()


func _free_spot() -> Vector2:
	var spot: Vector2 = FIELD.position + FIELD.size * Vector2(randf(), randf())
	return spot if spot.distance_to(HOME) > 3.0 * HOME_RADIUS else _free_spot()


func _compare_with_styles(state: Dictionary, action: String) -> void:
	_agreeing.append(Styles.NAMES.filter(func(style: String) -> bool: return Styles.action_of(style, state) == action))
	if _agreeing.size() > RECENT_DECISIONS:
		_agreeing.pop_front()


func _show_score() -> void:
	var shares: PackedStringArray = []
	for style: String in Styles.NAMES:
		var count: int = _agreeing.filter(func(styles: Array) -> bool: return style in styles).size()
		shares.append("the %s %d%%" % [style, 100.0 * count / maxi(_agreeing.size(), 1)])
	var player: String = "You are playing" if _style == "" else "The scripted %s is playing" % _style
	var learner: String = "in Mimic" if _mimic.is_live() else "in the game"
	_score.text = "%s. Berries brought home: %d. Eaten by the crow: %d.\n" % [player, _brought_home, _eaten]
	_score.text += "The companion is learning %s. Lately it agrees with %s." % [learner, " and ".join(shares)]


func _draw() -> void:
	draw_rect(FIELD.grow(16.0), Color(0.27, 0.45, 0.3))
	for tuft: int in 60:
		var at: Vector2 = FIELD.position + FIELD.size * Vector2(fmod(tuft * 0.618, 1.0), fmod(tuft * tuft * 0.137, 1.0))
		draw_polyline([at + Vector2(-4, -5), at, at + Vector2(3, -7)], Color(0.34, 0.54, 0.36), 1.5, true)
	draw_circle(HOME, HOME_RADIUS + 8.0, Color(0.55, 0.47, 0.33))
	draw_rect(Rect2(HOME + Vector2(-18, -6), Vector2(36, 26)), Color(0.93, 0.87, 0.74))
	draw_rect(Rect2(HOME + Vector2(-5, 5), Vector2(10, 15)), Color(0.35, 0.22, 0.15))
	draw_colored_polygon([HOME + Vector2(-25, -6), HOME + Vector2(0, -28), HOME + Vector2(25, -6)], Color.BROWN)
	for berry: Vector2 in _berries:
		draw_circle(berry + Vector2(0, 2), 13.0, Color(0.17, 0.34, 0.21))
		draw_circle(berry, 6.0, Color.CRIMSON)
		draw_circle(berry + Vector2(-2, -2), 1.6, Color(1, 0.8, 0.8))

# A controller's client. When it leaves the scene tree, later frames send what is left, so that a change of scene does
# not wait for Mimic. Only quitting does.
extends "mimic.gd"

const LEAVING_SECONDS: float = 2.0
const LONGEST_FRAME_SECONDS: float = 0.1

# How many are still sending after they left.
static var _leaving: int = 0

var _is_leaving: bool = false
var _seconds_left: float = 0.0
var _last_frame_at: float = 0.0
var _is_abandoned: bool = false


func _enter_tree() -> void:
	super()
	_stop_leaving()


func _exit_tree() -> void:
	_leave()


## It frees itself once it has sent what is left.
func abandon() -> void:
	_is_abandoned = true
	_leave()
	if _is_leaving:
		get_parent().remove_child(self)
	elif _tree() != null:
		queue_free()


# While the last scene's connection is open, Mimic would take the next one's player for a second player.
func _dial() -> void:
	if _leaving == 0 or _is_leaving:
		super()


func _leave() -> void:
	if _closed or _is_leaving:
		return
	if _tree() == null or not (is_inside_tree() or _tree().root.is_inside_tree()):
		close()
		return
	_leaving += 1
	_is_leaving = true
	_seconds_left = LEAVING_SECONDS
	_last_frame_at = _now()
	_tree().process_frame.connect(_go_on_leaving)
	# The root is the last to leave when the game quits.
	_tree().root.tree_exiting.connect(_finish.bind(LEAVING_SECONDS))


# It sends only between frames, so the long frame that loads the next scene is not held against Mimic.
func _go_on_leaving() -> void:
	_seconds_left -= minf(_now() - _last_frame_at, LONGEST_FRAME_SECONDS)
	_last_frame_at = _now()
	if _is_busy() and _why_absent() == null and _seconds_left > 0.0:
		poll()
	else:
		_finish(0.0)


func _finish(seconds: float) -> void:
	close(seconds)
	_stop_leaving()
	if _is_abandoned:
		queue_free()


func _stop_leaving() -> void:
	if _is_leaving:
		_leaving -= 1
		_is_leaving = false
		_tree().process_frame.disconnect(_go_on_leaving)
		_tree().root.tree_exiting.disconnect(_finish)


func _tree() -> SceneTree:
	return Engine.get_main_loop() as SceneTree

@icon("icon.svg")
class_name MimicOverlay
extends CanvasLayer
## Shows a companion's action and its reason above it, with keys to approve and reject.
##
## Add it as a child of the companion's [Node2D] or [Node3D]. It shows the answers whose agent is
## that node, a node above it, or its name, and those that have no agent. Where several are on the
## screen, the keys go to the one nearest the mouse.

const GROUP: StringName = &"mimic_overlays"
const WIDTH: float = 280.0
const MARGIN: float = 8.0
const MAX_LINES: int = 6
const NOTICE_SECONDS: float = 2.0
## A key that is pressed this soon after the action changed was meant for the action before.
const REACTION_SECONDS: float = 0.25

## The controller that the companion asks. If this is empty, it listens to all in the scene tree.
@export var controller: MimicController
## How far above a [Node2D]'s origin it is.
@export_range(0.0, 256.0, 1.0, "or_greater", "suffix:px") var height_2d: float = 32.0
## How far above a [Node3D]'s origin it is.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m") var height_3d: float = 2.0
## The key that says the action was right.
@export var approve_key: Key = KEY_Y
## The key that says the action was wrong.
@export var reject_key: Key = KEY_N
## Whether players of a release build see it and can use its keys.
@export var shows_in_release: bool = false

var _panel: PanelContainer
var _action: Label
var _reason: Label
var _footer: Label
var _shown: MimicAnswer
var _before: MimicAnswer
var _source: MimicController
var _changed_at: float = 0.0
var _notice: String = ""
var _notice_until: float = 0.0


func _ready() -> void:
	if not (OS.is_debug_build() or shows_in_release):
		hide()
		process_mode = Node.PROCESS_MODE_DISABLED
		return
	# A paused game is the best time to judge.
	process_mode = Node.PROCESS_MODE_ALWAYS
	add_to_group(GROUP)
	_build()
	_listen()


func _process(_delta: float) -> void:
	_listen()
	var anchor: Vector2 = _anchor()
	var screen: Rect2 = get_viewport().get_visible_rect()
	_panel.visible = visible and _shown != null and anchor.is_finite() and screen.grow(WIDTH / 2.0).has_point(anchor)
	if not _panel.visible:
		return
	_action.text = "No action" if _shown.action == null else str(_shown.action)
	_reason.text = _shown.reason if _shown.action == null else _shown.explanation
	_reason.visible = _reason.text != ""
	_footer.text = _notice if _now() < _notice_until else _hint()
	_panel.reset_size()
	var corner: Vector2 = anchor - Vector2(_panel.size.x / 2.0, _panel.size.y)
	if corner.y < screen.position.y:
		corner.y = _anchor(-1.0).y
	_panel.position = corner.clamp(screen.position, screen.end - _panel.size).round()


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	if key == null or not key.pressed or key.echo or not _has_keys():
		return
	var code: Key = key.get_keycode_with_modifiers()
	if code == KEY_NONE or code not in [approve_key, reject_key]:
		return
	var is_late: bool = _before != null and _now() - _changed_at < REACTION_SECONDS
	var judged: MimicAnswer = _before if is_late else _shown
	if judged.action == null or not is_instance_valid(_source):
		return
	if code == approve_key:
		_source.approve(judged)
	else:
		_source.reject(judged)
	_notice = "%s %s" % ["Approved" if code == approve_key else "Rejected", judged.action]
	_notice_until = _now() + NOTICE_SECONDS
	get_viewport().set_input_as_handled()


# A controller may be added, or be assigned, after the overlay is ready.
func _listen() -> void:
	var sources: Array = get_tree().get_nodes_in_group(MimicController.GROUP)
	for source: MimicController in [controller] if is_instance_valid(controller) else sources:
		if not source.answered.is_connected(_on_answered):
			source.answered.connect(_on_answered.bind(source))
			source.explains = true


func _on_answered(answer: MimicAnswer, source: MimicController) -> void:
	if not _is_about_parent(answer.agent):
		return
	if _shown != null and _shown.action != answer.action:
		_before = _shown if source == _source else null
		_changed_at = _now()
	_shown = answer
	_source = source


func _is_about_parent(agent: Variant) -> bool:
	if typeof(agent) == TYPE_OBJECT:
		return is_instance_valid(agent) and agent is Node and (agent as Node).is_ancestor_of(self)
	return agent == null or (get_parent() != null and str(agent) == str(get_parent().name))


# The point on the screen above the parent, or for a `side` of -1, below it.
func _anchor(side: float = 1.0) -> Vector2:
	var flat: CanvasItem = get_parent() as CanvasItem
	if flat != null and flat.is_visible_in_tree():
		var rise: Vector2 = flat.get_canvas_transform().basis_xform(Vector2.UP * height_2d * side)
		return flat.get_global_transform_with_canvas().origin + rise
	var solid: Node3D = get_parent() as Node3D
	var camera: Camera3D = get_viewport().get_camera_3d()
	if solid != null and camera != null and solid.is_visible_in_tree():
		var point: Vector3 = solid.global_position + Vector3.UP * height_3d * maxf(side, 0.0)
		if not camera.is_position_behind(point):
			return camera.unproject_position(point)
	return Vector2.INF


func _has_keys() -> bool:
	var nearest: MimicOverlay = null
	for overlay: MimicOverlay in get_tree().get_nodes_in_group(GROUP):
		if overlay._panel.visible and (nearest == null or overlay._from_mouse() < nearest._from_mouse()):
			nearest = overlay
	return nearest == self


func _from_mouse() -> float:
	return _anchor().distance_to(get_viewport().get_mouse_position())


func _hint() -> String:
	var words: PackedStringArray = ["Live in Mimic" if _shown.is_live else "In the game"]
	if _shown.action != null and _has_keys():
		if approve_key != KEY_NONE:
			words.append(OS.get_keycode_string(approve_key) + " approve")
		if reject_key != KEY_NONE:
			words.append(OS.get_keycode_string(reject_key) + " reject")
	return "  ·  ".join(words)


func _build() -> void:
	var style: StyleBoxFlat = StyleBoxFlat.new()
	style.bg_color = Color(0.07, 0.08, 0.1, 0.85)
	style.set_corner_radius_all(6)
	style.set_content_margin_all(MARGIN)
	_panel = PanelContainer.new()
	_panel.add_theme_stylebox_override("panel", style)
	_panel.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_panel.hide()
	var lines: VBoxContainer = VBoxContainer.new()
	lines.mouse_filter = Control.MOUSE_FILTER_IGNORE
	lines.add_theme_constant_override("separation", 2)
	_action = _add_label(lines, 16, Color.WHITE)
	_reason = _add_label(lines, 13, Color(0.86, 0.88, 0.9))
	_footer = _add_label(lines, 12, Color(0.5, 0.85, 0.72))
	_panel.add_child(lines)
	add_child(_panel, false, Node.INTERNAL_MODE_FRONT)


# A Label takes no markup, and this one is not translated, so a game's names are shown as they are.
func _add_label(lines: Control, font_size: int, colour: Color) -> Label:
	var label: Label = Label.new()
	label.set_message_translation(false)
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.text_overrun_behavior = TextServer.OVERRUN_NO_TRIMMING
	label.max_lines_visible = MAX_LINES
	label.custom_minimum_size.x = WIDTH - 2.0 * MARGIN
	label.add_theme_font_size_override("font_size", font_size)
	label.add_theme_color_override("font_color", colour)
	label.add_theme_constant_override("line_spacing", 0)
	lines.add_child(label)
	return label


func _now() -> float:
	return Time.get_ticks_msec() / 1000.0

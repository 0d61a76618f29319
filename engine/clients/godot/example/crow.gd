extends Node2D
## It flies to a berry and pecks at it, unless it is scared away.

const SPEED: float = 90.0
const FLEEING_SPEED: float = 330.0
const FLEEING_SECONDS: float = 1.6
const PECKING_SECONDS: float = 1.5

var _fleeing: Vector2 = Vector2.ZERO
var _fright: float = 0.0
var _pecked: float = 0.0
var _flap: float = 0.0


## Returns whether it has eaten the berry.
func fly(berry: Vector2, delta: float, field: Rect2) -> bool:
	queue_redraw()
	if _fright > 0.0:
		_fright -= delta
		_flap += delta * 24.0
		position = (position + _fleeing * FLEEING_SPEED * delta).clamp(field.position, field.end)
	elif position != berry:
		_flap += delta * 10.0
		_pecked = 0.0
		position = position.move_toward(berry, SPEED * delta)
	else:
		_pecked += delta
	return _fright <= 0.0 and position == berry and _pecked >= PECKING_SECONDS


## It makes for the far side of the field.
func scare(field: Rect2) -> void:
	if _fright <= 0.0:
		_fright = FLEEING_SECONDS
		_fleeing = position.direction_to(field.get_center()).rotated(randf_range(-0.6, 0.6))


func _draw() -> void:
	var black: Color = Color(0.08, 0.08, 0.12)
	for side: float in [-1.0, 1.0]:
		var tip: Vector2 = Vector2(side * 22.0, sin(_flap) * 9.0)
		draw_colored_polygon([Vector2(0, -6), tip, Vector2(0, 6)], black)
	draw_circle(Vector2.ZERO, 8.0, black)
	draw_colored_polygon([Vector2(-3, 5), Vector2(3, 5), Vector2(0, 14)], Color.ORANGE)

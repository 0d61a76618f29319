extends Node2D
## The player or the companion: it walks, and carries berries.

const SPEED: float = 150.0
const RADIUS: float = 14.0

@export var colour: Color = Color.WHITE

var carrying: int = 0
var doing: String = "Wait"

var _facing: Vector2 = Vector2.DOWN


func walk(direction: Vector2, delta: float, field: Rect2) -> void:
	position = (position + direction * SPEED * delta).clamp(field.position, field.end)
	if direction != Vector2.ZERO:
		_facing = _facing.lerp(direction, 0.25)
	queue_redraw()


func _draw() -> void:
	draw_circle(Vector2(0, 4), RADIUS, Color(0, 0, 0, 0.25))
	draw_circle(Vector2.ZERO, RADIUS, colour)
	for side: float in [-5.0, 5.0]:
		draw_circle(_facing * 5.0 + Vector2(side, -2), 2.2, Color(0.1, 0.1, 0.15))
	for berry: int in carrying:
		draw_circle(Vector2((berry - (carrying - 1) / 2.0) * 9.0, -RADIUS - 5.0), 4.5, Color.CRIMSON)

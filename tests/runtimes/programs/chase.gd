# A hunter chases its prey, with a stick to move and a button to grab.
# CHASE_MODE is teach (a scripted player), ask (Mimic plays) or ship (the exported companion plays).
extends SceneTree

const SPEED = 300.0
const REACH = 40.0
const CENTRE = Vector2(400, 300)


class Ball:
	extends CharacterBody2D

	var radius = 10.0
	var colour = Color(1, 1, 1)

	func _ready():
		var collider = CollisionShape2D.new()
		collider.shape = CircleShape2D.new()
		collider.shape.radius = radius
		add_child(collider)

	func _draw():
		draw_circle(Vector2(), radius, colour)

	func drive(stick: Vector2):
		velocity = stick * SPEED
		move_and_slide()


var mode = OS.get_environment("CHASE_MODE")
var frames = 1500 if mode == "teach" else 400
var has_begun = false
var frame = 0
var catches = 0
var random = RandomNumberGenerator.new()
var hunter = null
var prey = null
var mimic = null
var companion = null


func _initialize():
	if OS.get_environment("CHASE_FRAMES") != "":
		frames = int(OS.get_environment("CHASE_FRAMES"))
	random.seed = 1 if mode == "teach" else 2
	hunter = ball(CENTRE + Vector2(150, 100), 10.0, Color(0.3, 0.6, 1))
	prey = ball(CENTRE + Vector2(-150, -50), 6.0, Color(1, 0.7, 0.2))
	prey.collision_layer = 0
	prey.collision_mask = 0
	if mode == "ship":
		companion = load("res://mimic_companion.gd").new()
		var problem = companion.open("res://companion.json")
		if problem:
			_on_problem(problem)
	else:
		mimic = load("res://mimic.gd").new({"port": int(OS.get_environment("CHASE_PORT")), "game": "Chase"})
		mimic.connect("problem", _on_problem)
		root.add_child(mimic)


func ball(at, radius, colour):
	var made = Ball.new()
	made.position = at
	made.radius = radius
	made.colour = colour
	root.add_child(made)
	return made


func _physics_process(_delta):
	# The bodies are not in the world until the first tick is over.
	if has_begun and frame < frames and not (mimic != null and mimic.paused):
		frame += 1
		play_frame()
		if frame == frames:
			if mimic != null:
				finished(mimic.synchronize())
			print(JSON.stringify({"catches": catches, "frames": frames}))
			quit()
	has_begun = true
	return false


func play_frame():
	var state = {"to_prey": prey.position - hunter.position}
	var time = frame / 60.0
	var action = null
	if mode == "teach":
		var pull = state.to_prey / 100.0
		action = {"move": pull if pull.length() < 1 else pull.normalized(), "grab": state.to_prey.length() < REACH}
		mimic.pair(state, action, {"t": time})
	else:
		var more = {"t": time}
		var answer = companion.decide(state, more) if mode == "ship" else finished(mimic.ask(state, more))
		action = answer.value if answer.action != null else {"move": Vector2(), "grab": false}
		print(JSON.stringify({"action": answer.action, "at": [hunter.position.x, hunter.position.y]}))
	if mimic != null and frame % 6 == 0:
		mimic.scene(time, [entity("hunter", hunter), entity("prey", prey)])
	hunter.drive(action.move)
	prey.position += Vector2(cos(time), sin(1.3 * time)) * 0.5
	if action.grab and state.to_prey.length() < REACH:
		catches += 1
		prey.position = CENTRE + Vector2(random.randf_range(-200, 200), random.randf_range(-150, 150))


# It plays in step with Mimic, so that a shipped run can be compared frame by frame. A real game would not wait.
func finished(answer):
	while not answer.done:
		mimic.poll()
		OS.delay_usec(200)
	return answer


func entity(kind, body):
	return {"id": kind, "kind": kind, "x": body.position.x, "y": body.position.y}


func _on_problem(text):
	print("problem: ", text)

# The scripted game in Godot 4. `godot.py` also ports it to Godot 3.
extends SceneTree


class Hero:
	var health = 0.1
	var weapon = "Bow"
	var position = Vector3(1.5, 2, 3)
	var friend = null
	var _secret = 1


var script_link = StreamPeerTCP.new()
var unfinished = ""
var mimic = null
var problems = []
var asked = null
var answered = null
var finished_sync = null


func _initialize():
	script_link.connect_to_host("127.0.0.1", int(OS.get_environment("SCRIPT_PORT")))
	script_link.set_no_delay(true)
	# Mimic's resume must reach a game that has obeyed its pause.
	paused = true


func _process(_delta):
	script_link.poll()
	var link_status = script_link.get_status()
	if link_status == StreamPeerTCP.STATUS_CONNECTING:
		return
	if link_status != StreamPeerTCP.STATUS_CONNECTED:
		quit()
		return
	var available = script_link.get_available_bytes()
	if available > 0:
		unfinished += script_link.get_utf8_string(available)
	if unfinished.ends_with("\n"):
		var command = JSON.parse_string(unfinished)
		unfinished = ""
		var result = callv(command.pop_front(), command)
		script_link.put_data((JSON.stringify([result]) + "\n").to_utf8_buffer())


func open(options):
	mimic = preload("res://mimic.gd").new(options)
	mimic.connect("problem", _on_problem)
	root.add_child(mimic)


func pair(state, action, more):
	mimic.pair(state, action, more)


func count(start, stop, padding):
	var state = {"padding": "x".repeat(int(padding))}
	for n in range(start, stop):
		state["n"] = n
		mimic.pair(state, "Count")


func odd_values():
	var state = {"tiny": 1e-7, "huge": -1.5e20, "nan": NAN, "far": INF}
	state["text"] = 'a"\\\n' + char(1) + "é雪"
	state["vector"] = Vector2(0.1, -2.5)
	mimic.pair(state, 3)


func hero():
	var hero = Hero.new()
	hero.friend = hero
	mimic.pair(hero, "Wave")
	hero.friend = null


func endless():
	var state = {}
	for _level in range(100):
		state = {"left": state, "right": state}
	mimic.pair(state, "Wave")


func ask(state, more):
	asked = mimic.ask(state, more)
	asked.connect("answered", _on_answered)
	state.clear()


func answer():
	if answered != asked:
		return null
	var fields = {"best": asked.ranked[0]["action"] if asked.ranked else null}
	for field in ["action", "value", "context", "decision", "reason", "explanation"]:
		fields[field] = asked.get(field)
	return fields


func did(action):
	mimic.did(asked, action)


func pad(x, y, fire):
	return {"move": Vector2(x, y), "fire": fire, "held": []}


func steer(state, x, y, fire):
	mimic.pair(state, pad(x, y, fire))


func ask_only(state, x, y, fire):
	ask(state, {"allowed": [pad(x, y, fire)]})


func steer_instead(x, y, fire):
	mimic.did(asked, pad(x, y, fire))
	mimic.reject(asked, pad(x, y, fire))


func stick():
	var move: Vector2 = asked.value.move
	return [move.x, move.y, asked.value.fire]


func approve():
	mimic.approve(asked)


func reject(instead):
	mimic.reject(asked, instead)


func episode(more):
	mimic.episode(more)


func scene(t, entities, image):
	mimic.scene(t, entities, image.to_utf8_buffer())


func send(message):
	mimic.send(message)


func start_sync():
	finished_sync = null
	mimic.synchronize().connect("answered", _on_synced)


func synced():
	return {"pairs": finished_sync.pairs, "reason": finished_sync.reason} if finished_sync else null


func status():
	var fields = {"pending": mimic.pending(), "problems": problems}
	for field in ["connected", "paused", "dropped"]:
		fields[field] = mimic.get(field)
	return fields


func close(seconds):
	mimic.close(seconds)


func _on_problem(text):
	problems.append(text)


func _on_answered(answer):
	answered = answer


func _on_synced(answer):
	finished_sync = answer

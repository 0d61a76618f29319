# Uses the add-on as a game would, beside loose copies of the client and the runtime, and prints what it saw.
# MIMIC_PORT is a port that the test holds and never listens on.
extends SceneTree

const LooseClient = preload("res://mimic.gd")
const LooseCompanion = preload("res://mimic_companion.gd")


class Keeper:
	var health = 1
	var kept = []


var seen = {}
var port = int(OS.get_environment("MIMIC_PORT"))


func _initialize():
	create_timer(20).timeout.connect(quit)
	await process_frame
	for part in [nodes_and_agents, awaits, unusable_states, changing_over, hanging, judging, discarding, overlays, leaving]:
		await part.call()
	print(JSON.stringify(seen))
	quit()


func frames(count):
	for _frame in count:
		await process_frame


func added(node, parent = root):
	parent.add_child(node)
	return node


func shipped():
	var mimic = MimicController.new()
	mimic.companion_file = "res://companion.json"
	return added(mimic)


func nodes_and_agents():
	var client = added(LooseClient.new({"record_to": "res://nodes.jsonl"}))
	var nodes = [RigidBody2D.new(), CharacterBody3D.new(), RigidBody3D.new(), Marker2D.new(), Marker2D.new()]
	nodes[0].name = "Ally"
	nodes[1].name = "Ally"
	for node in nodes:
		client.pair(node, "Wait", {"agent": node})
	nodes[0].name = "Renamed"
	client.episode({"agent": nodes[0]})
	var plain = RefCounted.new()
	client.episode({"agent": plain})
	var companion = LooseCompanion.new()
	companion.open("res://companion.json")
	companion.decide({"health": 1}, {"agent": plain})
	seen.agent_references = plain.get_reference_count()
	var keeper = Keeper.new()
	var mimic = shipped()
	keeper.kept = [companion, companion.decide(keeper), client.ask(keeper), mimic.ask(keeper)]
	var learner = LooseCompanion.new()
	learner.pair(keeper, "Wait")
	seen.kept = [JSON.parse_string(client.written_state(keeper).text).kept, learner.features]
	mimic.free()
	client.free()
	for node in nodes:
		node.free()


func awaits():
	var resumed = []
	var wait = func(title, reply):
		await reply
		resumed.append(title)
	for ending in ["removed", "closed", "freed", "freed outside the tree"]:
		var client = LooseClient.new({"port": port})
		if ending != "freed outside the tree":
			added(client)
		wait.call(ending, client.ask({"health": 1}).answered)
		if ending == "removed":
			root.remove_child(client)
			await frames(2)
			wait.call("asked when closed", client.ask({"health": 1}).answered)
		elif ending == "closed":
			client.close()
		if not ending.begins_with("freed"):
			await frames(2)
			resumed.append("then freed")
		client.free()
		await frames(2)
	var mimic = shipped()
	wait.call("controller", mimic.ask({"health": 1}).answered)
	wait.call("controller's sync", mimic.synchronize())
	mimic.free()
	await frames(2)
	seen.resumed = resumed


func unusable_states():
	seen.problems = []
	var mimic = shipped()
	mimic.problem.connect(seen.problems.append)
	for state in [{"health": null, "gold": 1}, {"me": root}, {"me": root}, {"hp": 5, "at": Vector2.ONE}]:
		mimic.ask(state)
	mimic.ask({"health": 1}, {"alowed": []})
	mimic.free()


# Against a host that welcomes the game, pauses it, and goes without an answer.
func changing_over():
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	var mimic = MimicController.new()
	mimic.companion_file = "res://companion.json"
	mimic.character = "healer"
	mimic.answer_timeout = INF
	mimic.client_options = {"port": server.get_local_port()}
	added(mimic)
	var before = mimic.ask({"health": 25})
	seen.before = [before.done, before.is_live, before.action, before.explanation]
	mimic.reject(before, "Flee")
	seen.corrected = mimic.ask({"health": 25}).action
	while not server.is_connection_available():
		await process_frame
	var link = server.take_connection()
	server.stop()
	link.put_data('{"type": "welcome", "acked": 0}\n{"type": "pause"}\n'.to_utf8_buffer())
	await mimic.live_changed
	var state = {"health": 95}
	var in_flight = mimic.ask(state)
	state.health = 5
	var sent = ""
	while not '"ask"' in sent:
		await process_frame
		sent += link.get_utf8_string(link.get_available_bytes())
	seen.sent = Array(sent.split("\n", false)).slice(1).map(JSON.parse_string)
	seen.paused = [paused]
	link.put_data('{"type": "ack", "seq": 1}\n'.to_utf8_buffer())
	await frames(2)
	link.disconnect_from_host()
	await in_flight.answered
	seen.in_flight = [in_flight.is_live, in_flight.action]
	await frames(2)
	seen.paused.append(paused)
	mimic.free()


# Against a host that hangs with the connection open, and later carries on.
func hanging():
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	var mimic = shipped()
	mimic.client_options["port"] = server.get_local_port()
	while not server.is_connection_available():
		await process_frame
	var link = server.take_connection()
	link.put_data('{"type": "welcome", "acked": 0}\n'.to_utf8_buffer())
	mimic.pair({"health": 50}, "Dance")
	await mimic.live_changed
	var first = mimic.ask({"health": 95})
	OS.delay_msec(600)
	await frames(2)
	seen.hung = [first.done]
	await first.answered
	await mimic.synchronize()
	seen.hung.append_array([first.action, mimic.is_live(), mimic.ask({"health": 5}).action])
	link.put_data('{"type": "decision", "id": 1, "decision": 8, "action": "Hide"}\n'.to_utf8_buffer())
	await mimic.live_changed
	var next = mimic.ask({"health": 5})
	link.put_data('{"type": "decision", "id": 2, "decision": 9, "action": "Hide"}\n'.to_utf8_buffer())
	await next.answered
	seen.recovered = [first.action, next.action]
	var sent = ""
	while not '"did"' in sent:
		await process_frame
		sent += link.get_utf8_string(link.get_available_bytes())
	seen.told = JSON.parse_string(sent.split("\n")[3])
	mimic.episode({"discard": true})
	seen.kept_after_changeovers = "Dance" in mimic.save_learned()
	mimic.reject(next, "Sing")
	link.disconnect_from_host()
	await mimic.live_changed
	seen.judged_live = mimic.ask({"health": 5}).action
	mimic.queue_free()


# A controller with no file, and the host's end of its connection.
func attached(server):
	var mimic = MimicController.new()
	mimic.answer_timeout = INF
	mimic.client_options = {"port": server.get_local_port()}
	added(mimic)
	while not server.is_connection_available():
		await process_frame
	var link = server.take_connection()
	link.put_data('{"type": "welcome", "acked": 0}\n'.to_utf8_buffer())
	while not mimic.is_live():
		await process_frame
	return [mimic, link]


# Verdicts on actions that the game's own companion did not choose.
func judging():
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	var ends = await attached(server)
	var mimic = ends[0]
	var live = mimic.ask({"health": 5, "far": INF})
	var reply = {"type": "decision", "id": 1, "decision": 1, "action": "true|0.5", "value": {"fire": true, "turn": 0.5}}
	ends[1].put_data((JSON.stringify(reply) + "\n").to_utf8_buffer())
	await live.answered
	mimic.approve(live)
	seen.judged = [JSON.parse_string(mimic.save_learned().split("\n")[-2])]
	mimic.connection = MimicController.Connection.NEVER
	mimic.forget_learned()
	var none = mimic.ask({"mana": 1})
	mimic.did(none, "Wait")
	mimic.approve(none)
	seen.judged.append_array([none.action, mimic.ask({"mana": 1}).action])
	ends[1].disconnect_from_host()
	mimic.queue_free()
	await frames(2)


# A scene ends its episode on its way out, and the next one connects once that is stored.
func leaving():
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	var ends = await attached(server)
	var link = ends[1]
	root.remove_child(ends[0])
	ends[0].episode({"outcome": 3})
	ends[0].free()
	var sent = ""
	while not '"episode"' in sent:
		await process_frame
		sent += link.get_utf8_string(link.get_available_bytes())
	link.put_data('{"type": "ack", "seq": 1}\n'.to_utf8_buffer())
	ends = await attached(server)
	link.poll()
	seen.left = [JSON.parse_string(sent.split("\n")[1]).outcome, link.get_status() == StreamPeerTCP.STATUS_CONNECTED]


func discarding():
	var mimic = added(MimicController.new())
	mimic.learning_budget = 0
	mimic.connection = MimicController.Connection.NEVER
	seen.discarding = []
	mimic.pair({"health": 90}, "Build", {"agent": "Bob"})
	for lesson in [["Heal", 10, false], ["Dance", 90, true]]:
		for turn in lesson[1]:
			mimic.pair({"health": turn * 7 % 30}, lesson[0], {"agent": "Ann"})
		await mimic.synchronize()
		seen.discarding.append(mimic.ask({"health": 15}).action)
		mimic.episode({"agent": "Ann", "discard": lesson[2]})
	await mimic.synchronize()
	seen.discarding.append_array([mimic.ask({"health": 15}).action, mimic.save_learned().count('"state"')])
	mimic.companion_file = "res://companion.json"
	seen.late_file = [mimic.ask({"health": 15}).action, mimic.save_learned().count('"shipped"')]
	await frames(2)
	mimic.pair({"health": 1}, "Heal")
	for agent in 300:
		mimic.ask({"health": 1}, {"agent": agent})
	seen.left_to_frames = mimic._companion.learn(0.0)
	var kept = mimic.ask({"health": 15})
	mimic.free()
	seen.freed = [kept._decision.companion.save_learned().count('"state"'), "health" in kept.explanation]


func overlays():
	root.size = Vector2i(960, 600)
	var mimic = shipped()
	var flat = added(Node2D.new())
	var solid = added(Node3D.new())
	flat.position = Vector2(200, 300)
	solid.position = Vector3(0, -2, -10)
	added(Camera3D.new())
	var panels = [flat, solid].map(func(body): return added(MimicOverlay.new(), body).get_child(0, true))
	mimic.approve(mimic.ask({"health": 90}, {"agent": solid}))
	mimic.reject(mimic.ask({"health": 10}, {"agent": "someone else"}), "[b]Run[/b]")
	mimic.ask({"health": 10}, {"agent": flat})
	await frames(4)
	seen.overlays = panels.map(func(panel): return panel.find_children("", "Label", true, false)[0].text)
	seen.feet = panels.map(func(panel): return [panel.get_rect().get_center().x, panel.get_rect().end.y])
	var key = InputEventKey.new()
	key.keycode = KEY_N
	key.pressed = true
	root.push_input(key)
	seen.after_key = [10, 90].map(func(health): return mimic.ask({"health": health}).action)
	solid.position.z = 10
	await frames(2)
	seen.behind_the_camera = panels[1].visible

# Plays a script of the protocol's messages to the runtime, and writes a line for each answer.
# Scores are in trillionths and times in microseconds, since Godot writes few decimals.
extends SceneTree


func _init():
	# A script error ends a function and not the process, so this one does nothing that could fail.
	play()
	quit()


func play():
	var companion = load("res://mimic_companion.gd").new()
	var decisions = []
	var script = FileAccess.open("res://script.jsonl", FileAccess.READ)
	var answers = FileAccess.open("res://answers.jsonl", FileAccess.WRITE)
	for line in script.get_buffer(script.get_length()).get_string_from_utf8().split("\n", false):
		var message = JSON.parse_string(line)
		var start = Time.get_ticks_usec()
		if message.type == "open":
			var problem = companion.open(message.path)
			decisions = []
			answers.store_line(JSON.stringify([problem, Time.get_ticks_usec() - start]))
		elif message.type == "seed":
			companion.draw_seed = message["seed"]
		elif message.type == "episode":
			companion.end_episode(message.get("agent"))
		elif message.type == "did":
			companion.did(decisions[int(message.decision) - 1], message.action)
		else:
			var more = {"agent": message.get("agent"), "t": message.get("t"), "allowed": message.get("allowed")}
			var decision = companion.decide(message.state, more)
			var micros = Time.get_ticks_usec() - start
			decisions.append(decision)
			var actions = []
			var scores = []
			for each in decision.ranked:
				actions.append(each.action)
				scores.append(int(each.score * 1000000000000))
			answers.store_line(JSON.stringify([decision.action, decision.context, actions, scores, exact(decision.value), micros]))
	answers.close()


func exact(value):
	var bits = StreamPeerBuffer.new()
	if value is float:
		bits.put_double(value)
		return {"bits": Marshalls.raw_to_base64(bits.data_array)}
	if value is Vector2:
		bits.put_float(value.x)
		bits.put_float(value.y)
		return {"vector": Marshalls.raw_to_base64(bits.data_array)}
	for key in value.keys() if value is Dictionary else range(value.size()) if value is Array else []:
		value[key] = exact(value[key])
	return value

# Plays a script of pairs, asks and verdicts to the runtime, and writes a line for each: its result and microseconds.
extends SceneTree

var companion = null
var decision = null
var saved = ""
var problems = []


func _init():
	# A script error ends a function and not the process, so this one does nothing that could fail.
	play()
	quit()


func play():
	var script = FileAccess.open("res://script.jsonl", FileAccess.READ)
	var answers = FileAccess.open("res://answers.jsonl", FileAccess.WRITE)
	for line in script.get_buffer(script.get_length()).get_string_from_utf8().split("\n", false):
		var message = JSON.parse_string(line)
		var before = waited(message)
		var start = Time.get_ticks_usec()
		var result = answer(message)
		var micros = Time.get_ticks_usec() - start
		answers.store_line(JSON.stringify([result, micros - (waited(message) - before)]))
	answers.close()


# The microseconds that this thread has waited for a core, on Linux.
func waited(message):
	if not message.has("timed"):
		return 0.0
	var file = FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return int(file.get_line().split(" ")[1]) / 1000.0


func answer(message):
	var more = {"agent": message.get("agent"), "t": message.get("t")}
	match message.type:
		"open":
			companion = load("res://mimic_companion.gd").new()
			companion.connect("problem", note)
			if message.path != null:
				companion.open(message.path)
		"pair":
			companion.pair(message.state, message.action, more)
		"ask":
			more["allowed"] = message.get("allowed")
			decision = companion.decide(message.state, more)
			return [decision.action, decision.value, decision.explanation if message.has("explain") else null]
		"approve":
			companion.approve(decision)
		"reject":
			companion.reject(decision, message.get("instead"))
		"episode":
			companion.end_episode(message.get("agent"), message.has("discard"))
		"learn":
			return companion.learn(message.milliseconds)
		"max_pairs":
			companion.max_pairs = int(message.pairs)
		"forget":
			companion.forget_learned()
		"save":
			saved = companion.save_learned()
			return saved
		"load":
			return companion.load_learned(message.get("text", saved))
		"problems":
			var said = problems
			problems = []
			return said
	return null


func note(problem):
	problems.append(problem)

# Runs the example as it is, and prints what the overlay shows after each answer. The file "press" is a press of N.
extends SceneTree


func _initialize():
	var meadow = load("res://example/meadow.tscn").instantiate()
	meadow.get_node("Mimic").answer_timeout = INF
	root.add_child(meadow)
	meadow.get_node("Mimic").answered.connect(_on_answered.bind(meadow.get_node("Companion/Overlay")))


func _on_answered(answer, overlay):
	await process_frame
	await process_frame
	if overlay._shown != answer:
		return
	var shown = overlay.find_children("", "Label", true, false).map(func(label): return label.text)
	print(JSON.stringify({"decision": answer._reply.decision if answer.is_live else null, "shown": shown}))
	if FileAccess.file_exists("res://press"):
		DirAccess.remove_absolute("res://press")
		var key = InputEventKey.new()
		key.keycode = KEY_N
		key.pressed = true
		root.push_input(key)

extends Node

func _ready() -> void:
	var mimic := MimicController.new()  # or add one to the scene
	mimic.port = 7457
	add_child(mimic)
	mimic.pair({"health": 20}, "Heal")  # what the player did
	mimic.pair({"health": 90}, "Build")
	await mimic.synchronize()
	print((await mimic.ask({"health": 25}).answered).action)

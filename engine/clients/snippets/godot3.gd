extends Node

func _ready():
	var mimic = preload("res://mimic_godot3.gd").new({"port": 7457})  # with no port, releases stay offline
	add_child(mimic)
	mimic.pair({"health": 20}, "Heal")  # what the player did
	mimic.pair({"health": 90}, "Build")
	yield(mimic.synchronize(), "answered")
	var answer = yield(mimic.ask({"health": 25}), "answered")
	print(answer.action if answer.action else answer.reason)

extends Node

func _ready():
	var mimic = preload("res://mimic.gd").new({"port": 7457})
	add_child(mimic)
	mimic.pair({"health": 20}, "Heal")  # what the player did
	mimic.pair({"health": 90}, "Build")
	await mimic.synchronize().answered
	var answer = await mimic.ask({"health": 25}).answered
	print(answer.action if answer.action else answer.reason)

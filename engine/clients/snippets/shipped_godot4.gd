extends Node

func _ready() -> void:
	var companion := preload("res://addons/mimic/mimic_companion.gd").new()
	var problem := companion.open("res://companion.json")
	if problem:
		push_error(problem)
	var decision := companion.decide({"health": 25})
	print(decision.action if decision.action else "Follow")

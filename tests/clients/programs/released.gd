# An autoload for a release build of the example: it prints what the bare client, the overlay and a companion's file do.
extends Node

const Client = preload("res://addons/mimic/mimic.gd")


func _ready():
	var untold = Client.new()
	var told = Client.new({"port": int(OS.get_environment("TOLD_PORT"))})
	add_child(untold)
	add_child(told)
	untold.pair({"health": 1}, "Heal")
	var seen = {"is_debug": OS.is_debug_build(), "reason": (await untold.ask({"health": 1}).answered).reason}
	seen.pending = untold.pending()
	seen.overlay = get_node("/root/Meadow/Companion/Overlay").visible
	var mimic = MimicController.new()
	mimic.companion_file = "res://companion.json"
	add_child(mimic)
	seen.shipped = mimic.ask({"health": 25}).action
	print(JSON.stringify(seen))

# Records a game's own objects with the client. Once there is a companion, it asks about the same ones instead.
extends SceneTree


class Bag:
	var arrows = PackedInt32Array([1, 2, 3, 4, 5])
	var tint = Color(0.1, 0.2, 0.3)


class Knight:
	extends CharacterBody2D

	var health
	var mana
	var aim
	var shapes
	var stance
	var target
	var squire = self
	var on_hit = queue_free
	var path
	var bag = Bag.new()
	var _secret = 5


func _init():
	play()
	quit()


func play():
	var companion = load("res://mimic_companion.gd").new()
	var is_taught = companion.open("res://companion.json") == ""
	var client = load("res://mimic.gd").new({"record_to": "res://pairs.jsonl"})
	for n in range(1, 61):
		var knight = Knight.new()
		knight.health = n * 0.1 + 0.2
		knight.mana = {"left": 1.0 / n, "tiny": pow(0.3, n), "huge": -pow(7.1, n), "none": NAN}
		knight.aim = Vector3(0.7, -1.0 / n, pow(0.3, n))
		knight.path = [Vector2(n * 1000.1, 0.01 * n), "home", n > 5]
		knight.position = Vector2(n * 0.7, -3)
		knight.velocity = Vector2(0.1, n)
		knight.shapes = {
			"place": Transform2D(n * 0.1, Vector2(n, 0.3)),
			"pose": Transform3D(Basis(Vector3.UP, n * 0.1), Vector3(0.1, n, 2)),
			"view": Rect2(0.1, n, 3, 4),
			"cells": Rect2i(n, 1, 2, 3),
			"box": AABB(Vector3(n, 0.1, 0), Vector3.ONE),
			"wall": Plane(Vector3.UP, n * 0.1),
			"lens": Projection.create_perspective(30 + n, 1.5, 0.1, 100),
		}
		knight.stance = &"high" if n % 2 else &"low"
		knight.target = ^"../Orc" if n % 3 else ^"../Imp"
		if is_taught:
			print(companion.decide(knight, {"allowed": PackedStringArray(["Low", "Known"])}).action)
		else:
			client.pair(knight, "Low")
		knight.free()
	client.close()
	client.free()
	if is_taught:
		print(" ".join(companion.features))

# Records a game's own objects with the client. Once there is a companion, it asks about the same ones instead.
extends SceneTree


class Bag:
	var arrows = PackedInt32Array([1, 2, 3, 4, 5])
	var tint = Color(0.1, 0.2, 0.3)


class Knight:
	var health
	var mana
	var velocity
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
		knight.velocity = Vector3(0.7, -1.0 / n, pow(0.3, n))
		knight.path = [Vector2(n * 1000.1, 0.01 * n), "home", n > 5]
		if is_taught:
			print(companion.decide(knight, {"allowed": PackedStringArray(["Low", "Known"])}).action)
		else:
			client.pair(knight, "Low")
	client.close()
	client.free()
	if is_taught:
		print(" ".join(companion.features))

# In Godot 3: the parts that the player's actions have had, and which are axes.
# Generated from mimic_action_shape.gd by tools/make_godot3.py.
extends Reference

const MAX_PARTS = 32
const MAX_CHOICES = 32
const MAX_WORDS = 128

# Each is a field of a companion file's layout.
var _fields = []
# For each field: the whole numbers that it has had, or null once it is an axis.
var _numbers = []
# For each field: its cell when it is not in use.
var _offs = []
var _places = {}
var _words = []
var _is_flat_list = false
var _has_grown = false


# Returns whether the action had anything new.
func grow(runtime, action):
	_has_grown = false
	var word = runtime._plain(action)
	if not word is String:
		_grow(runtime, action, [])
	elif not _words.has(word) and word != runtime.NO_KEY and _words.size() < MAX_WORDS:
		_words.append(word)
		_has_grown = true
	return _has_grown


func _grow(runtime, value, path):
	if typeof(value) == TYPE_NIL or path.size() > 8 or (path.size() > 0 and runtime._is_node(value)):
		return
	var plain = runtime._plain(value)
	var are_keys = typeof(value) >= TYPE_ARRAY and path.size() > 0
	for item in value if are_keys else []:
		are_keys = are_keys and runtime._plain(item) is String
	if plain != null or are_keys:
		_note(path, plain, are_keys)
	elif typeof(value) >= TYPE_ARRAY:
		_is_flat_list = _is_flat_list or path.empty()
		for place in value.size():
			_grow(runtime, value[place], path + [place])
	elif runtime._components(value) != null:
		var numbers = runtime._vector(value)
		for place in numbers.size():
			_note(path + [("rgba" if value is Color else "xyzw")[place]], numbers[place], false)
	else:
		var members = runtime._members(value)
		for key in members:
			_grow(runtime, members[key], path + [str(key)])


func _note(path, plain, are_keys):
	if not _places.has(str(path)):
		if _fields.size() == MAX_PARTS:
			return
		_places[str(path)] = _fields.size()
		_fields.append({"path": path})
		_numbers.append({})
		_offs.append("no key" if are_keys else "false" if plain is bool else "0" if plain is float else "")
		if are_keys:
			_fields.back()["is_list"] = true
		if are_keys or plain is String:
			_fields.back()["quoted"] = true
		_has_grown = true
	var place = _places[str(path)]
	if _numbers[place] == null or not plain is float or is_nan(plain):
		return
	_numbers[place][plain] = true
	if plain != floor(plain) or _numbers[place].size() > MAX_CHOICES:
		_numbers[place] = null
		_has_grown = true


# Gives a file's layout the parts that it lacks. Returns the names of new axes, which it has no output for.
func add_to(layout):
	var keys = []
	var shares_a_part = false
	for field in _fields:
		var key = ""
		for step in field.path:
			key += "." + str(step)
		keys.append(key)
		shares_a_part = shares_a_part or layout.places.has(key)
	var has_names = layout.fields.size() >= layout.width and not layout.places.has("")
	var goes_by_position = not shares_a_part and (_is_flat_list or layout.has("by_position"))
	var axes = []
	if not has_names or goes_by_position or layout.has("is_key_set") or layout.has("unpacks"):
		return axes
	for place in _fields.size():
		if keys[place] == "":
			continue
		if not layout.places.has(keys[place]):
			layout.places[keys[place]] = layout.fields.size()
			layout.fields.append(_fields[place].duplicate())
			layout.fields.back()["off"] = _offs[place]
		var field = layout.fields[layout.places[keys[place]]]
		if field.has("off") and _numbers[place] == null and not field.has("is_left_out"):
			field["is_left_out"] = true
			field["off"] = ""
			axes.append(keys[place].substr(1))
	return axes


# Takes out of a file's layout the parts that were added to it.
func take_from(layout):
	for key in layout.places.keys():
		if layout.fields[layout.places[key]].has("off"):
			layout.places.erase(key)
	while layout.fields.size() > 0 and layout.fields.back().has("off"):
		layout.fields.pop_back()


# An output of choices and buttons that knows one action.
func always(action):
	var output = _untaught([action])
	output.model.nodes = [{"ranking": [0], "scores": [1.0]}]
	return output


# A companion file of this shape that has learned nothing.
func file():
	var layout = {"fields": _fields.duplicate(true), "words": _words.duplicate(), "trims": true}
	layout["width"] = 1 if _fields.empty() else _fields.size()
	layout["axis_cells"] = []
	var outputs = [_untaught([])]
	for cell in _fields.size():
		if _numbers[cell] == null:
			layout.axis_cells.append(cell)
			outputs.append(_untaught(["under 0", "0", "over 0"]))
			outputs.back()["axis"] = {
				"cell": cell, "may_be_absent": true, "edges": [-0.000001, 0.000001], "typical": [0.0, 0.0, 0.0],
				"taught": [false, true, false], "scale": [2.0, 1000.0, -1.0, 1.0]
			}
	if outputs.size() == 1:
		layout["is_plain"] = true
	if _is_flat_list:
		layout["is_flat_list"] = true
	return {"features": [], "layout": layout, "outputs": outputs}


func _untaught(actions):
	return {
		"actions": actions, "columns": [], "rules": [], "verdicts": [], "labels": {}, "contexts": {},
		"follow_ups": {}, "pace": null, "draw": {"variety": [0.0], "seed": 0},
		"model": {"kind": "tree", "nodes": [{"ranking": [], "scores": []}]}
	}

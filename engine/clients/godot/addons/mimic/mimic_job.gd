# Work that Godot 4 can put down between any two small steps. It is part of learning in the game.
# A step is a method that takes the job, and returns about how many values it looked at.
extends RefCounted

# The part of its task that the running step is to do.
var start: int = 0
var end: int = 0
# These are set only while steps run, since both own the job.
var runtime: Variant = null
var learning: Variant = null

var _stack: Array = []
var _added: Array = []


# Tasks run in the order given, and before the rest of the task that gave them.
func then(worker: Object, method: String, count: int = 1, batch: int = 1) -> void:
	if count > 0:
		_added.append([worker, method, 0, count, batch])


func is_done() -> bool:
	return _stack.is_empty() and _added.is_empty()


func step() -> int:
	while not _added.is_empty():
		_stack.append(_added.pop_back())
	var task: Array = _stack.back()
	start = task[2]
	end = mini(start + task[4], task[3])
	task[2] = end
	if end == task[3]:
		_stack.pop_back()
	return 10 + task[0].call(task[1], self)

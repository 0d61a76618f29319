# Work that Godot 3 can put down between any two small steps. It is part of learning in the game.
# Generated from mimic_job.gd by tools/make_godot3.py.
# A step is a method that takes the job, and returns about how many values it looked at.
extends Reference

# The part of its task that the running step is to do.
var start = 0
var end = 0
# These are set only while steps run, since both own the job.
var runtime = null
var learning = null

var _stack = []
var _added = []


# Tasks run in the order given, and before the rest of the task that gave them.
func then(worker, method, count = 1, batch = 1):
	if count > 0:
		_added.append([worker, method, 0, count, batch])


func is_done():
	return _stack.empty() and _added.empty()


func step():
	while not _added.empty():
		_stack.append(_added.pop_back())
	var task = _stack.back()
	start = task[2]
	end = int(min(start + task[4], task[3]))
	task[2] = end
	if end == task[3]:
		_stack.pop_back()
	return 10 + task[0].call(task[1], self)

# Finds in Godot 3 where the player changed style, so that the pairs before that do not outvote the ones since.
# Generated from mimic_style_change.gd by tools/make_godot3.py.
# It compares two trees on the latest pairs. One has also learned from older pairs, and the other has not.
# Slips or a new place give the second no advantage, so it wins clearly only if the older pairs contradict
# the latest. This is the method of paired learners, with cross-validation.
extends Reference

const Fit = preload("mimic_fit_godot3.gd")
const GrownTree = preload("mimic_tree_godot3.gd")
const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const PairTable = preload("mimic_pair_table_godot3.gd")

# How many pairs it looks at, the fewest that it takes as the latest, and how many pass between looks.
const PAIRS = 800
const FEWEST = 100
const INTERVAL = 50
# The second tree must gain this share of the pairs. Its lead, in standard errors, must be clear,
# or else likely if it mends most of the first one's errors.
const LEAST_GAIN = 0.1
const CLEAR = 3.0
const LIKELY = 2.0
const MOST = 0.6
const FOLDS = 3
const RUN = 8

# The first pair of a new style, or null, once the job has run.
var first_pair = null

var _latest = []
var _table = null
var _most = 0.0
# For each pair: the loss of the tree of all the pairs, and that of the tree of the pairs from the first row on.
var _losses = []
var _own = []
var _first = 0
var _grown = null
var _tested = []


func find(job, latest):
	_latest = latest
	job.then(self, "_fill", job.runtime._outputs.size())


func _fill(job):
	if first_pair == null:
		_table = PairTable.new()
		_table.fill(job, _latest, job.start)
		job.then(self, "_begin")
	return 0


func _begin(job):
	if _table.count > FEWEST:
		_cross_validate(job, 0)
		_losses = _own
		job.then(self, "_try_latest", 3)
	return 0


# It tries the fewest, and then twice and four times as many.
func _try_latest(job):
	var size = FEWEST << job.start
	if size >= _table.count:
		return 0
	var missed = 0.0
	for row in range(_table.count - size, _table.count):
		missed += _losses[row]
	if missed >= LEAST_GAIN * size:
		_cross_validate(job, _table.count - size)
		job.then(self, "_compare")
	return size


func _compare(_job):
	var size = _table.count - _first
	var tally = Fit._Tally.new()
	for row in range(_first, _table.count):
		tally.add(_losses[row], _losses[row] - _own[row], _table.stretch[row])
	if tally.lead() <= (LIKELY if tally.mended() > MOST else CLEAR) or tally.gain() < LEAST_GAIN * size:
		return 8 * size
	# The new style starts where the second tree's gain since then is greatest.
	var gain = 0.0
	for row in range(_table.count - 1, _first - 1, -1):
		gain += _losses[row] - _own[row]
		if gain > _most:
			_most = gain
			first_pair = _table.examples[row]
	return 10 * size


# For each pair from the first on: the loss of a tree that learned from those in the other folds.
func _cross_validate(job, first):
	_first = first
	_own = Numbers.filled(_table.count, 1.0)
	job.then(self, "_grow", FOLDS)


# Folds are made of runs of whole stretches, since neighbouring frames are nearly the same.
func _grow(job):
	var learned = []
	_tested = []
	for row in range(_first, _table.count):
		# warning-ignore:integer_division
		var fold = _table.stretch[row] / RUN % FOLDS
		if fold == job.start:
			_tested.append(row)
		else:
			learned.append(row)
	if not learned.empty():
		_grown = GrownTree.new()
		_grown.grow(job, _table, learned, true)
		job.then(self, "_test", _tested.size(), 64)
	return 3 * (_table.count - _first)


func _test(job):
	for at in range(job.start, job.end):
		var row = _tested[at]
		_own[row] = _table.loss(_grown.branches[_grown.leaf_of_row(row)].answer, row)
	return 35 * (job.end - job.start)

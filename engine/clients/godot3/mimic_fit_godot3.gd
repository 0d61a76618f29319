# What Godot 3 learned from some of the player's pairs, and where that answers in place of the file's learner.
# Generated from mimic_fit.gd by tools/make_godot3.py.
extends Reference

const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const PairTable = preload("mimic_pair_table_godot3.gd")
const GrownTree = preload("mimic_tree_godot3.gd")
const Neighbours = preload("mimic_neighbours_godot3.gd")
const Sums = preload("mimic_sums_godot3.gd")

# Leads, in standard errors: a clear one, and one that will do if that over all the pairs is clear.
const CLEAR = 2.5
const LIKELY = 1.3
const FEWEST_IN_LESSON = 10
const FEWEST_STRETCHES = 6
const WELL_KNOWN_LEAF = 40
const RUNS = 16
const RUNS_IN_MARGIN = 4
const MARGIN = 1.5


# How much better what was learned did than the file's learner. The pairs of a stretch are one piece of evidence.
class _Tally:
	var _total = 0.0
	var _squares = 0.0
	var _open = 0.0
	var _missed = 0.0
	var _stretch = -1
	var _pairs = 0

	func add(shipped_loss, gained, stretch):
		if stretch != _stretch:
			_squares += _open * _open
			_open = 0.0
		_open += gained
		_stretch = stretch
		_total += gained
		_missed += shipped_loss
		_pairs += 1

	func gain():
		return _total

	# In standard errors.
	func lead():
		return 0.0 if _total == 0.0 else _total / sqrt(_squares + _open * _open + 0.000000000001)

	# The share of the pairs that the file's learner got wrong.
	func missed():
		return _missed / int(max(_pairs, 1))

	# The share of its errors that what was learned mends.
	func mended():
		return _total / (_missed + 0.000000000001)


# The values that some pairs have in one column.
class _Extent:
	var place = 0
	var drifts = false
	var low = INF
	var high = -INF
	var has_missing = false
	# For a category: how often each code was seen, and whether others are to be expected.
	var times = []
	var is_open = false

	func holds(cell):
		if cell is int:
			return is_open or times[cell + 1] > 0
		return has_missing if is_nan(cell) else low <= cell and cell <= high


var _output = {}
var _is_whole = false
var _has_shipped = false
var _beneath = null
var _by_leaf = {}
var _by_shipped = {}
var _by_change = {}
var _overall = _Tally.new()
# A lesson is a leaf in which the player steadily did something else, with the extents of its pairs.
var _lessons = {}
var _shown = []
# It differs if the player has another style throughout, and not only here and there.
# Where anything moves smoothly it then takes over, because two ways of steering do not mix.
var _differs = false
var _takes_over = false
var _columns = []
var _clocks = []
var _actions = []
var _rare = []
var _typical = []
var _grown = null
var _tree = {}
var _model = {}
var _pace = null

# What is needed only while it learns.
var _table = null
var _held_out = []
var _trial = []
var _trial_loss = 0.0
var _plain_loss = 0.0
var _half = []
var _sums = null
var _leaf = 0
var _losses = []
var _rows = []
var _carried = []
var _extents = []
var _voters = []
var _bayes_tables = []


func learn(job, latest, place, is_whole, beneath):
	_output = job.runtime._outputs[place]
	_is_whole = is_whole
	_has_shipped = job.learning.has_file()
	_beneath = beneath
	_table = PairTable.new()
	_table.fill(job, latest, place)
	job.then(self, "_begin")


# Null where the player's pairs give no reason to depart from what it would otherwise do.
func advise(runtime, state, shipped, answer):
	if _tree.empty() or (not _is_whole and _lessons.empty()):
		return null
	var cells = _cells(state)
	var leaf = _grown.leaf_of(cells)
	var is_lesson = _lessons.has(leaf) and _covers(_lessons[leaf], cells, state, runtime, answer[0])
	if not is_lesson and not _replaces(leaf, answer[0], cells, state, runtime):
		return null
	var advice = _advised(runtime, _model, cells, state, shipped)
	# Among thousands of pairs, neighbours and Bayes can miss a few dozen that the tree singles out.
	var own = _grown.branches[leaf].answer[0]
	if is_lesson and _rare.has(own) and advice.ranked[0] != own:
		return _advised(runtime, _tree, cells, state, shipped)
	return advice


# What the trees of this fit and of those beneath it make of a state.
func trees_answer(state, shipped):
	if _tree.empty():
		return shipped
	if _is_whole or not _lessons.empty():
		var cells = _cells(state)
		var leaf = _grown.leaf_of(cells)
		var is_lesson = _lessons.has(leaf) and _covers(_lessons[leaf], cells, state, null, null)
		if is_lesson or _replaces(leaf, shipped[0], cells, state, null):
			return _grown.branches[leaf].answer
	return shipped if _beneath == null else _beneath.trees_answer(state, shipped)


func _cells(state):
	var cells = []
	for column in _columns:
		cells.append(column.cell(state))
	return cells


# Whether it answers in place of the file's learner, other than by a lesson. Even once it has taken over,
# the file keeps a choice that it makes only where the player has never been, such as healing when hurt.
func _replaces(leaf, shipped, cells, state, runtime):
	if not (_is_whole and _has_shipped):
		return _is_whole
	if _takes_over and (_output.has("axis") or _by_shipped.has(_key("", shipped))):
		return true
	var unchanged = null if runtime == null else shipped
	return (_takes_over or _is_better(leaf, shipped)) and _covers(_shown, cells, state, runtime, unchanged)


func _is_better(leaf, shipped):
	var here = _by_leaf.get(_key(leaf, shipped))
	var anywhere = _by_shipped.get(_key("", shipped))
	# If the file's learner never said this in so many pairs, the player has not been in this situation.
	if anywhere == null or (here == null and _grown.branches[leaf].size >= WELL_KNOWN_LEAF):
		return false
	var needed = LIKELY if _overall.lead() > CLEAR else CLEAR
	if anywhere.missed() > 0.5 and (anywhere.lead() > needed or _differs):
		return here == null or here.missed() > 0.25
	if here != null and (here.lead() > needed or here.lead() < -LIKELY):
		return here.lead() > 0.0
	var change = _by_change.get(_key(shipped, _grown.branches[leaf].answer[0]))
	return change != null and change.lead() > needed


func _key(one, other):
	return str(one, "\n", other)


# A number that drifts soon goes past what was shown. That counts only if it changes the file's answer.
func _covers(extents, cells, state, runtime, shipped):
	var nearest = []
	for extent in extents:
		var cell = cells[extent.place]
		if extent.holds(cell):
			continue
		if not extent.drifts or is_nan(cell):
			return false
		if nearest.empty():
			nearest = state.duplicate()
		nearest[_columns[extent.place].feature] = extent.low if cell < extent.low else extent.high
	if nearest.empty() or shipped == null:
		return true
	var ranked = runtime._advice(runtime._next_mind(null, nearest, 0.0).state).ranked
	return not ranked.empty() and ranked[0] == shipped


func _advised(runtime, model, cells, state, shipped):
	var axis = _output.get("axis")
	var is_by_range = axis != null and model.kind != "bayes"
	var actions = _output.actions if is_by_range else _actions
	runtime._output = {"zeros": Numbers.filled(actions.size(), 0.0), "codes": range(actions.size()), "axis": axis}
	var evidence = runtime._weigh(model, cells)
	runtime._output = _output
	var amount = evidence.get("amount")
	var scores = {}
	if axis != null and not is_by_range:
		amount = _typical[evidence.order[0]]
		scores[actions[evidence.order[0]]] = 1.0
	else:
		for code in evidence.order:
			if axis == null or axis.taught[code] or scores.empty():
				scores[actions[code]] = evidence.scores[code]
	# For a verdict to fall back on: the file's other actions, or with no file, an axis at rest.
	for action in shipped.ranked if _has_shipped or axis == null else [_output.actions[1]]:
		scores[action] = scores.get(action, 0.0)
	return {
		"ranked": scores.keys(), "scores": scores, "amount": amount, "model": model, "evidence": evidence,
		"columns": _columns, "cells": cells, "state": state, "pace": _pace, "is_learned": true
	}


# Learning.


func _begin(job):
	if _table.count == 0:
		return 0
	if _is_whole:
		_cross_validate(job)
		job.then(self, "_find_sums")
	job.then(self, "_grow_tree")
	job.then(self, "_judge")
	job.then(self, "_build_models")
	return 0


# Each pair's answer from a tree of the other half.
func _cross_validate(job):
	_trial = Numbers.filled(_table.count, [null, null, null])
	var has_halves = not _table.halves[1].empty()
	_trial_loss = 0.0 if has_halves else _table.count * 1.0
	job.then(self, "_grow_half", 2 if has_halves else 0)


func _grow_half(job):
	_grown = GrownTree.new()
	_grown.grow(job, _table, _table.halves[job.start], true)
	_half = _table.halves[1 - job.start]
	job.then(self, "_answer_half", _half.size(), 64)
	return 0


func _answer_half(job):
	for at in range(job.start, job.end):
		var row = _half[at]
		_trial[row] = _grown.branches[_grown.leaf_of_row(row)].answer
		_trial_loss += _table.loss(_trial[row], row)
	return 35 * (job.end - job.start)


# Weighted sums are kept if they clearly mend the answers for the other half.
# With momentum they play better even where they match no better, so there they need only do little harm.
func _find_sums(job):
	_held_out = _trial
	_plain_loss = _trial_loss
	if _plain_loss >= (0.005 if _table.has_momentum else 0.02) * _table.count:
		_sums = Sums.new()
		_sums.find(job, _table)
		job.then(self, "_try_sums")
	return 200


func _try_sums(job):
	if not _sums.sums.empty():
		_table.columns += _sums.sums
		_table.strongest += _sums.sums
		_cross_validate(job)
		job.then(self, "_weigh_sums")
	return 200


func _weigh_sums(_job):
	if _trial_loss < (1.2 if _table.has_momentum else 0.85) * _plain_loss:
		_held_out = _trial
	else:
		_table.columns.resize(_table.columns.size() - _sums.sums.size())
		_table.strongest.resize(_table.strongest.size() - _sums.sums.size())
	return 0


func _grow_tree(job):
	_grown = GrownTree.new()
	_grown.grow(job, _table, range(_table.count), _is_whole)
	return 200


func _judge(job):
	_columns = _table.columns
	_actions = _table.actions
	_typical = _table.typical
	for code in 0 if _table.is_axis else _actions.size():
		if _table.totals[code] * 10 < _table.count:
			_rare.append(_actions[code])
	for column in _columns:
		if column.is_clock:
			_clocks.append(column.feature)
	# In a short window, anything can look like a clock.
	if _beneath != null:
		_clocks = _beneath._clocks
	if _is_whole and _has_shipped:
		job.then(self, "_compare", _table.count, 32)
		job.then(self, "_measure_all")
	if _has_shipped or not _is_whole:
		job.then(self, "_look_for_lesson", _grown.branches.size())
	return 10 * _columns.size()


func _compare(job):
	for row in range(job.start, job.end):
		var shipped = _table.shipped[row]
		var own = _held_out[row]
		var loss = _table.loss(shipped, row)
		var gain = 0.0 if own[0] == null else loss - _table.loss(own, row)
		var stretch = _table.stretch[row]
		_tally(_by_leaf, _key(_grown.leaf_of_row(row), shipped[0])).add(loss, gain, stretch)
		_tally(_by_shipped, _key("", shipped[0])).add(loss, gain, stretch)
		if gain != 0.0:
			_tally(_by_change, _key(shipped[0], own[0])).add(loss, gain, stretch)
		_overall.add(loss, gain, stretch)
	return 110 * (job.end - job.start)


func _tally(tallies, key):
	if not tallies.has(key):
		tallies[key] = _Tally.new()
	return tallies[key]


func _look_for_lesson(job):
	_leaf = job.start
	var branch = _grown.branches[_leaf]
	if branch.left >= 0 or branch.size < FEWEST_IN_LESSON:
		return 0
	# Many frames of one held key show little, unless it is one that the file never knew.
	if _table.are_frames and not (_has_shipped and not _output.actions.has(branch.answer[0])):
		var stretches = {}
		for row in branch.rows:
			stretches[_table.stretch[row]] = true
		if stretches.size() < FEWEST_STRETCHES:
			return branch.size
	_rows = branch.rows
	_losses = [0.0, 0.0]
	job.then(self, "_add_losses", _rows.size(), 200 if _beneath == null else 4)
	job.then(self, "_weigh_lesson")
	return branch.size


func _add_losses(job):
	for at in range(job.start, job.end):
		var row = _rows[at]
		var before = _table.shipped[row]
		if _beneath != null:
			before = _beneath.trees_answer(_table.states[row], before)
		_losses[0] += _table.loss(before, row)
		_losses[1] += _table.loss(_grown.branches[_leaf].answer, row)
	return (job.end - job.start) * (12 if _beneath == null else 80 + 12 * _columns.size())


func _weigh_lesson(job):
	if _losses[0] - _losses[1] >= 0.6 * _rows.size() and _losses[1] <= 0.25 * _losses[0]:
		_extents = []
		_lessons[_leaf] = _extents
		job.then(self, "_begin_measuring")
	return 0


func _measure_all(job):
	var is_mostly_wrong = _overall.missed() > 0.5 or (_table.is_axis and _overall.mended() > 0.6)
	_differs = _overall.lead() > CLEAR and is_mostly_wrong
	for column in _columns if _differs else []:
		_takes_over = _takes_over or (column.is_slow and column.has_fractions and not column.is_clock)
	_rows = range(_table.count)
	_extents = _shown
	_leaf = -1
	job.then(self, "_begin_measuring")
	return 200


func _begin_measuring(job):
	_carried = []
	for row in _rows:
		if _table.examples[row].is_carried:
			_carried.append(row)
	job.then(self, "_measure", _columns.size())
	return 2 * _rows.size()


# A feature that an earlier file did not record is unknown in its pairs, and so sets them no bounds.
func _is_unknown(column):
	for row in _carried:
		if column.value(_table.states[row]) != null:
			return false
	return not _carried.empty()


func _measure(job):
	var column = _columns[job.start]
	if column.is_derived:
		return 0
	if _is_unknown(column):
		return 4 * _carried.size()
	var extent = _number_extent(column.cells) if column.is_number else _category_extent(column)
	extent.place = job.start
	extent.drifts = _clocks.has(column.feature) or (_leaf < 0 and column.is_slow and _differs)
	extent.drifts = extent.drifts and column.is_number
	_extents.append(extent)
	return 150 + 2 * _rows.size()


func _category_extent(column):
	var extent = _Extent.new()
	var times = Numbers.filled(column.width(), 0)
	var cells = column.cells
	for row in _rows:
		times[cells[row] + 1] += 1
	extent.times = times
	# Where many values were seen just once, more are to come.
	extent.is_open = times.count(1) > 0.02 * _rows.size()
	return extent


# The margin is wide where the values thin out, and narrow where they end sharply.
# Neighbouring frames are nearly the same, so each run of pairs gives one least and one greatest.
func _number_extent(cells):
	var extent = _Extent.new()
	var least = []
	var greatest = []
	for run in RUNS:
		var lowest = INF
		var highest = -INF
		for at in range(Numbers.share(_rows.size(), run, RUNS), Numbers.share(_rows.size(), run + 1, RUNS)):
			var cell = cells[_rows[at]]
			if cell < lowest:
				lowest = cell
			if cell > highest:
				highest = cell
			elif cell != cell:
				extent.has_missing = true
		if lowest <= highest:
			least.append(lowest)
			greatest.append(-highest)
	if not least.empty():
		extent.low = _widened(least)
		extent.high = -_widened(greatest)
	return extent


func _widened(least):
	least.sort()
	return least[0] - MARGIN * ((least[RUNS_IN_MARGIN] if least.size() > RUNS_IN_MARGIN else least.back()) - least[0])


func _build_models(job):
	if _output.pace != null:
		_pace = _output.pace.duplicate()
		_pace.acting = 1.0 * (_table.count - _table.played.count(_pace.idle)) / _table.count
		# Where the first player never waited says nothing of this one.
		_pace.spurs = []
	_grown.describe(job)
	for shipped in _output.model.get("voters", [_output.model]) if _is_whole else []:
		if shipped.kind == "tree":
			_voters.append({"kind": "tree", "nodes": _grown.nodes})
		elif shipped.kind == "bayes":
			_voters.append({"kind": "bayes", "most": _actions.size(), "prior": [], "tables": []})
			for total in _table.totals:
				_voters.back().prior.append(log(total * 1.0 / _table.count))
			_bayes_tables = _voters.back().tables
			job.then(self, "_add_bayes_table", _columns.size())
		elif shipped.kind == "neighbours" and not _table.strongest.empty():
			var neighbours = Neighbours.new()
			neighbours.build(job, _table, shipped)
			_voters.append(neighbours.model)
	job.then(self, "_finish")
	return _table.count


# The first slot of the counts is for missing values. An unseen category adds no term.
func _add_bayes_table(job):
	var column = _columns[job.start]
	var width = _actions.size()
	var slots = column.coarse_cuts.size() + 1 if column.is_number else column.codes.size()
	var terms = Numbers.filled(column.counts.size() - width, 0.0)
	for action in width:
		var known = _table.totals[action] - column.counts[action]
		for slot in slots:
			terms[slot * width + action] = log((column.counts[(slot + 1) * width + action] + 1.0) / (known + slots))
	_bayes_tables.append({"column": job.start, "cuts": column.coarse_cuts, "terms": terms})
	return 4 * terms.size()


func _finish(_job):
	_tree = {"kind": "tree", "nodes": _grown.nodes}
	_model = _tree if _voters.empty() else _voters[0]
	if _voters.size() > 1 and not _table.is_axis:
		_model = {"kind": "vote", "voters": _voters}
	for column in _columns:
		column.cells = []
		column.bins = []
	var work = 2 * _table.count
	_table = null
	_sums = null
	_held_out = []
	_trial = []
	return work

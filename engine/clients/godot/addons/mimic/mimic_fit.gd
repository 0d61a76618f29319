# What Godot 4 learned from some of the player's pairs, and where that answers in place of the file's learner.
extends RefCounted

const Job := preload("mimic_job.gd")
const Numbers := preload("mimic_numbers.gd")
const PairTable := preload("mimic_pair_table.gd")
const GrownTree := preload("mimic_tree.gd")
const Neighbours := preload("mimic_neighbours.gd")
const Sums := preload("mimic_sums.gd")

# Leads, in standard errors: a clear one, and one that will do if that over all the pairs is clear.
const CLEAR: float = 2.5
const LIKELY: float = 1.3
const FEWEST_IN_LESSON: int = 10
const FEWEST_STRETCHES: int = 6
const WELL_KNOWN_LEAF: int = 40
const RUNS: int = 16
const RUNS_IN_MARGIN: int = 4
const MARGIN: float = 1.5


# How much better what was learned did than the file's learner. The pairs of a stretch are one piece of evidence.
class _Tally:
	var _total: float = 0.0
	var _squares: float = 0.0
	var _open: float = 0.0
	var _missed: float = 0.0
	var _stretch: int = -1
	var _pairs: int = 0

	func add(shipped_loss: float, gained: float, stretch: int) -> void:
		if stretch != _stretch:
			_squares += _open * _open
			_open = 0.0
		_open += gained
		_stretch = stretch
		_total += gained
		_missed += shipped_loss
		_pairs += 1

	func gain() -> float:
		return _total

	# In standard errors.
	func lead() -> float:
		return 0.0 if _total == 0.0 else _total / sqrt(_squares + _open * _open + 0.000000000001)

	# The share of the pairs that the file's learner got wrong.
	func missed() -> float:
		return _missed / maxi(_pairs, 1)

	# The share of its errors that what was learned mends.
	func mended() -> float:
		return _total / (_missed + 0.000000000001)


# The values that some pairs have in one column.
class _Extent:
	var place: int = 0
	var drifts: bool = false
	var low: float = INF
	var high: float = -INF
	var has_missing: bool = false
	# For a category: how often each code was seen, and whether others are to be expected.
	var times: Array = []
	var is_open: bool = false

	func holds(cell: Variant) -> bool:
		if cell is int:
			return is_open or times[cell + 1] > 0
		return has_missing if is_nan(cell) else low <= cell and cell <= high


var _output: Dictionary = {}
var _is_whole: bool = false
var _has_shipped: bool = false
var _beneath: Variant = null
var _by_leaf: Dictionary = {}
var _by_shipped: Dictionary = {}
var _by_change: Dictionary = {}
var _overall: _Tally = _Tally.new()
# A lesson is a leaf in which the player steadily did something else, with the extents of its pairs.
var _lessons: Dictionary = {}
var _shown: Array = []
# It differs if the player has another style throughout, and not only here and there.
# Where anything moves smoothly it then takes over, because two ways of steering do not mix.
var _differs: bool = false
var _takes_over: bool = false
var _columns: Array = []
var _clocks: Array = []
var _actions: Array = []
var _rare: Array = []
var _typical: Array = []
var _grown: GrownTree = null
var _tree: Dictionary = {}
var _model: Dictionary = {}
var _pace: Variant = null

# What is needed only while it learns.
var _table: PairTable = null
var _held_out: Array = []
var _trial: Array = []
var _trial_loss: float = 0.0
var _plain_loss: float = 0.0
var _half: Array = []
var _sums: Sums = null
var _leaf: int = 0
var _losses: Array = []
var _rows: Array = []
var _carried: Array = []
var _extents: Array = []
var _voters: Array = []
var _bayes_tables: Array = []


func learn(job: Job, latest: Array, place: int, is_whole: bool, beneath: Variant) -> void:
	_output = job.runtime._outputs[place]
	_is_whole = is_whole
	_has_shipped = job.learning.has_file()
	_beneath = beneath
	_table = PairTable.new()
	_table.fill(job, latest, place)
	job.then(self, "_begin")


# Null where the player's pairs give no reason to depart from what it would otherwise do.
func advise(runtime: Variant, state: Array, shipped: Dictionary, answer: Array) -> Variant:
	if _tree.is_empty() or (not _is_whole and _lessons.is_empty()):
		return null
	var cells: Array = _cells(state)
	var leaf: int = _grown.leaf_of(cells)
	var is_lesson: bool = _lessons.has(leaf) and _covers(_lessons[leaf], cells, state, runtime, answer[0])
	if not is_lesson and not _replaces(leaf, answer[0], cells, state, runtime):
		return null
	var advice: Dictionary = _advised(runtime, _model, cells, state, shipped)
	# Among thousands of pairs, neighbours and Bayes can miss a few dozen that the tree singles out.
	var own: String = _grown.branches[leaf].answer[0]
	if is_lesson and _rare.has(own) and advice.ranked[0] != own:
		return _advised(runtime, _tree, cells, state, shipped)
	return advice


# What the trees of this fit and of those beneath it make of a state.
func trees_answer(state: Array, shipped: Array) -> Array:
	if _tree.is_empty():
		return shipped
	if _is_whole or not _lessons.is_empty():
		var cells: Array = _cells(state)
		var leaf: int = _grown.leaf_of(cells)
		var is_lesson: bool = _lessons.has(leaf) and _covers(_lessons[leaf], cells, state, null, null)
		if is_lesson or _replaces(leaf, shipped[0], cells, state, null):
			return _grown.branches[leaf].answer
	return shipped if _beneath == null else _beneath.trees_answer(state, shipped)


func _cells(state: Array) -> Array:
	var cells: Array = []
	for column: Variant in _columns:
		cells.append(column.cell(state))
	return cells


# Whether it answers in place of the file's learner, other than by a lesson. Even once it has taken over,
# the file keeps a choice that it makes only where the player has never been, such as healing when hurt.
func _replaces(leaf: int, shipped: Variant, cells: Array, state: Array, runtime: Variant) -> bool:
	if not (_is_whole and _has_shipped):
		return _is_whole
	if _takes_over and (_output.has("axis") or _by_shipped.has(_key("", shipped))):
		return true
	var unchanged: Variant = null if runtime == null else shipped
	return (_takes_over or _is_better(leaf, shipped)) and _covers(_shown, cells, state, runtime, unchanged)


func _is_better(leaf: int, shipped: Variant) -> bool:
	var here: _Tally = _by_leaf.get(_key(leaf, shipped))
	var anywhere: _Tally = _by_shipped.get(_key("", shipped))
	# If the file's learner never said this in so many pairs, the player has not been in this situation.
	if anywhere == null or (here == null and _grown.branches[leaf].size >= WELL_KNOWN_LEAF):
		return false
	var needed: float = LIKELY if _overall.lead() > CLEAR else CLEAR
	if anywhere.missed() > 0.5 and (anywhere.lead() > needed or _differs):
		return here == null or here.missed() > 0.25
	if here != null and (here.lead() > needed or here.lead() < -LIKELY):
		return here.lead() > 0.0
	var change: _Tally = _by_change.get(_key(shipped, _grown.branches[leaf].answer[0]))
	return change != null and change.lead() > needed


func _key(one: Variant, other: Variant) -> String:
	return str(one, "\n", other)


# A number that drifts soon goes past what was shown. That counts only if it changes the file's answer.
func _covers(extents: Array, cells: Array, state: Array, runtime: Variant, shipped: Variant) -> bool:
	var nearest: Array = []
	for extent: _Extent in extents:
		var cell: Variant = cells[extent.place]
		if extent.holds(cell):
			continue
		if not extent.drifts or is_nan(cell):
			return false
		if nearest.is_empty():
			nearest = state.duplicate()
		nearest[_columns[extent.place].feature] = extent.low if cell < extent.low else extent.high
	if nearest.is_empty() or shipped == null:
		return true
	var ranked: Array = runtime._advice(runtime._next_mind(null, nearest, 0.0).state).ranked
	return not ranked.is_empty() and ranked[0] == shipped


func _advised(runtime: Variant, model: Dictionary, cells: Array, state: Array, shipped: Dictionary) -> Dictionary:
	var axis: Variant = _output.get("axis")
	var is_by_range: bool = axis != null and model.kind != "bayes"
	var actions: Array = _output.actions if is_by_range else _actions
	runtime._output = {"zeros": Numbers.filled(actions.size(), 0.0), "codes": range(actions.size()), "axis": axis}
	var evidence: Dictionary = runtime._weigh(model, cells)
	runtime._output = _output
	var amount: Variant = evidence.get("amount")
	var scores: Dictionary = {}
	if axis != null and not is_by_range:
		amount = _typical[evidence.order[0]]
		scores[actions[evidence.order[0]]] = 1.0
	else:
		for code: int in evidence.order:
			if axis == null or axis.taught[code] or scores.is_empty():
				scores[actions[code]] = evidence.scores[code]
	# For a verdict to fall back on: the file's other actions, or with no file, an axis at rest.
	for action: String in shipped.ranked if _has_shipped or axis == null else [_output.actions[1]]:
		scores[action] = scores.get(action, 0.0)
	return {
		"ranked": scores.keys(), "scores": scores, "amount": amount, "model": model, "evidence": evidence,
		"columns": _columns, "cells": cells, "state": state, "pace": _pace, "is_learned": true
	}


# Learning.


func _begin(job: Job) -> int:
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
func _cross_validate(job: Job) -> void:
	_trial = Numbers.filled(_table.count, [null, null, null])
	var has_halves: bool = not _table.halves[1].is_empty()
	_trial_loss = 0.0 if has_halves else _table.count * 1.0
	job.then(self, "_grow_half", 2 if has_halves else 0)


func _grow_half(job: Job) -> int:
	_grown = GrownTree.new()
	_grown.grow(job, _table, _table.halves[job.start], true)
	_half = _table.halves[1 - job.start]
	job.then(self, "_answer_half", _half.size(), 64)
	return 0


func _answer_half(job: Job) -> int:
	for at: int in range(job.start, job.end):
		var row: int = _half[at]
		_trial[row] = _grown.branches[_grown.leaf_of_row(row)].answer
		_trial_loss += _table.loss(_trial[row], row)
	return 35 * (job.end - job.start)


# Weighted sums are kept if they clearly mend the answers for the other half.
# With momentum they play better even where they match no better, so there they need only do little harm.
func _find_sums(job: Job) -> int:
	_held_out = _trial
	_plain_loss = _trial_loss
	if _plain_loss >= (0.005 if _table.has_momentum else 0.02) * _table.count:
		_sums = Sums.new()
		_sums.find(job, _table)
		job.then(self, "_try_sums")
	return 200


func _try_sums(job: Job) -> int:
	if not _sums.sums.is_empty():
		_table.columns += _sums.sums
		_table.strongest += _sums.sums
		_cross_validate(job)
		job.then(self, "_weigh_sums")
	return 200


func _weigh_sums(_job: Job) -> int:
	if _trial_loss < (1.2 if _table.has_momentum else 0.85) * _plain_loss:
		_held_out = _trial
	else:
		_table.columns.resize(_table.columns.size() - _sums.sums.size())
		_table.strongest.resize(_table.strongest.size() - _sums.sums.size())
	return 0


func _grow_tree(job: Job) -> int:
	_grown = GrownTree.new()
	_grown.grow(job, _table, range(_table.count), _is_whole)
	return 200


func _judge(job: Job) -> int:
	_columns = _table.columns
	_actions = _table.actions
	_typical = _table.typical
	for code: int in 0 if _table.is_axis else _actions.size():
		if _table.totals[code] * 10 < _table.count:
			_rare.append(_actions[code])
	for column: Variant in _columns:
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


func _compare(job: Job) -> int:
	for row: int in range(job.start, job.end):
		var shipped: Array = _table.shipped[row]
		var own: Array = _held_out[row]
		var loss: float = _table.loss(shipped, row)
		var gain: float = 0.0 if own[0] == null else loss - _table.loss(own, row)
		var stretch: int = _table.stretch[row]
		_tally(_by_leaf, _key(_grown.leaf_of_row(row), shipped[0])).add(loss, gain, stretch)
		_tally(_by_shipped, _key("", shipped[0])).add(loss, gain, stretch)
		if gain != 0.0:
			_tally(_by_change, _key(shipped[0], own[0])).add(loss, gain, stretch)
		_overall.add(loss, gain, stretch)
	return 110 * (job.end - job.start)


func _tally(tallies: Dictionary, key: String) -> _Tally:
	if not tallies.has(key):
		tallies[key] = _Tally.new()
	return tallies[key]


func _look_for_lesson(job: Job) -> int:
	_leaf = job.start
	var branch: Variant = _grown.branches[_leaf]
	if branch.left >= 0 or branch.size < FEWEST_IN_LESSON:
		return 0
	# Many frames of one held key show little, unless it is one that the file never knew.
	if _table.are_frames and not (_has_shipped and not _output.actions.has(branch.answer[0])):
		var stretches: Dictionary = {}
		for row: int in branch.rows:
			stretches[_table.stretch[row]] = true
		if stretches.size() < FEWEST_STRETCHES:
			return branch.size
	_rows = branch.rows
	_losses = [0.0, 0.0]
	job.then(self, "_add_losses", _rows.size(), 200 if _beneath == null else 4)
	job.then(self, "_weigh_lesson")
	return branch.size


func _add_losses(job: Job) -> int:
	for at: int in range(job.start, job.end):
		var row: int = _rows[at]
		var before: Array = _table.shipped[row]
		if _beneath != null:
			before = _beneath.trees_answer(_table.states[row], before)
		_losses[0] += _table.loss(before, row)
		_losses[1] += _table.loss(_grown.branches[_leaf].answer, row)
	return (job.end - job.start) * (12 if _beneath == null else 80 + 12 * _columns.size())


func _weigh_lesson(job: Job) -> int:
	if _losses[0] - _losses[1] >= 0.6 * _rows.size() and _losses[1] <= 0.25 * _losses[0]:
		_extents = []
		_lessons[_leaf] = _extents
		job.then(self, "_begin_measuring")
	return 0


func _measure_all(job: Job) -> int:
	var is_mostly_wrong: bool = _overall.missed() > 0.5 or (_table.is_axis and _overall.mended() > 0.6)
	_differs = _overall.lead() > CLEAR and is_mostly_wrong
	for column: Variant in _columns if _differs else []:
		_takes_over = _takes_over or (column.is_slow and column.has_fractions and not column.is_clock)
	_rows = range(_table.count)
	_extents = _shown
	_leaf = -1
	job.then(self, "_begin_measuring")
	return 200


func _begin_measuring(job: Job) -> int:
	_carried = []
	for row: int in _rows:
		if _table.examples[row].is_carried:
			_carried.append(row)
	job.then(self, "_measure", _columns.size())
	return 2 * _rows.size()


# A feature that an earlier file did not record is unknown in its pairs, and so sets them no bounds.
func _is_unknown(column: Variant) -> bool:
	for row: int in _carried:
		if column.value(_table.states[row]) != null:
			return false
	return not _carried.is_empty()


func _measure(job: Job) -> int:
	var column: Variant = _columns[job.start]
	if column.is_derived:
		return 0
	if _is_unknown(column):
		return 4 * _carried.size()
	var extent: _Extent = _number_extent(column.cells) if column.is_number else _category_extent(column)
	extent.place = job.start
	extent.drifts = _clocks.has(column.feature) or (_leaf < 0 and column.is_slow and _differs)
	extent.drifts = extent.drifts and column.is_number
	_extents.append(extent)
	return 150 + 2 * _rows.size()


func _category_extent(column: Variant) -> _Extent:
	var extent: _Extent = _Extent.new()
	var times: Array = Numbers.filled(column.width(), 0)
	var cells: Array = column.cells
	for row: int in _rows:
		times[cells[row] + 1] += 1
	extent.times = times
	# Where many values were seen just once, more are to come.
	extent.is_open = times.count(1) > 0.02 * _rows.size()
	return extent


# The margin is wide where the values thin out, and narrow where they end sharply.
# Neighbouring frames are nearly the same, so each run of pairs gives one least and one greatest.
func _number_extent(cells: Array) -> _Extent:
	var extent: _Extent = _Extent.new()
	var least: Array = []
	var greatest: Array = []
	for run: int in RUNS:
		var lowest: float = INF
		var highest: float = -INF
		for at: int in range(Numbers.share(_rows.size(), run, RUNS), Numbers.share(_rows.size(), run + 1, RUNS)):
			var cell: float = cells[_rows[at]]
			if cell < lowest:
				lowest = cell
			if cell > highest:
				highest = cell
			elif cell != cell:
				extent.has_missing = true
		if lowest <= highest:
			least.append(lowest)
			greatest.append(-highest)
	if not least.is_empty():
		extent.low = _widened(least)
		extent.high = -_widened(greatest)
	return extent


func _widened(least: Array) -> float:
	least.sort()
	return least[0] - MARGIN * ((least[RUNS_IN_MARGIN] if least.size() > RUNS_IN_MARGIN else least.back()) - least[0])


func _build_models(job: Job) -> int:
	if _output.pace != null:
		_pace = _output.pace.duplicate()
		_pace.acting = 1.0 * (_table.count - _table.played.count(_pace.idle)) / _table.count
		# Where the first player never waited says nothing of this one.
		_pace.spurs = []
	_grown.describe(job)
	for shipped: Dictionary in _output.model.get("voters", [_output.model]) if _is_whole else []:
		if shipped.kind == "tree":
			_voters.append({"kind": "tree", "nodes": _grown.nodes})
		elif shipped.kind == "bayes":
			_voters.append({"kind": "bayes", "most": _actions.size(), "prior": [], "tables": []})
			for total: int in _table.totals:
				_voters.back().prior.append(log(total * 1.0 / _table.count))
			_bayes_tables = _voters.back().tables
			job.then(self, "_add_bayes_table", _columns.size())
		elif shipped.kind == "neighbours" and not _table.strongest.is_empty():
			var neighbours: Neighbours = Neighbours.new()
			neighbours.build(job, _table, shipped)
			_voters.append(neighbours.model)
	job.then(self, "_finish")
	return _table.count


# The first slot of the counts is for missing values. An unseen category adds no term.
func _add_bayes_table(job: Job) -> int:
	var column: Variant = _columns[job.start]
	var width: int = _actions.size()
	var slots: int = column.coarse_cuts.size() + 1 if column.is_number else column.codes.size()
	var terms: Array = Numbers.filled(column.counts.size() - width, 0.0)
	for action: int in width:
		var known: int = _table.totals[action] - column.counts[action]
		for slot: int in slots:
			terms[slot * width + action] = log((column.counts[(slot + 1) * width + action] + 1.0) / (known + slots))
	_bayes_tables.append({"column": job.start, "cuts": column.coarse_cuts, "terms": terms})
	return 4 * terms.size()


func _finish(_job: Job) -> int:
	_tree = {"kind": "tree", "nodes": _grown.nodes}
	_model = _tree if _voters.is_empty() else _voters[0]
	if _voters.size() > 1 and not _table.is_axis:
		_model = {"kind": "vote", "voters": _voters}
	for column: Variant in _columns:
		column.cells = []
		column.bins = []
	var work: int = 2 * _table.count
	_table = null
	_sums = null
	_held_out = []
	_trial = []
	return work

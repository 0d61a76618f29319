# The player's pairs as one output's learners take them in Godot 4: in columns, with numbers in bins.
# An answer is [action, the action that keeping pace would take if that is waiting, an axis's number].
extends RefCounted

const Job := preload("mimic_job.gd")
const Numbers := preload("mimic_numbers.gd")

const MAX_ACTIONS: int = 128
const MAX_VALUES: int = 64
const MAX_STRONGEST: int = 32
const FINE_BINS: int = 32
const COARSE_BINS: int = 10
const AXIS_BINS: int = 7
# What is lost by being right only about what the player does when not waiting.
const NEXT_LOSS: float = 0.7
const ROWS_IN_A_STEP: int = 500


# A feature, or a weighted sum of some that was found in the game.
class _Column:
	var title: String = ""
	var feature: int = -1
	var terms: Array = []
	var weights: Array = []
	var is_number: bool = false
	var is_derived: bool = false
	var is_clock: bool = false
	var is_slow: bool = false
	var has_fractions: bool = false
	var codes: Dictionary = {}
	var gain: float = 0.0
	var mean: float = 0.0
	var spread: float = 0.0
	# A bin or a slot is 0 for a missing value. Counts go by coarse slot, and then by action.
	var cells: Array = []
	var cuts: Array = []
	var coarse_cuts: Array = []
	var bins: Array = []
	var counts: Array = []

	func width() -> int:
		return (cuts.size() if is_number else codes.size()) + 2

	func value(state: Array) -> Variant:
		if feature >= 0:
			return state[feature] if feature < state.size() else null
		var total: float = 0.0
		for term: int in terms.size():
			total += weights[term] * terms[term].cell(state)
		if is_nan(total):
			return null
		return total

	# A huge number is held down, so that squares can be added up.
	func cell(state: Array) -> Variant:
		var own: Variant = value(state)
		if not is_number:
			return -1 if own == null else codes.get(Numbers.as_category(own) if own is float else own, codes.size())
		if own is float:
			return 1e30 if own > 1e30 else -1e30 if own < -1e30 else own
		if own is bool:
			return 1.0 if own else 0.0
		return own.to_float() if own != null and own.is_valid_float() else NAN


var output: Dictionary = {}
var count: int = 0
var examples: Array = []
var states: Array = []
var played: Array = []
var shipped: Array = []
var columns: Array = []
var strongest: Array = []
# For an axis, the actions are bins of its numbers, each with its median.
var is_axis: bool = false
var actions: Array = []
var action: Array = []
var totals: Array = []
var amounts: Array = []
var typical: Array = []
var stretch: Array = []
var halves: Array = [[], []]
# Whether most numbers change little from pair to pair, and whether they also do so smoothly.
var are_frames: bool = false
var has_momentum: bool = false
var n_log_n: Array = [0.0]

var _place: int = 0
var _latest: Array = []
var _codes: Dictionary = {}
var _span: float = 0.0
var _amount_cuts: Array = []
var _last_of_agent: Dictionary = {}
var _half: Array = []
var _side: int = 0
var _turned: int = 0
var _features: Array = []
# The column that is being measured, and what has been counted of it so far.
var _column: _Column = null
var _numbers: int = 0
var _others: int = 0


func fill(job: Job, latest: Array, place: int) -> void:
	_latest = latest
	_place = place
	output = job.runtime._outputs[place]
	is_axis = output.has("axis")
	job.then(self, "_number_actions", latest.size(), 64)
	job.then(self, "_add_pairs", latest.size(), 16)
	job.then(self, "_finish")


# How many actions its tree and its neighbours rank.
func ranks() -> int:
	return output.actions.size() if is_axis else actions.size()


func range_of(amount: float) -> int:
	return output.axis.edges.bsearch(amount, false)


# From 0 for the player's own action, to 1.
func loss(answer: Array, row: int) -> float:
	if answer[0] == null:
		return 1.0
	if is_axis:
		var error: float = absf(answer[2] - amounts[row]) * 4.0 / _span
		return error if error < 1.0 else 1.0
	return 0.0 if answer[0] == played[row] else NEXT_LOSS if answer[1] == played[row] else 1.0


# From the latest pair back, so that it is the oldest actions which find no room.
func _number_actions(job: Job) -> int:
	for back: int in range(job.start, job.end):
		var own: Variant = job.learning.played(_latest[-1 - back])[_place][0]
		if is_axis or _codes.has(own):
			continue
		if _codes.size() < MAX_ACTIONS:
			_codes[own] = actions.size()
			actions.append(own)
		else:
			job.learning.has_too_many_actions = true
	return 8 * (job.end - job.start)


# History is worked out from these pairs alone, so that a save gives the same fit.
func _add_pairs(job: Job) -> int:
	var derived: int = job.runtime._derived.size()
	for at: int in range(job.start, job.end):
		var example: Variant = _latest[at]
		var state: Array = example.state
		if derived > 0:
			var last: Variant = null if example.starts_episode else _last_of_agent.get(example.agent)
			_last_of_agent[example.agent] = job.learning.recall(example, _place, last)
			state = _last_of_agent[example.agent].state
		var own: Array = job.learning.played(example)[_place]
		if own[0] == null or not (is_axis or _codes.has(own[0])):
			continue
		examples.append(example)
		states.append(state)
		played.append(own[0])
		amounts.append(own[2])
		shipped.append(job.learning.shipped_answer(example, _place))
	return (job.end - job.start) * (20 if derived == 0 else 80 + 30 * derived)


func _finish(job: Job) -> int:
	count = states.size()
	_last_of_agent = {}
	if count == 0:
		return 0
	if is_axis:
		_bin_amounts()
	totals = Numbers.filled(actions.size(), 0)
	job.then(self, "_find_stretches", count, 128)
	var places: Dictionary = {}
	for place: int in job.runtime._file.features.size():
		if job.runtime._file.features[place].has("is_input"):
			places[job.runtime._file.features[place].name] = place
	var titles: Array = places.keys()
	titles.sort()
	for title: String in titles:
		_features.append(places[title])
	job.then(self, "_begin_column", _features.size())
	job.then(self, "_choose_strongest")
	return 3000 if is_axis else 100


func _bin_amounts() -> void:
	var sorted: Array = Numbers.sample(amounts)
	_amount_cuts = Numbers.cuts_of(sorted, AXIS_BINS)
	_span = sorted.back() - sorted[0]
	for least: float in [output.axis.scale[0], 0.000000001]:
		_span = least if least > _span else _span
	var first: int = 0
	for cut: float in _amount_cuts + [INF]:
		var end: int = sorted.bsearch(cut, true)
		typical.append(sorted[first + ((end - first) >> 1)])
		actions.append(output.actions[range_of(typical.back())])
		first = end


# The halves are made of long runs of whole stretches, since neighbouring frames are nearly the same.
func _find_stretches(job: Job) -> int:
	for row: int in range(job.start, job.end):
		var own: int = _amount_cuts.bsearch(amounts[row], false) if is_axis else _codes[played[row]]
		action.append(own)
		totals[own] += 1
		n_log_n.append((row + 1) * log(row + 1.0) / log(2.0))
		var example: Variant = examples[row]
		var before: int = -1 if example.starts_episode else _last_of_agent.get(example.agent, -1)
		var goes_on: bool = before >= 0 and action[before] == own
		stretch.append(stretch[before] if goes_on else row)
		_last_of_agent[example.agent] = row
		if not goes_on and (row - _turned) * 12 >= count:
			_side = 1 - _side
			_turned = row
		_half.append(_half[before] if goes_on else _side)
		halves[_half[row]].append(row)
	return 14 * (job.end - job.start)


func _begin_column(job: Job) -> int:
	_column = _Column.new()
	_column.feature = _features[job.start]
	var feature: Dictionary = job.runtime._file.features[_column.feature]
	_column.title = feature.name
	_column.is_derived = feature.has("derived")
	_numbers = 0
	_others = 0
	job.then(self, "_read_values", count, 2 * ROWS_IN_A_STEP)
	job.then(self, "_find_kind")
	return 20


# The cells are the values themselves, which is right if all are plain numbers.
func _read_values(job: Job) -> int:
	var feature: int = _column.feature
	var cells: Array = _column.cells
	var numbers: int = 0
	for row: int in range(job.start, job.end):
		var state: Array = states[row]
		var own: Variant = state[feature] if feature < state.size() else null
		if own is float:
			numbers += 1
			cells.append(own if absf(own) <= 1e30 else _within_bounds(own))
		else:
			cells.append(NAN)
			if own != null:
				_others += 1
	_numbers += numbers
	return 3 * (job.end - job.start)


func _within_bounds(number: float) -> float:
	return 1e30 if number > 0.0 else -1e30


func _find_kind(job: Job) -> int:
	if _numbers + _others == 0 and job.runtime._file.features[_column.feature].has("is_discovered"):
		return 0
	_column.is_number = _numbers > _others
	columns.append(_column)
	if not _column.is_number:
		job.then(self, "_find_codes", count, ROWS_IN_A_STEP)
	measure(job, _column)
	return 0


func _find_codes(job: Job) -> int:
	var codes: Dictionary = _column.codes
	for back: int in range(job.start, job.end):
		var own: Variant = Numbers.as_category(_column.value(states[-1 - back]))
		if own != null and not codes.has(own) and codes.size() < MAX_VALUES:
			codes[own] = codes.size()
	return 4 * (job.end - job.start)


# Its cells, its spread, and what it says about the action. One column is measured at a time.
func measure(job: Job, column: _Column) -> void:
	_column = column
	if column.feature < 0 or not column.is_number or _others > 0:
		column.cells = []
		job.then(self, "_read_cells", count, Numbers.share(ROWS_IN_A_STEP, 1, 1 + column.terms.size()))
	if column.is_number:
		job.then(self, "_find_cuts")
		job.then(self, "_find_spread")
		job.then(self, "_find_trend")
	job.then(self, "_count", count, 2 * ROWS_IN_A_STEP)
	job.then(self, "_find_gain")


func _read_cells(job: Job) -> int:
	for row: int in range(job.start, job.end):
		_column.cells.append(_column.cell(states[row]))
	return 7 * (1 + _column.terms.size()) * (job.end - job.start)


func _find_cuts(_job: Job) -> int:
	var sorted: Array = Numbers.sample(_column.cells)
	for number: float in sorted:
		if number != floorf(number):
			_column.has_fractions = true
			break
	_column.coarse_cuts = Numbers.cuts_of(sorted, COARSE_BINS)
	_column.cuts = Numbers.cuts_of(sorted, FINE_BINS)
	return 8 * sorted.size() + 60 * _column.cuts.size()


# A slow number, such as a position, changes little from one pair to the next.
func _find_spread(_job: Job) -> int:
	var total: float = 0.0
	var squares: float = 0.0
	var steps: float = 0.0
	var first: float = NAN
	var last: float = NAN
	var known: int = 0
	for cell: float in _column.cells:
		# Only NAN differs from itself.
		if cell != cell:
			continue
		if known == 0:
			first = cell
			last = cell
		known += 1
		total += cell - first
		squares += (cell - first) * (cell - first)
		steps += (cell - last) * (cell - last)
		last = cell
	if known > 0:
		var variance: float = squares / known - total / known * (total / known)
		_column.mean = first + total / known
		_column.spread = sqrt(variance) if variance > 0.0 else 0.0
		_column.is_slow = steps < 0.5 * known * _column.spread * _column.spread
	return 2 * count


# A clock, or a score, nearly always moves one way, and its latest values are ones that it never had.
func _find_trend(_job: Job) -> int:
	var cells: Array = _column.cells
	var early: int = Numbers.share(count, 2, 3)
	var low: float = INF
	var high: float = -INF
	var beyond: int = 0
	for row: int in early:
		var cell: float = cells[row]
		if cell < low:
			low = cell
		if cell > high:
			high = cell
	for row: int in range(early, count):
		if cells[row] < low or cells[row] > high:
			beyond += 1
	var rises: int = 0
	var falls: int = 0
	var last: float = NAN
	for cell: float in cells if 2 * beyond > count - early else []:
		rises += 1 if cell > last else 0
		falls += 1 if cell < last else 0
		last = cell if cell == cell else last
	_column.is_clock = 10 * mini(rises, falls) < rises + falls
	return count + 2 * (rises + falls)


func _count(job: Job) -> int:
	var width: int = actions.size()
	if job.start == 0:
		var slots: int = _column.coarse_cuts.size() + 2 if _column.is_number else _column.width()
		_column.counts = Numbers.filled(slots * width, 0)
	var counts: Array = _column.counts
	var row: int = job.start
	for slot: int in _slots(_column.coarse_cuts, job.start, job.end):
		counts[slot * width + action[row]] += 1
		row += 1
	return 4 * (job.end - job.start)


func _slots(cuts: Array, start: int, end: int) -> Array:
	var cells: Array = _column.cells
	var slots: Array = []
	if not _column.is_number:
		for row: int in range(start, end):
			slots.append(cells[row] + 1)
		return slots
	for row: int in range(start, end):
		var cell: float = cells[row]
		slots.append(cuts.bsearch(cell, false) + 1 if cell == cell else 0)
	return slots


# In bits, less what chance would give.
func _find_gain(_job: Job) -> int:
	var bits: float = n_log_n[count]
	for total: int in totals:
		bits -= n_log_n[total]
	var used: int = 0
	for start: int in range(0, _column.counts.size(), actions.size()):
		var size: int = 0
		for at: int in range(start, start + actions.size()):
			size += _column.counts[at]
			bits += n_log_n[_column.counts[at]]
		bits -= n_log_n[size]
		used += 1 if size > 0 else 0
	bits -= 0.72 * (used - 1) * (actions.size() - 1)
	_column.gain = floorf(bits * 1000.0) / 1000.0 if bits > 0.0 else 0.0
	if used > 1 and _column.spread == 0.0:
		_column.spread = 1.0
	return 2 * _column.counts.size()


func _choose_strongest(job: Job) -> int:
	var varying: Array = []
	var gains: Array = []
	var numbers: int = 0
	var slow: int = 0
	var smooth: int = 0
	for column: _Column in columns:
		if column.spread > 0.0:
			varying.append(gains.size())
			numbers += 1 if column.is_number else 0
		gains.append(column.gain)
		slow += 1 if column.is_slow else 0
		smooth += 1 if column.is_slow and column.has_fractions else 0
	are_frames = 2 * slow > numbers
	has_momentum = 2 * smooth > numbers
	strongest = Numbers.picked(columns, Numbers.falling(varying, gains))
	strongest.resize(mini(strongest.size(), MAX_STRONGEST))
	job.then(self, "_refine_strongest", strongest.size())
	return 10 * columns.size()


func _refine_strongest(job: Job) -> int:
	refine(job, strongest[job.start])
	return 0


func refine(job: Job, column: _Column) -> void:
	_column = column
	job.then(self, "_bin", count, 2 * ROWS_IN_A_STEP)


func _bin(job: Job) -> int:
	_column.bins += _slots(_column.cuts, job.start, job.end)
	return 3 * (job.end - job.start)

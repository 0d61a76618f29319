# The player's pairs as one output's learners take them in Godot 3: in columns, with numbers in bins.
# Generated from mimic_pair_table.gd by tools/make_godot3.py.
# An answer is [action, the action that keeping pace would take if that is waiting, an axis's number].
extends Reference

const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")

const MAX_ACTIONS = 128
const MAX_VALUES = 64
const MAX_STRONGEST = 32
const FINE_BINS = 32
const COARSE_BINS = 10
const AXIS_BINS = 7
# What is lost by being right only about what the player does when not waiting.
const NEXT_LOSS = 0.7
const ROWS_IN_A_STEP = 500


# A feature, or a weighted sum of some that was found in the game.
class _Column:
	var title = ""
	var feature = -1
	var terms = []
	var weights = []
	var is_number = false
	var is_derived = false
	var is_clock = false
	var is_slow = false
	var has_fractions = false
	var codes = {}
	var gain = 0.0
	var mean = 0.0
	var spread = 0.0
	# A bin or a slot is 0 for a missing value. Counts go by coarse slot, and then by action.
	var cells = []
	var cuts = []
	var coarse_cuts = []
	var bins = []
	var counts = []

	func width():
		return (cuts.size() if is_number else codes.size()) + 2

	func value(state):
		if feature >= 0:
			return state[feature] if feature < state.size() else null
		var total = 0.0
		for term in terms.size():
			total += weights[term] * terms[term].cell(state)
		if is_nan(total):
			return null
		return total

	# A huge number is held down, so that squares can be added up.
	func cell(state):
		var own = value(state)
		if not is_number:
			return -1 if own == null else codes.get(Numbers.as_category(own) if own is float else own, codes.size())
		if own is float:
			return 1e30 if own > 1e30 else -1e30 if own < -1e30 else own
		if own is bool:
			return 1.0 if own else 0.0
		return own.to_float() if own != null and own.is_valid_float() else NAN


var output = {}
var count = 0
var examples = []
var states = []
var played = []
var shipped = []
var columns = []
var strongest = []
# For an axis, the actions are bins of its numbers, each with its median.
var is_axis = false
var actions = []
var action = []
var totals = []
var amounts = []
var typical = []
var stretch = []
var halves = [[], []]
# Whether most numbers change little from pair to pair, and whether they also do so smoothly.
var are_frames = false
var has_momentum = false
var n_log_n = [0.0]

var _place = 0
var _latest = []
var _codes = {}
var _span = 0.0
var _amount_cuts = []
var _last_of_agent = {}
var _half = []
var _side = 0
var _turned = 0
var _features = []
# The column that is being measured, and what has been counted of it so far.
var _column = null
var _numbers = 0
var _others = 0


func fill(job, latest, place):
	_latest = latest
	_place = place
	output = job.runtime._outputs[place]
	is_axis = output.has("axis")
	job.then(self, "_number_actions", latest.size(), 64)
	job.then(self, "_add_pairs", latest.size(), 16)
	job.then(self, "_finish")


# How many actions its tree and its neighbours rank.
func ranks():
	return output.actions.size() if is_axis else actions.size()


func range_of(amount):
	return output.axis.edges.bsearch(amount, false)


# From 0 for the player's own action, to 1.
func loss(answer, row):
	if answer[0] == null:
		return 1.0
	if is_axis:
		var error = abs(answer[2] - amounts[row]) * 4.0 / _span
		return error if error < 1.0 else 1.0
	return 0.0 if answer[0] == played[row] else NEXT_LOSS if answer[1] == played[row] else 1.0


# From the latest pair back, so that it is the oldest actions which find no room.
func _number_actions(job):
	for back in range(job.start, job.end):
		var own = job.learning.played(_latest[-1 - back])[_place][0]
		if is_axis or _codes.has(own):
			continue
		if _codes.size() < MAX_ACTIONS:
			_codes[own] = actions.size()
			actions.append(own)
		else:
			job.learning.has_too_many_actions = true
	return 8 * (job.end - job.start)


# History is worked out from these pairs alone, so that a save gives the same fit.
func _add_pairs(job):
	var derived = job.runtime._derived.size()
	for at in range(job.start, job.end):
		var example = _latest[at]
		var state = example.state
		if derived > 0:
			var last = null if example.starts_episode else _last_of_agent.get(example.agent)
			_last_of_agent[example.agent] = job.learning.recall(example, _place, last)
			state = _last_of_agent[example.agent].state
		var own = job.learning.played(example)[_place]
		if own[0] == null or not (is_axis or _codes.has(own[0])):
			continue
		examples.append(example)
		states.append(state)
		played.append(own[0])
		amounts.append(own[2])
		shipped.append(job.learning.shipped_answer(example, _place))
	return (job.end - job.start) * (20 if derived == 0 else 80 + 30 * derived)


func _finish(job):
	count = states.size()
	_last_of_agent = {}
	if count == 0:
		return 0
	if is_axis:
		_bin_amounts()
	totals = Numbers.filled(actions.size(), 0)
	job.then(self, "_find_stretches", count, 128)
	var places = {}
	for place in job.runtime._file.features.size():
		if job.runtime._file.features[place].has("is_input"):
			places[job.runtime._file.features[place].name] = place
	var titles = places.keys()
	titles.sort()
	for title in titles:
		_features.append(places[title])
	job.then(self, "_begin_column", _features.size())
	job.then(self, "_choose_strongest")
	return 3000 if is_axis else 100


func _bin_amounts():
	var sorted = Numbers.sample(amounts)
	_amount_cuts = Numbers.cuts_of(sorted, AXIS_BINS)
	_span = sorted.back() - sorted[0]
	for least in [output.axis.scale[0], 0.000000001]:
		_span = least if least > _span else _span
	var first = 0
	for cut in _amount_cuts + [INF]:
		var end = sorted.bsearch(cut, true)
		typical.append(sorted[first + ((end - first) >> 1)])
		actions.append(output.actions[range_of(typical.back())])
		first = end


# The halves are made of long runs of whole stretches, since neighbouring frames are nearly the same.
func _find_stretches(job):
	for row in range(job.start, job.end):
		var own = _amount_cuts.bsearch(amounts[row], false) if is_axis else _codes[played[row]]
		action.append(own)
		totals[own] += 1
		n_log_n.append((row + 1) * log(row + 1.0) / log(2.0))
		var example = examples[row]
		var before = -1 if example.starts_episode else _last_of_agent.get(example.agent, -1)
		var goes_on = before >= 0 and action[before] == own
		stretch.append(stretch[before] if goes_on else row)
		_last_of_agent[example.agent] = row
		if not goes_on and (row - _turned) * 12 >= count:
			_side = 1 - _side
			_turned = row
		_half.append(_half[before] if goes_on else _side)
		halves[_half[row]].append(row)
	return 14 * (job.end - job.start)


func _begin_column(job):
	_column = _Column.new()
	_column.feature = _features[job.start]
	var feature = job.runtime._file.features[_column.feature]
	_column.title = feature.name
	_column.is_derived = feature.has("derived")
	_numbers = 0
	_others = 0
	job.then(self, "_read_values", count, 2 * ROWS_IN_A_STEP)
	job.then(self, "_find_kind")
	return 20


# The cells are the values themselves, which is right if all are plain numbers.
func _read_values(job):
	var feature = _column.feature
	var cells = _column.cells
	var numbers = 0
	for row in range(job.start, job.end):
		var state = states[row]
		var own = state[feature] if feature < state.size() else null
		if own is float:
			numbers += 1
			cells.append(own if abs(own) <= 1e30 else _within_bounds(own))
		else:
			cells.append(NAN)
			if own != null:
				_others += 1
	_numbers += numbers
	return 3 * (job.end - job.start)


func _within_bounds(number):
	return 1e30 if number > 0.0 else -1e30


func _find_kind(job):
	if _numbers + _others == 0 and job.runtime._file.features[_column.feature].has("is_discovered"):
		return 0
	_column.is_number = _numbers > _others
	columns.append(_column)
	if not _column.is_number:
		job.then(self, "_find_codes", count, ROWS_IN_A_STEP)
	measure(job, _column)
	return 0


func _find_codes(job):
	var codes = _column.codes
	for back in range(job.start, job.end):
		var own = Numbers.as_category(_column.value(states[-1 - back]))
		if own != null and not codes.has(own) and codes.size() < MAX_VALUES:
			codes[own] = codes.size()
	return 4 * (job.end - job.start)


# Its cells, its spread, and what it says about the action. One column is measured at a time.
func measure(job, column):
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


func _read_cells(job):
	for row in range(job.start, job.end):
		_column.cells.append(_column.cell(states[row]))
	return 7 * (1 + _column.terms.size()) * (job.end - job.start)


func _find_cuts(_job):
	var sorted = Numbers.sample(_column.cells)
	for number in sorted:
		if number != floor(number):
			_column.has_fractions = true
			break
	_column.coarse_cuts = Numbers.cuts_of(sorted, COARSE_BINS)
	_column.cuts = Numbers.cuts_of(sorted, FINE_BINS)
	return 8 * sorted.size() + 60 * _column.cuts.size()


# A slow number, such as a position, changes little from one pair to the next.
func _find_spread(_job):
	var total = 0.0
	var squares = 0.0
	var steps = 0.0
	var first = NAN
	var last = NAN
	var known = 0
	for cell in _column.cells:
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
		var variance = squares / known - total / known * (total / known)
		_column.mean = first + total / known
		_column.spread = sqrt(variance) if variance > 0.0 else 0.0
		_column.is_slow = steps < 0.5 * known * _column.spread * _column.spread
	return 2 * count


# A clock, or a score, nearly always moves one way, and its latest values are ones that it never had.
func _find_trend(_job):
	var cells = _column.cells
	var early = Numbers.share(count, 2, 3)
	var low = INF
	var high = -INF
	var beyond = 0
	for row in early:
		var cell = cells[row]
		if cell < low:
			low = cell
		if cell > high:
			high = cell
	for row in range(early, count):
		if cells[row] < low or cells[row] > high:
			beyond += 1
	var rises = 0
	var falls = 0
	var last = NAN
	for cell in cells if 2 * beyond > count - early else []:
		rises += 1 if cell > last else 0
		falls += 1 if cell < last else 0
		last = cell if cell == cell else last
	_column.is_clock = 10 * int(min(rises, falls)) < rises + falls
	return count + 2 * (rises + falls)


func _count(job):
	var width = actions.size()
	if job.start == 0:
		var slots = _column.coarse_cuts.size() + 2 if _column.is_number else _column.width()
		_column.counts = Numbers.filled(slots * width, 0)
	var counts = _column.counts
	var row = job.start
	for slot in _slots(_column.coarse_cuts, job.start, job.end):
		counts[slot * width + action[row]] += 1
		row += 1
	return 4 * (job.end - job.start)


func _slots(cuts, start, end):
	var cells = _column.cells
	var slots = []
	if not _column.is_number:
		for row in range(start, end):
			slots.append(cells[row] + 1)
		return slots
	for row in range(start, end):
		var cell = cells[row]
		slots.append(cuts.bsearch(cell, false) + 1 if cell == cell else 0)
	return slots


# In bits, less what chance would give.
func _find_gain(_job):
	var bits = n_log_n[count]
	for total in totals:
		bits -= n_log_n[total]
	var used = 0
	for start in range(0, _column.counts.size(), actions.size()):
		var size = 0
		for at in range(start, start + actions.size()):
			size += _column.counts[at]
			bits += n_log_n[_column.counts[at]]
		bits -= n_log_n[size]
		used += 1 if size > 0 else 0
	bits -= 0.72 * (used - 1) * (actions.size() - 1)
	_column.gain = floor(bits * 1000.0) / 1000.0 if bits > 0.0 else 0.0
	if used > 1 and _column.spread == 0.0:
		_column.spread = 1.0
	return 2 * _column.counts.size()


func _choose_strongest(job):
	var varying = []
	var gains = []
	var numbers = 0
	var slow = 0
	var smooth = 0
	for column in columns:
		if column.spread > 0.0:
			varying.append(gains.size())
			numbers += 1 if column.is_number else 0
		gains.append(column.gain)
		slow += 1 if column.is_slow else 0
		smooth += 1 if column.is_slow and column.has_fractions else 0
	are_frames = 2 * slow > numbers
	has_momentum = 2 * smooth > numbers
	strongest = Numbers.picked(columns, Numbers.falling(varying, gains))
	strongest.resize(int(min(strongest.size(), MAX_STRONGEST)))
	job.then(self, "_refine_strongest", strongest.size())
	return 10 * columns.size()


func _refine_strongest(job):
	refine(job, strongest[job.start])
	return 0


func refine(job, column):
	_column = column
	job.then(self, "_bin", count, 2 * ROWS_IN_A_STEP)


func _bin(job):
	_column.bins += _slots(_column.cuts, job.start, job.end)
	return 3 * (job.end - job.start)

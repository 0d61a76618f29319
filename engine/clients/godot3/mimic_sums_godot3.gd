# Finds sums such as "height + 8 * rise" in Godot 3, a step at a time.
# Generated from mimic_sums.gd by tools/make_godot3.py.
# It fits a logistic regression for each two of the commonest actions.
extends Reference

const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const PairTable = preload("mimic_pair_table_godot3.gd")

const MAX_NUMBERS = 10
const MOST_ACTIONS = 4
const MAX_ROWS = 800
const FEWEST_ON_A_SIDE = 15
const ROUNDS = 10
const DROP_AFTER = 6
const RIDGE = 0.1
const SLIPS = 0.03
const LEAST_SHARE = 0.06

# Columns, once the job has run.
var sums = []

var _table = null
var _numbers = []
# Each has a side for each action: 1 or -1, or 0 if it is left out.
var _contrasts = []
var _sides = []
var _rows = []
var _signed = []
var _weights = []
var _terms = []
var _system = []
var _sum = null


func find(job, table):
	_table = table
	var count = table.actions.size()
	for column in table.strongest:
		var missing = 0
		for action in count:
			missing += column.counts[action]
		var is_plain = column.is_number and not (column.is_derived or column.is_clock)
		if is_plain and missing * 10 <= table.count and _numbers.size() < MAX_NUMBERS:
			_numbers.append(column)
	# An axis is parted at each quarter.
	var edges = {}
	for quarter in [1, 2, 3] if table.is_axis else []:
		var edge = (count * quarter) >> 2
		edges[int(max(edge, 1))] = true
	for edge in edges:
		_contrasts.append(Numbers.filled(edge, -1) + Numbers.filled(count - edge, 1))
	var common = Numbers.falling(range(count), table.totals)
	var most = 0 if table.is_axis else int(min(count, MOST_ACTIONS))
	for one in most:
		for other in range(one + 1, most):
			_contrasts.append(Numbers.filled(count, 0))
			_contrasts.back()[common[one]] = 1
			_contrasts.back()[common[other]] = -1
	job.then(self, "_contrast", _contrasts.size() if _numbers.size() >= 2 else 0)


func _contrast(job):
	_sides = _contrasts[job.start]
	_rows = []
	var on_one = 0
	for row in _table.count:
		var side = _sides[_table.action[row]]
		if side != 0:
			_rows.append(row)
			on_one += 1 if side > 0 else 0
	if on_one >= FEWEST_ON_A_SIDE and _rows.size() - on_one >= FEWEST_ON_A_SIDE:
		_signed = []
		_weights = Numbers.filled(_numbers.size() + 1, 0.0)
		_terms = range(_weights.size())
		var count = _rows.size()
		job.then(self, "_sign_rows", int(min(count, MAX_ROWS)), 32)
		job.then(self, "_begin_round", ROUNDS)
		job.then(self, "_make_sum")
	return 2 * _table.count


# A pair's z-scores and a constant, turned so that their weighted sum should be above zero.
func _sign_rows(job):
	var count = _rows.size()
	for place in range(job.start, job.end):
		var row = _rows[Numbers.share(count, place, int(min(count, MAX_ROWS)))]
		var side = _sides[_table.action[row]]
		var own = []
		for column in _numbers:
			var score = (column.cells[row] - column.mean) / column.spread
			own.append(0.0 if score != score else side * (8.0 if score > 8.0 else -8.0 if score < -8.0 else score))
		own.append(side)
		_signed.append(own)
	return 5 * _weights.size() * (job.end - job.start)


# Newton's method. Part of the way through, the terms that have stayed weak are dropped.
func _begin_round(job):
	if job.start == DROP_AFTER:
		var most = 0.0
		for at in _numbers.size():
			most = abs(_weights[at]) if abs(_weights[at]) > most else most
		for at in _numbers.size():
			if abs(_weights[at]) < LEAST_SHARE * most:
				_weights[at] = 0.0
				_terms.erase(at)
	_system = []
	for _term in _terms:
		_system.append(Numbers.filled(_terms.size() + 1, 0.0))
	job.then(self, "_add_rows", _signed.size(), 32)
	job.then(self, "_move_weights")
	return 100


func _add_rows(job):
	var size = _terms.size()
	var work = 0
	for place in range(job.start, job.end):
		var row = _signed[place]
		var drive = 0.0
		for at in _terms:
			drive += row[at] * _weights[at]
		var meant = 0.5 + 0.5 * tanh(drive / 2.0)
		var pull = (1.0 - 2.0 * SLIPS) * meant * (1.0 - meant) / (SLIPS + (1.0 - 2.0 * SLIPS) * meant)
		work += 8 + size
		if pull <= 0.002:
			continue
		if size < row.size():
			row = Numbers.picked(row, _terms)
		for one in size:
			var line = _system[one]
			var share = pull * row[one]
			line[size] += share
			share *= meant
			for other in range(one, size):
				line[other] += share * row[other]
		work += size * size
	return work


# By Gauss-Jordan elimination. The ridge keeps every pivot above zero.
func _move_weights(_job):
	var size = _terms.size()
	for one in size:
		_system[one][one] += RIDGE
		_system[one][size] -= RIDGE * _weights[_terms[one]]
		for other in one:
			_system[one][other] = _system[other][one]
	for pivot in size:
		for row in size:
			var factor = 0.0 if row == pivot else _system[row][pivot] / _system[pivot][pivot]
			for at in range(pivot, size + 1):
				_system[row][at] -= factor * _system[pivot][at]
	for one in size:
		_weights[_terms[one]] += _system[one][size] / _system[one][one]
	return size * size * size


# In the numbers' own units, with the strongest term first. There is none if one term is enough.
func _make_sum(job):
	var used = []
	var sizes = []
	for at in _numbers.size():
		sizes.append(abs(_weights[at]))
		if sizes[at] > 0.0:
			used.append(at)
	used = Numbers.falling(used, sizes)
	if used.size() < 2:
		return 50
	_sum = PairTable._Column.new()
	_sum.is_number = true
	_sum.is_derived = true
	_sum.terms = Numbers.picked(_numbers, used)
	_sum.title = _sum.terms[0].title
	var lead = _weights[used[0]] / _sum.terms[0].spread
	for at in used:
		var weight = Numbers.rounded(_weights[at] / _numbers[at].spread / lead, 3)
		_sum.weights.append(weight)
		if at != used[0]:
			var size = job.runtime._number_text(abs(weight))
			_sum.title += " %s %s %s %s" % [char(0x2212) if weight < 0.0 else "+", size, char(0xD7), _numbers[at].title]
	for other in sums:
		if other.title == _sum.title:
			return 200
	_table.measure(job, _sum)
	_table.refine(job, _sum)
	job.then(self, "_keep_sum")
	return 200


func _keep_sum(_job):
	if _sum.spread > 0.0:
		sums.append(_sum)
	return 0

# Grows a decision tree in Godot 3, a step at a time.
# Generated from mimic_tree.gd by tools/make_godot3.py.
# As in Mimic, a test stays only if it saves more bits than it takes to single it out.
extends Reference

const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const PairTable = preload("mimic_pair_table_godot3.gd")

const MAX_DEPTH = 16
const MAX_BRANCHES = 1023
const FULL_PRICE_PAIRS = 200.0
const FEWEST_IN_AXIS_LEAF = 2


class _Branch:
	var rows = []
	var size = 0
	var counts = []
	var ranking = []
	var answer = []
	var depth = 0
	var is_after_loss = false
	var profit = 0.0
	# A number under the cut goes left, as does a category whose code it is. The right one is next to the left.
	var column = null
	var place_of_column = -1
	var cut = 0.0
	var missing_goes_left = true
	var left = -1


var branches = []
# As a companion file has them, once `describe` has run.
var nodes = []

var _table = null
var _columns = []
var _scale = 1.0
var _grown = []
var _next = 0
# The branch that is being split. A slot of a histogram has a count for each action that the branch has,
# or for an axis, a count and a sum. `_lines` has each pair's place in a slot, or its number.
var _branch = null
var _lines = []
var _whole = []
var _error = 0.0
var _least_error = 0.0
var _saved = 0.0
var _tried = 0
var _best = null
var _best_slot = 0


func grow(job, table, rows, is_cheap_when_few):
	_table = table
	_columns = table.strongest
	if is_cheap_when_few and rows.size() < FULL_PRICE_PAIRS:
		_scale = rows.size() / FULL_PRICE_PAIRS
	# With momentum, a finer tree plays better.
	if is_cheap_when_few and table.has_momentum:
		_scale /= 2.0
	_add(rows, null)
	job.then(self, "_open")


# The place of the leaf that a pair of the table reaches.
func leaf_of_row(row):
	var place = 0
	var branch = branches[0]
	while branch.left >= 0:
		place = branch.left if _goes_left(branch, branch.column.cells[row]) else branch.left + 1
		branch = branches[place]
	return place


func leaf_of(cells):
	var place = 0
	var branch = branches[0]
	while branch.left >= 0:
		place = branch.left if _goes_left(branch, cells[branch.place_of_column]) else branch.left + 1
		branch = branches[place]
	return place


func _goes_left(branch, cell):
	if not branch.column.is_number:
		return cell == branch.cut
	return cell < branch.cut if cell == cell else branch.missing_goes_left


func _add(rows, parent):
	var branch = _Branch.new()
	branch.rows = rows
	branch.size = rows.size()
	if parent != null:
		branch.depth = parent.depth + 1
		branch.is_after_loss = parent.profit <= 0.0
	_grown.append(branch)


func _open(job):
	if _next == _grown.size():
		_prune()
		job.then(self, "_settle")
		return 5 * _grown.size()
	_branch = _grown[_next]
	var is_mixed = _add_up_amounts() if _table.is_axis else _count_actions()
	_next += 1
	if is_mixed and _branch.depth < MAX_DEPTH and _grown.size() + 2 <= MAX_BRANCHES:
		_best = null
		_saved = 0.000001
		_tried = 0
		job.then(self, "_try_column", _columns.size())
		job.then(self, "_price")
	job.then(self, "_open")
	return 40 + 3 * _branch.size


# These return whether the branch's pairs differ.
func _count_actions():
	var action = _table.action
	var counts = Numbers.filled(_table.actions.size(), 0)
	for row in _branch.rows:
		counts[action[row]] += 1
	_branch.counts = counts
	_whole = []
	var line = []
	for count in counts:
		line.append(_whole.size())
		if count > 0:
			_whole.append(count)
	_lines = []
	for row in _branch.rows if _whole.size() > 1 else []:
		_lines.append(line[action[row]])
	return _whole.size() > 1


func _add_up_amounts():
	_lines = Numbers.picked(_table.amounts, _branch.rows)
	var total = 0.0
	var squares = 0.0
	for amount in _lines:
		total += amount
		squares += amount * amount
	_whole = [_branch.size, total]
	_error = squares - total * total / _branch.size
	_error = _error if _error > 0.0 else 0.0
	# An error of under a hundredth of the whole spread is not worth a test.
	if _next == 0:
		_least_error = _error / _branch.size / 10000.0
	return _error > _branch.size * _least_error


func _try_column(job):
	var column = _columns[job.start]
	var before = _tried
	if _scan(_histogram(column.bins, _branch.rows, column.width()), column.is_number):
		_best = column
	var work = (3 if _table.is_axis else 2) * _branch.size
	return 20 + work + (column.width() + 3 * (_tried - before)) * _whole.size()


# Each of the branch's pairs counts in the slot at its place.
func _histogram(slots, places, length):
	var width = _whole.size()
	var histogram = Numbers.filled(length * width, 0)
	var lines = _lines
	var at = 0
	if _table.is_axis:
		for place in places:
			var start = slots[place] * 2
			histogram[start] += 1
			histogram[start + 1] += lines[at]
			at += 1
		return histogram
	for place in places:
		histogram[slots[place] * width + lines[at]] += 1
		at += 1
	return histogram


# Tries the slots up to each one against the rest, or for a category, each one against the rest.
# Returns whether any saves more than the best so far.
func _scan(histogram, is_ordered):
	var width = _whole.size()
	var counted = 1 if _table.is_axis else width
	var left = Numbers.filled(width, 0)
	var on_left = 0
	var slot = -1
	var is_better = false
	for start in range(0, histogram.size(), width):
		slot += 1
		var here = 0
		for at in counted:
			here += histogram[start + at]
		if here == 0:
			continue
		if not is_ordered:
			left = Numbers.filled(width, 0)
			on_left = 0
		for at in width:
			left[at] += histogram[start + at]
		on_left += here
		if on_left == _branch.size:
			break
		_tried += 1
		var bits = _saved_error(left[1], on_left) if _table.is_axis else _saved_bits(left, on_left)
		if bits > _saved + 0.0000001:
			_saved = bits
			_best_slot = slot
			is_better = true
	return is_better


func _saved_bits(left, on_left):
	var n_log_n = _table.n_log_n
	var bits = n_log_n[_branch.size] - n_log_n[on_left] - n_log_n[_branch.size - on_left]
	for at in left.size():
		bits += n_log_n[left[at]] + n_log_n[_whole[at] - left[at]] - n_log_n[_whole[at]]
	return bits


func _saved_error(total, on_left):
	var size = _branch.size
	if on_left < FEWEST_IN_AXIS_LEAF or size - on_left < FEWEST_IN_AXIS_LEAF:
		return 0.0
	var gap = total / on_left - (_whole[1] - total) / (size - on_left)
	var rest = _error - gap * gap * on_left * (size - on_left) / size
	var least = size * _least_error
	return size * 0.5 * log((_error + least) / ((rest if rest > 0.0 else 0.0) + least)) / log(2.0)


func _price(job):
	if _best == null:
		return 0
	var price = log(1.0 + _tried) / log(2.0) + _whole.size() - 1
	_branch.column = _best
	if not _best.is_number:
		_branch.cut = _best_slot - 1.0
	else:
		_branch.cut = -INF if _best_slot == 0 else _exact_cut(_best_slot)
	_branch.profit = _saved - price * _scale * (0.5 if _table.is_axis else 1.0)
	# A test that does not pay may open one that does.
	if _branch.profit > 0.0 or not (_branch.is_after_loss or _branch.size * 100 < _grown[0].size):
		job.then(self, "_split")
	else:
		_branch.profit = 0.0
	return 50 + 7 * _branch.size


# The best cut among the very values in the two bins on either side of the best edge.
func _exact_cut(slot):
	var bins = Numbers.picked(_best.bins, _branch.rows)
	var above = slot + 1
	while not bins.has(above):
		above += 1
	var near = {}
	var cells = _best.cells
	for at in bins.size():
		if bins[at] == slot or bins[at] == above:
			near[cells[_branch.rows[at]] + 0.0] = true
	var values = near.keys()
	values.sort()
	var beyond = values.size() + 1
	for at in bins.size():
		var bin = bins[at]
		bins[at] = 0 if bin < slot else beyond if bin > above else values.bsearch(cells[_branch.rows[at]], false)
	var saved_before = _saved
	var is_better = _scan(_histogram(bins, range(bins.size()), beyond + 1), true)
	if not is_better or _best_slot == 0 or _best_slot >= values.size():
		_best_slot = values.bsearch(_best.cuts[slot - 1], true)
		_saved = saved_before
	return Numbers.between(values[_best_slot - 1], values[_best_slot])


func _split(_job):
	var cells = _best.cells
	var cut = _branch.cut
	var is_number = _best.is_number
	var has_missing = false
	var left = []
	var right = []
	for row in _branch.rows:
		var cell = cells[row]
		if cell >= cut if is_number else cell != cut:
			right.append(row)
		else:
			left.append(row)
			has_missing = has_missing or cell != cell
	_branch.missing_goes_left = has_missing or left.size() > right.size()
	_branch.left = _grown.size()
	_add(left, _branch)
	_add(right, _branch)
	return 40 + 2 * _branch.size


func _prune():
	for place in range(_grown.size() - 1, -1, -1):
		var branch = _grown[place]
		if branch.left >= 0:
			branch.profit += _grown[branch.left].profit + _grown[branch.left + 1].profit
		if branch.profit <= 0.0:
			branch.left = -1
			branch.profit = 0.0
	branches = [_grown[0]]
	_grown[0].ranking = range(_table.actions.size())
	_next = 0


# Gives a branch its ranking and its answer. Equal counts go by the branch above.
func _settle(job):
	var branch = branches[_next]
	if not _table.is_axis:
		branch.ranking = Numbers.falling(branch.ranking, branch.counts)
		var first = _table.actions[branch.ranking[0]]
		var pace = _table.output.pace
		var waits = pace != null and first == pace.idle and branch.ranking.size() > 1
		branch.answer = [first, _table.actions[branch.ranking[1]] if waits else null, null]
	elif branch.left < 0:
		var sorted = Numbers.sample(Numbers.picked(_table.amounts, branch.rows))
		var median = sorted[sorted.size() >> 1]
		branch.answer = [_table.output.actions[_table.range_of(median)], null, median]
	if branch.left >= 0:
		for child in [_grown[branch.left], _grown[branch.left + 1]]:
			child.ranking = branch.ranking
			branches.append(child)
		branch.left = branches.size() - 2
		branch.place_of_column = _table.columns.find(branch.column)
	_next += 1
	if _next < branches.size():
		job.then(self, "_settle")
	return 30 + 6 * (branch.size if _table.is_axis and branch.left < 0 else _table.actions.size())


# Fills `nodes`, and lets go of the pairs.
func describe(job):
	job.then(self, "_describe", branches.size())


func _describe(job):
	var branch = branches[job.start]
	if branch.left < 0:
		nodes.append(_axis_leaf(branch) if _table.is_axis else _leaf(branch))
	elif branch.column.is_number:
		var otherwise = branch.left if branch.missing_goes_left else branch.left + 1
		nodes.append({"cuts": [branch.cut], "slots": [0, 1], "otherwise": otherwise})
	else:
		nodes.append({"slots": [int(branch.cut)], "otherwise": branch.left + 1})
	if branch.left >= 0:
		nodes.back()["column"] = branch.place_of_column
		nodes.back()["children"] = [branch.left, branch.left + 1]
	var work = 30 + (4 * branch.size if _table.is_axis and branch.left < 0 else 2 * branch.counts.size())
	branch.rows = []
	if job.end == branches.size():
		_table = null
		_grown = []
	return work


func _leaf(branch):
	var scores = []
	for action in branch.ranking:
		scores.append(branch.counts[action] * 1.0 / branch.size)
	return {"ranking": branch.ranking, "scores": scores}


func _axis_leaf(branch):
	var shares = Numbers.filled(_table.ranks(), 0.0)
	for row in branch.rows:
		shares[_table.range_of(_table.amounts[row])] += 1.0 / branch.size
	var ranking = Numbers.falling(range(shares.size()), shares)
	var own = _table.range_of(branch.answer[2])
	ranking.erase(own)
	ranking.push_front(own)
	return {"ranking": ranking, "scores": Numbers.picked(shares, ranking), "amount": [branch.answer[2]]}

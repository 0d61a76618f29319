# Grows a decision tree in Godot 4, a step at a time.
# As in Mimic, a test stays only if it saves more bits than it takes to single it out.
extends RefCounted

const Job := preload("mimic_job.gd")
const Numbers := preload("mimic_numbers.gd")
const PairTable := preload("mimic_pair_table.gd")

const MAX_DEPTH: int = 16
const MAX_BRANCHES: int = 1023
const FULL_PRICE_PAIRS: float = 200.0
const FEWEST_IN_AXIS_LEAF: int = 2


class _Branch:
	var rows: Array = []
	var size: int = 0
	var counts: Array = []
	var ranking: Array = []
	var answer: Array = []
	var depth: int = 0
	var is_after_loss: bool = false
	var profit: float = 0.0
	# A number under the cut goes left, as does a category whose code it is. The right one is next to the left.
	var column: Variant = null
	var place_of_column: int = -1
	var cut: float = 0.0
	var missing_goes_left: bool = true
	var left: int = -1


var branches: Array = []
# As a companion file has them, once `describe` has run.
var nodes: Array = []

var _table: PairTable = null
var _columns: Array = []
var _scale: float = 1.0
var _grown: Array = []
var _next: int = 0
# The branch that is being split. A slot of a histogram has a count for each action that the branch has,
# or for an axis, a count and a sum. `_lines` has each pair's place in a slot, or its number.
var _branch: _Branch = null
var _lines: Array = []
var _whole: Array = []
var _error: float = 0.0
var _least_error: float = 0.0
var _saved: float = 0.0
var _tried: int = 0
var _best: Variant = null
var _best_slot: int = 0


func grow(job: Job, table: PairTable, rows: Array, is_cheap_when_few: bool) -> void:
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
func leaf_of_row(row: int) -> int:
	var place: int = 0
	var branch: _Branch = branches[0]
	while branch.left >= 0:
		place = branch.left if _goes_left(branch, branch.column.cells[row]) else branch.left + 1
		branch = branches[place]
	return place


func leaf_of(cells: Array) -> int:
	var place: int = 0
	var branch: _Branch = branches[0]
	while branch.left >= 0:
		place = branch.left if _goes_left(branch, cells[branch.place_of_column]) else branch.left + 1
		branch = branches[place]
	return place


func _goes_left(branch: _Branch, cell: float) -> bool:
	if not branch.column.is_number:
		return cell == branch.cut
	return cell < branch.cut if cell == cell else branch.missing_goes_left


func _add(rows: Array, parent: _Branch) -> void:
	var branch: _Branch = _Branch.new()
	branch.rows = rows
	branch.size = rows.size()
	if parent != null:
		branch.depth = parent.depth + 1
		branch.is_after_loss = parent.profit <= 0.0
	_grown.append(branch)


func _open(job: Job) -> int:
	if _next == _grown.size():
		_prune()
		job.then(self, "_settle")
		return 5 * _grown.size()
	_branch = _grown[_next]
	var is_mixed: bool = _add_up_amounts() if _table.is_axis else _count_actions()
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
func _count_actions() -> bool:
	var action: Array = _table.action
	var counts: Array = Numbers.filled(_table.actions.size(), 0)
	for row: int in _branch.rows:
		counts[action[row]] += 1
	_branch.counts = counts
	_whole = []
	var line: Array = []
	for count: int in counts:
		line.append(_whole.size())
		if count > 0:
			_whole.append(count)
	_lines = []
	for row: int in _branch.rows if _whole.size() > 1 else []:
		_lines.append(line[action[row]])
	return _whole.size() > 1


func _add_up_amounts() -> bool:
	_lines = Numbers.picked(_table.amounts, _branch.rows)
	var total: float = 0.0
	var squares: float = 0.0
	for amount: float in _lines:
		total += amount
		squares += amount * amount
	_whole = [_branch.size, total]
	_error = squares - total * total / _branch.size
	_error = _error if _error > 0.0 else 0.0
	# An error of under a hundredth of the whole spread is not worth a test.
	if _next == 0:
		_least_error = _error / _branch.size / 10000.0
	return _error > _branch.size * _least_error


func _try_column(job: Job) -> int:
	var column: Variant = _columns[job.start]
	var before: int = _tried
	if _scan(_histogram(column.bins, _branch.rows, column.width()), column.is_number):
		_best = column
	var work: int = (3 if _table.is_axis else 2) * _branch.size
	return 20 + work + (column.width() + 3 * (_tried - before)) * _whole.size()


# Each of the branch's pairs counts in the slot at its place.
func _histogram(slots: Array, places: Array, length: int) -> Array:
	var width: int = _whole.size()
	var histogram: Array = Numbers.filled(length * width, 0)
	var lines: Array = _lines
	var at: int = 0
	if _table.is_axis:
		for place: int in places:
			var start: int = slots[place] * 2
			histogram[start] += 1
			histogram[start + 1] += lines[at]
			at += 1
		return histogram
	for place: int in places:
		histogram[slots[place] * width + lines[at]] += 1
		at += 1
	return histogram


# Tries the slots up to each one against the rest, or for a category, each one against the rest.
# Returns whether any saves more than the best so far.
func _scan(histogram: Array, is_ordered: bool) -> bool:
	var width: int = _whole.size()
	var counted: int = 1 if _table.is_axis else width
	var left: Array = Numbers.filled(width, 0)
	var on_left: int = 0
	var slot: int = -1
	var is_better: bool = false
	for start: int in range(0, histogram.size(), width):
		slot += 1
		var here: int = 0
		for at: int in counted:
			here += histogram[start + at]
		if here == 0:
			continue
		if not is_ordered:
			left = Numbers.filled(width, 0)
			on_left = 0
		for at: int in width:
			left[at] += histogram[start + at]
		on_left += here
		if on_left == _branch.size:
			break
		_tried += 1
		var bits: float = _saved_error(left[1], on_left) if _table.is_axis else _saved_bits(left, on_left)
		if bits > _saved + 0.0000001:
			_saved = bits
			_best_slot = slot
			is_better = true
	return is_better


func _saved_bits(left: Array, on_left: int) -> float:
	var n_log_n: Array = _table.n_log_n
	var bits: float = n_log_n[_branch.size] - n_log_n[on_left] - n_log_n[_branch.size - on_left]
	for at: int in left.size():
		bits += n_log_n[left[at]] + n_log_n[_whole[at] - left[at]] - n_log_n[_whole[at]]
	return bits


func _saved_error(total: float, on_left: int) -> float:
	var size: int = _branch.size
	if on_left < FEWEST_IN_AXIS_LEAF or size - on_left < FEWEST_IN_AXIS_LEAF:
		return 0.0
	var gap: float = total / on_left - (_whole[1] - total) / (size - on_left)
	var rest: float = _error - gap * gap * on_left * (size - on_left) / size
	var least: float = size * _least_error
	return size * 0.5 * log((_error + least) / ((rest if rest > 0.0 else 0.0) + least)) / log(2.0)


func _price(job: Job) -> int:
	if _best == null:
		return 0
	var price: float = log(1.0 + _tried) / log(2.0) + _whole.size() - 1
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
func _exact_cut(slot: int) -> float:
	var bins: Array = Numbers.picked(_best.bins, _branch.rows)
	var above: int = slot + 1
	while not bins.has(above):
		above += 1
	var near: Dictionary = {}
	var cells: Array = _best.cells
	for at: int in bins.size():
		if bins[at] == slot or bins[at] == above:
			near[cells[_branch.rows[at]] + 0.0] = true
	var values: Array = near.keys()
	values.sort()
	var beyond: int = values.size() + 1
	for at: int in bins.size():
		var bin: int = bins[at]
		bins[at] = 0 if bin < slot else beyond if bin > above else values.bsearch(cells[_branch.rows[at]], false)
	var saved_before: float = _saved
	var is_better: bool = _scan(_histogram(bins, range(bins.size()), beyond + 1), true)
	if not is_better or _best_slot == 0 or _best_slot >= values.size():
		_best_slot = values.bsearch(_best.cuts[slot - 1], true)
		_saved = saved_before
	return Numbers.between(values[_best_slot - 1], values[_best_slot])


func _split(_job: Job) -> int:
	var cells: Array = _best.cells
	var cut: float = _branch.cut
	var is_number: bool = _best.is_number
	var has_missing: bool = false
	var left: Array = []
	var right: Array = []
	for row: int in _branch.rows:
		var cell: float = cells[row]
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


func _prune() -> void:
	for place: int in range(_grown.size() - 1, -1, -1):
		var branch: _Branch = _grown[place]
		if branch.left >= 0:
			branch.profit += _grown[branch.left].profit + _grown[branch.left + 1].profit
		if branch.profit <= 0.0:
			branch.left = -1
			branch.profit = 0.0
	branches = [_grown[0]]
	_grown[0].ranking = range(_table.actions.size())
	_next = 0


# Gives a branch its ranking and its answer. Equal counts go by the branch above.
func _settle(job: Job) -> int:
	var branch: _Branch = branches[_next]
	if not _table.is_axis:
		branch.ranking = Numbers.falling(branch.ranking, branch.counts)
		var first: String = _table.actions[branch.ranking[0]]
		var pace: Variant = _table.output.pace
		var waits: bool = pace != null and first == pace.idle and branch.ranking.size() > 1
		branch.answer = [first, _table.actions[branch.ranking[1]] if waits else null, null]
	elif branch.left < 0:
		var sorted: Array = Numbers.sample(Numbers.picked(_table.amounts, branch.rows))
		var median: float = sorted[sorted.size() >> 1]
		branch.answer = [_table.output.actions[_table.range_of(median)], null, median]
	if branch.left >= 0:
		for child: _Branch in [_grown[branch.left], _grown[branch.left + 1]]:
			child.ranking = branch.ranking
			branches.append(child)
		branch.left = branches.size() - 2
		branch.place_of_column = _table.columns.find(branch.column)
	_next += 1
	if _next < branches.size():
		job.then(self, "_settle")
	return 30 + 6 * (branch.size if _table.is_axis and branch.left < 0 else _table.actions.size())


# Fills `nodes`, and lets go of the pairs.
func describe(job: Job) -> void:
	job.then(self, "_describe", branches.size())


func _describe(job: Job) -> int:
	var branch: _Branch = branches[job.start]
	if branch.left < 0:
		nodes.append(_axis_leaf(branch) if _table.is_axis else _leaf(branch))
	elif branch.column.is_number:
		var otherwise: int = branch.left if branch.missing_goes_left else branch.left + 1
		nodes.append({"cuts": [branch.cut], "slots": [0, 1], "otherwise": otherwise})
	else:
		nodes.append({"slots": [int(branch.cut)], "otherwise": branch.left + 1})
	if branch.left >= 0:
		nodes.back()["column"] = branch.place_of_column
		nodes.back()["children"] = [branch.left, branch.left + 1]
	var work: int = 30 + (4 * branch.size if _table.is_axis and branch.left < 0 else 2 * branch.counts.size())
	branch.rows = []
	if job.end == branches.size():
		_table = null
		_grown = []
	return work


func _leaf(branch: _Branch) -> Dictionary:
	var scores: Array = []
	for action: int in branch.ranking:
		scores.append(branch.counts[action] * 1.0 / branch.size)
	return {"ranking": branch.ranking, "scores": scores}


func _axis_leaf(branch: _Branch) -> Dictionary:
	var shares: Array = Numbers.filled(_table.ranks(), 0.0)
	for row: int in branch.rows:
		shares[_table.range_of(_table.amounts[row])] += 1.0 / branch.size
	var ranking: Array = Numbers.falling(range(shares.size()), shares)
	var own: int = _table.range_of(branch.answer[2])
	ranking.erase(own)
	ranking.push_front(own)
	return {"ranking": ranking, "scores": Numbers.picked(shares, ranking), "amount": [branch.answer[2]]}

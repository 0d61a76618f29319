# Makes neighbours of the player's pairs in Godot 3, a step at a time: with Mimic's weights, in one k-d tree.
# Generated from mimic_neighbours.gd by tools/make_godot3.py.
extends Reference

const Job = preload("mimic_job_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const PairTable = preload("mimic_pair_table_godot3.gd")

const LEAF_SIZE = 8
const LEAST_WEIGHT = 0.02
const MISMATCH = 2.0

# As the runtime holds a file's. It is whole once the job has run.
var model = {}

var _table = null
var _by_stretch = true
var _cells = []
# The pairs under each node of the index.
var _open = []


func build(job, table, shipped):
	_table = table
	if not shipped.has("is_by_stretch"):
		var stretches = {}
		for stretch in shipped.stretch:
			if stretches.has(stretch):
				break
			stretches[stretch] = true
		shipped["is_by_stretch"] = stretches.size() < shipped.stretch.size()
	_by_stretch = shipped.is_by_stretch
	model = {"kind": "neighbours", "distance": "weighted", "k": shipped.k, "index": {"roots": [0]}}
	for list in ["measures", "mismatch", "is_number", "rows", "action", "rank", "stretch"]:
		model[list] = []
	for list in ["measure", "first", "second", "low", "high", "gaps"]:
		model.index[list] = []
	if table.is_axis:
		model["amounts"] = []
	model["boost"] = Numbers.filled(table.ranks(), 1.0)
	_weigh_columns()
	_add_node(range(table.count), [])
	job.then(self, "_scale", table.strongest.size())
	job.then(self, "_grow")


func _weigh_columns():
	var most = 0.0
	for column in _table.strongest:
		most = column.gain if column.gain > most else most
	var least = LEAST_WEIGHT * (most if most > 0.0 else 1.0)
	var total = 0.0
	for column in _table.strongest:
		total += column.gain if column.gain > least else least
	for column in _table.strongest:
		var weight = (column.gain if column.gain > least else least) / total
		model.measures.append({"column": _table.columns.find(column)})
		if column.is_number:
			model.measures.back()["scale"] = [column.mean, column.spread, sqrt(weight)]
		model.mismatch.append(MISMATCH * weight)
		model.is_number.append(column.is_number)
	model["in_order"] = range(model.measures.size())
	model["heaviest_first"] = Numbers.falling(model.in_order, model.mismatch)


func _scale(job):
	var scale = model.measures[job.start].get("scale", [0.0, 1.0, 1.0])
	var mean = scale[0]
	var spread = scale[1]
	var root = scale[2]
	var scaled = []
	for cell in _table.strongest[job.start].cells:
		scaled.append((cell - mean) / spread * root)
	_cells.append(scaled)
	return _table.count


func _grow(job):
	var index = model.index
	var rows = _open[index.measure.size()]
	_open[index.measure.size()] = null
	if rows.size() <= LEAF_SIZE:
		index.measure.append(-1)
		index.first.append(model.rows.size())
		index.second.append(model.rows.size() + rows.size())
		for row in rows:
			_store(row)
	else:
		index.measure.append(_widest(rows))
		index.first.append(_open.size())
		index.second.append(_open.size() + 1)
		for side in _parted(rows, _cells[index.measure.back()]):
			_add_node(side, _cells[index.measure.back()])
	if index.measure.size() < _open.size():
		job.then(self, "_grow")
	return 60 + 5 * rows.size() + 2 * LEAF_SIZE * _cells.size()


func _store(row):
	var own = []
	for cells in _cells:
		own.append(cells[row])
	model.rows.append(own)
	model.action.append(_table.range_of(_table.amounts[row]) if _table.is_axis else _table.action[row])
	model.rank.append(-row)
	model.stretch.append(_table.stretch[row] if _by_stretch else row)
	if _table.is_axis:
		model.amounts.append(_table.amounts[row])


# With its bounds in its parent's measure.
func _add_node(rows, cells):
	var low = INF
	var high = -INF
	var gaps = 0
	for row in [] if cells.empty() else rows:
		var cell = cells[row]
		if cell < low:
			low = cell
		if cell > high:
			high = cell
		elif cell != cell:
			gaps = 1
	_open.append(rows)
	model.index.low.append(low)
	model.index.high.append(high)
	model.index.gaps.append(gaps)


# The measure that adds most to the distances between a few of these rows.
func _widest(rows):
	var half = rows.size() >> 1
	var step = half >> 3 if half >= LEAF_SIZE else 1
	var widest = 0
	var most = 0.0
	for measure in _cells.size():
		var cells = _cells[measure]
		var total = 0.0
		for at in range(0, half, step):
			var gap = cells[rows[at]] - cells[rows[at + half]]
			if abs(gap) > 0.0:
				total += gap * gap if model.is_number[measure] else model.mismatch[measure]
		if total > most:
			most = total
			widest = measure
	return widest


# At the mean, or in the middle of the list where that would leave a side nearly empty.
func _parted(rows, cells):
	var total = 0.0
	var known = 0
	for row in rows:
		var cell = cells[row]
		if cell == cell:
			total += cell
			known += 1
	var mean = total / int(max(known, 1))
	var low = []
	var high = []
	for row in rows:
		if cells[row] < mean:
			low.append(row)
		else:
			high.append(row)
	if low.size() * 32 > rows.size() and high.size() * 32 > rows.size():
		return [low, high]
	var half = rows.size() >> 1
	return [Numbers.picked(rows, range(half)), Numbers.picked(rows, range(half, rows.size()))]

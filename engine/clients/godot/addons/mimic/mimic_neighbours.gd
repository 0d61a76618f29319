# Makes neighbours of the player's pairs in Godot 4, a step at a time: with Mimic's weights, in one k-d tree.
extends RefCounted

const Job := preload("mimic_job.gd")
const Numbers := preload("mimic_numbers.gd")
const PairTable := preload("mimic_pair_table.gd")

const LEAF_SIZE: int = 8
const LEAST_WEIGHT: float = 0.02
const MISMATCH: float = 2.0

# As the runtime holds a file's. It is whole once the job has run.
var model: Dictionary = {}

var _table: PairTable = null
var _by_stretch: bool = true
var _cells: Array = []
# The pairs under each node of the index.
var _open: Array = []


func build(job: Job, table: PairTable, shipped: Dictionary) -> void:
	_table = table
	if not shipped.has("is_by_stretch"):
		var stretches: Dictionary = {}
		for stretch: int in shipped.stretch:
			if stretches.has(stretch):
				break
			stretches[stretch] = true
		shipped["is_by_stretch"] = stretches.size() < shipped.stretch.size()
	_by_stretch = shipped.is_by_stretch
	model = {"kind": "neighbours", "distance": "weighted", "k": shipped.k, "index": {"roots": [0]}}
	for list: String in ["measures", "mismatch", "is_number", "rows", "action", "rank", "stretch"]:
		model[list] = []
	for list: String in ["measure", "first", "second", "low", "high", "gaps"]:
		model.index[list] = []
	if table.is_axis:
		model["amounts"] = []
	model["boost"] = Numbers.filled(table.ranks(), 1.0)
	_weigh_columns()
	_add_node(range(table.count), [])
	job.then(self, "_scale", table.strongest.size())
	job.then(self, "_grow")


func _weigh_columns() -> void:
	var most: float = 0.0
	for column: Variant in _table.strongest:
		most = column.gain if column.gain > most else most
	var least: float = LEAST_WEIGHT * (most if most > 0.0 else 1.0)
	var total: float = 0.0
	for column: Variant in _table.strongest:
		total += column.gain if column.gain > least else least
	for column: Variant in _table.strongest:
		var weight: float = (column.gain if column.gain > least else least) / total
		model.measures.append({"column": _table.columns.find(column)})
		if column.is_number:
			model.measures.back()["scale"] = [column.mean, column.spread, sqrt(weight)]
		model.mismatch.append(MISMATCH * weight)
		model.is_number.append(column.is_number)
	model["in_order"] = range(model.measures.size())
	model["heaviest_first"] = Numbers.falling(model.in_order, model.mismatch)


func _scale(job: Job) -> int:
	var scale: Array = model.measures[job.start].get("scale", [0.0, 1.0, 1.0])
	var mean: float = scale[0]
	var spread: float = scale[1]
	var root: float = scale[2]
	var scaled: Array = []
	for cell: float in _table.strongest[job.start].cells:
		scaled.append((cell - mean) / spread * root)
	_cells.append(scaled)
	return _table.count


func _grow(job: Job) -> int:
	var index: Dictionary = model.index
	var rows: Array = _open[index.measure.size()]
	_open[index.measure.size()] = null
	if rows.size() <= LEAF_SIZE:
		index.measure.append(-1)
		index.first.append(model.rows.size())
		index.second.append(model.rows.size() + rows.size())
		for row: int in rows:
			_store(row)
	else:
		index.measure.append(_widest(rows))
		index.first.append(_open.size())
		index.second.append(_open.size() + 1)
		for side: Array in _parted(rows, _cells[index.measure.back()]):
			_add_node(side, _cells[index.measure.back()])
	if index.measure.size() < _open.size():
		job.then(self, "_grow")
	return 60 + 5 * rows.size() + 2 * LEAF_SIZE * _cells.size()


func _store(row: int) -> void:
	var own: Array = []
	for cells: Array in _cells:
		own.append(cells[row])
	model.rows.append(own)
	model.action.append(_table.range_of(_table.amounts[row]) if _table.is_axis else _table.action[row])
	model.rank.append(-row)
	model.stretch.append(_table.stretch[row] if _by_stretch else row)
	if _table.is_axis:
		model.amounts.append(_table.amounts[row])


# With its bounds in its parent's measure.
func _add_node(rows: Array, cells: Array) -> void:
	var low: float = INF
	var high: float = -INF
	var gaps: int = 0
	for row: int in [] if cells.is_empty() else rows:
		var cell: float = cells[row]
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
func _widest(rows: Array) -> int:
	var half: int = rows.size() >> 1
	var step: int = half >> 3 if half >= LEAF_SIZE else 1
	var widest: int = 0
	var most: float = 0.0
	for measure: int in _cells.size():
		var cells: Array = _cells[measure]
		var total: float = 0.0
		for at: int in range(0, half, step):
			var gap: float = cells[rows[at]] - cells[rows[at + half]]
			if absf(gap) > 0.0:
				total += gap * gap if model.is_number[measure] else model.mismatch[measure]
		if total > most:
			most = total
			widest = measure
	return widest


# At the mean, or in the middle of the list where that would leave a side nearly empty.
func _parted(rows: Array, cells: Array) -> Array:
	var total: float = 0.0
	var known: int = 0
	for row: int in rows:
		var cell: float = cells[row]
		if cell == cell:
			total += cell
			known += 1
	var mean: float = total / maxi(known, 1)
	var low: Array = []
	var high: Array = []
	for row: int in rows:
		if cells[row] < mean:
			low.append(row)
		else:
			high.append(row)
	if low.size() * 32 > rows.size() and high.size() * 32 > rows.size():
		return [low, high]
	var half: int = rows.size() >> 1
	return [Numbers.picked(rows, range(half)), Numbers.picked(rows, range(half, rows.size()))]

# Small sums that the parts of learning in Godot 4 share.
extends RefCounted

const SAVED_DIGITS: int = 9
const SAMPLE_SIZE: int = 512


static func filled(size: int, value: Variant) -> Array:
	var array: Array = []
	array.resize(size)
	array.fill(value)
	return array


# Places by their falling keys. Equal ones keep their order, as Godot's sort would not.
static func falling(places: Array, keys: Array) -> Array:
	var order: Array = []
	var ordered_keys: Array = []
	for place: int in places:
		var at: int = ordered_keys.bsearch(-keys[place], false)
		ordered_keys.insert(at, -keys[place])
		order.insert(at, place)
	return order


static func picked(items: Array, places: Array) -> Array:
	var chosen: Array = []
	for place: int in places:
		chosen.append(items[place])
	return chosen


# A whole number's share, rounded down.
static func share(whole: int, parts: int, of: int) -> int:
	@warning_ignore("integer_division")
	return whole * parts / of


# Some of the numbers, evenly spaced, in rising order.
static func sample(numbers: Array) -> Array:
	var taken: Array = []
	var count: int = numbers.size()
	var size: int = mini(count, SAMPLE_SIZE)
	for place: int in size:
		@warning_ignore("integer_division")
		var number: float = numbers[place * count / size]
		if not is_nan(number):
			taken.append(number)
	taken.sort()
	return taken


# Cuts for bins of about equal counts, or a bin for each value if there are few.
static func cuts_of(sorted: Array, bins: int) -> Array:
	var steps: Array = []
	for at: int in range(1, sorted.size()):
		if sorted[at] > sorted[at - 1]:
			steps.append(at)
	var count: int = steps.size()
	steps.append(sorted.size())
	var cuts: Array = []
	var last: int = 0
	for step: int in count:
		if count < bins or (steps[step + 1] - last) * bins > sorted.size():
			last = steps[step]
			cuts.append(between(sorted[last - 1], sorted[last]))
	return cuts


# A round number near the middle, above the one and at most the other.
static func between(low: float, high: float) -> float:
	var middle: float = low / 2.0 + high / 2.0
	for digits: int in range(1, SAVED_DIGITS + 1):
		var near: float = rounded(middle, digits)
		if absf(near - middle) < (high - low) / 4.0:
			return near
	return middle if middle > low else high


# One export may read a code such as 3 as text, and the next as a number.
static func as_category(value: Variant) -> Variant:
	if value is float and value == floorf(value) and absf(value) < 1e15:
		return str(int(value))
	return value


# Seconds since 1970 keep their milliseconds.
static func rounded_time(seconds: float) -> float:
	return rounded(seconds, SAVED_DIGITS if absf(seconds) < 1000000.0 else 13)


# To so few digits that its text is short, and reads back quickly and exactly. A whole number stays.
static func rounded(number: float, digits: int = SAVED_DIGITS) -> float:
	if is_nan(number) or number == floorf(number):
		return number
	var size: float = absf(number)
	var least: float = pow(10.0, digits - 1)
	var power: float = 1.0
	for _place: int in 18:
		if size * power >= least:
			break
		power *= 10.0
	return (-1.0 if number < 0.0 else 1.0) * floorf(size * power + 0.5) / power + 0.0

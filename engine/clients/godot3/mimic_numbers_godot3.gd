# Small sums that the parts of learning in Godot 3 share.
# Generated from mimic_numbers.gd by tools/make_godot3.py.
extends Reference

const SAVED_DIGITS = 9
const SAMPLE_SIZE = 512


static func filled(size, value):
	var array = []
	array.resize(size)
	for place in array.size():
		array[place] = value
	return array


# Places by their falling keys. Equal ones keep their order, as Godot's sort would not.
static func falling(places, keys):
	var order = []
	var ordered_keys = []
	for place in places:
		var at = ordered_keys.bsearch(-keys[place], false)
		ordered_keys.insert(at, -keys[place])
		order.insert(at, place)
	return order


static func picked(items, places):
	var chosen = []
	for place in places:
		chosen.append(items[place])
	return chosen


# A whole number's share, rounded down.
static func share(whole, parts, of):
	# warning-ignore:integer_division
	return whole * parts / of


# Some of the numbers, evenly spaced, in rising order.
static func sample(numbers):
	var taken = []
	var count = numbers.size()
	var size = int(min(count, SAMPLE_SIZE))
	for place in size:
		# warning-ignore:integer_division
		var number = numbers[place * count / size]
		if not is_nan(number):
			taken.append(number)
	taken.sort()
	return taken


# Cuts for bins of about equal counts, or a bin for each value if there are few.
static func cuts_of(sorted, bins):
	var steps = []
	for at in range(1, sorted.size()):
		if sorted[at] > sorted[at - 1]:
			steps.append(at)
	var count = steps.size()
	steps.append(sorted.size())
	var cuts = []
	var last = 0
	for step in count:
		if count < bins or (steps[step + 1] - last) * bins > sorted.size():
			last = steps[step]
			cuts.append(between(sorted[last - 1], sorted[last]))
	return cuts


# A round number near the middle, above the one and at most the other.
static func between(low, high):
	var middle = low / 2.0 + high / 2.0
	for digits in range(1, SAVED_DIGITS + 1):
		var near = rounded(middle, digits)
		if abs(near - middle) < (high - low) / 4.0:
			return near
	return middle if middle > low else high


# One export may read a code such as 3 as text, and the next as a number.
static func as_category(value):
	if value is float and value == floor(value) and abs(value) < 1e15:
		return str(int(value))
	return value


# Seconds since 1970 keep their milliseconds.
static func rounded_time(seconds):
	return rounded(seconds, SAVED_DIGITS if abs(seconds) < 1000000.0 else 13)


# To so few digits that its text is short, and reads back quickly and exactly. A whole number stays.
static func rounded(number, digits = SAVED_DIGITS):
	if is_nan(number) or number == floor(number):
		return number
	var size = abs(number)
	var least = pow(10.0, digits - 1)
	var power = 1.0
	for _place in 18:
		if size * power >= least:
			break
		power *= 10.0
	return (-1.0 if number < 0.0 else 1.0) * floor(size * power + 0.5) / power + 0.0

# Lets a shipped companion go on learning in Godot 4: the player's latest pairs and verdicts, and when it refits.
# The runtime loads this from beside itself, and has the public calls.
extends RefCounted

const ActionShape := preload("mimic_action_shape.gd")
const Explaining := preload("mimic_explaining.gd")
const Fit := preload("mimic_fit.gd")
const Job := preload("mimic_job.gd")
const Loading := preload("mimic_loading.gd")
const Numbers := preload("mimic_numbers.gd")
const Saving := preload("mimic_saving.gd")
const StyleChange := preload("mimic_style_change.gd")

const MAX_FEATURES: int = 256
const MAX_VERDICTS: int = 256
const MAX_PLAYERS: int = 1024
const MAX_LOOKS: int = 1000
const LONGEST_TEXT: int = 200
const PAIRS_LOADED_AT_ONCE: int = 100
const VERDICT_AGENT: String = "verdicts"
# Work is counted in values looked at, and not in time, so that every machine learns the same.
const WORK_IN_PAIR: int = 12000
const WORK_IN_DECIDE: int = 3000
const WORK_IN_A_TURN: int = 1000
const ALL: int = 1 << 60
# After a call of `learn`, this many calls of `pair` and `decide` leave the work to the next one.
const CALLS_LEFT_TO_LEARN: int = 256


# One of the player's pairs.
class _Example:
	var state: Array = []
	var action: String = ""
	var agent: String = ""
	var time: float = NAN
	var starts_episode: bool = false
	var is_loaded: bool = false
	# Whether it was played with another export of the companion.
	var is_carried: bool = false
	# It counts from 1 for pairs that the game gave, and is 0 for a verdict's or a loaded one.
	var number: int = 0
	# The number of the latest pair when a change of style set it aside, if one has.
	var outdated_at: int = ALL
	# Its line in a save, in two parts. The second has what the file's learner says.
	var line: String = ""
	var ending: String = ""
	# For each of the file's outputs: what its learner says here.
	var shipped: Array = []
	# For each output: what the player did, as of a shape of the action.
	var played: Array = []
	var shape: int = -1


# The fits of the latest pairs. Short spans catch a change of habit that older pairs would outvote.
# The last span has no fits, and watches for a change of style.
class _Span:
	var size: int = 0
	var watches: bool = false
	var fits: Array = []
	# How many changes and finished fits beneath it there had been when its last refit began.
	var begun: int = 0
	var beneath: int = 0
	var finished: int = 0
	var spent: int = 0
	var job: Variant = null
	var making: Array = []
	var change: Variant = null


var examples: Array = []
# Each has a "state", an "action", an "instead", whether it "approves", and its "line" in a save.
# Its "missing" names the features that were looked for and had no value.
var verdicts: Array = []
var checksum: Variant = null
var has_too_many_actions: bool = false
# 1 once a file of only axes has been given an output for choices and buttons, which comes first.
var added_outputs: int = 0

var _runtime: WeakRef = null
# Pairs from before a change of style. They come back if the episode that showed the change is discarded.
var _outdated: Array = []
# The rest of a save, which `learn` takes up before it refits.
var _loading: Loading = null
var _shape: ActionShape = null
# With a file: the parts that the player has used, which the file may lack.
var _parts: ActionShape = ActionShape.new()
var _shapes: int = 0
var _has_reported_actions: bool = false
var _discovers: bool = false
var _players: Dictionary = {}
# The number of the first pair of each player's unfinished episode, and that of the latest pair.
var _episode_starts: Dictionary = {}
var _last_number: int = 0
var _spellings: Dictionary = {}
var _spans: Array = []
var _changes: int = 0
var _finished: int = 0
var _calls_left_to_learn: int = 0


func start(runtime: Variant) -> void:
	_runtime = weakref(runtime)
	if runtime._file.is_empty():
		_shape = ActionShape.new()
		runtime._take_up(_shape.file())
	var file: Dictionary = runtime._file
	checksum = file.get("sha256")
	var learning: Dictionary = file.get("learning", {})
	var in_use: int = runtime.features.size()
	for feature: Dictionary in learning.get("features", []):
		feature["is_unused"] = true
		file.features.append(feature)
		runtime._take_up_feature(feature, file.features.size() - 1)
	runtime.features.resize(in_use)
	for list: String in learning.get("lists", []):
		runtime._lengths[list] = 0
	for place: Variant in learning.get("inputs", range(file.features.size())):
		file.features[int(place)]["is_input"] = true
	_discovers = learning.is_empty()
	_drop_fits()


func has_file() -> bool:
	return _shape == null


func pair(state: Variant, action: Variant, agent: String, time: float) -> void:
	var values: Array = read(state)
	if values.count(null) == values.size():
		_runtime.get_ref()._report_unusable(state)
	_add(values, taught(action), agent, time)
	work_unless_left_to_learn(WORK_IN_PAIR, false)


func learn(milliseconds: float) -> bool:
	var end: float = Time.get_ticks_usec() + milliseconds * 1000.0
	_calls_left_to_learn = maxi(_calls_left_to_learn, CALLS_LEFT_TO_LEARN)
	while Time.get_ticks_usec() < end:
		if not work(WORK_IN_A_TURN, true):
			return false
	return work(0, true)


# For a controller: however many calls a frame has, none of them does any of the work.
func learn_in_frame(milliseconds: float) -> void:
	_calls_left_to_learn = 1 << 30
	learn(milliseconds)


func forget() -> void:
	var runtime: Variant = _runtime.get_ref()
	_loading = null
	examples = []
	_outdated = []
	verdicts = []
	_players = {}
	_parts.take_from(runtime._layout)
	_parts = ActionShape.new()
	if added_outputs > 0:
		runtime._outputs.pop_front()
	if _shape != null:
		_shape = ActionShape.new()
		runtime._take_up_actions(_shape.file())
	if _shape != null or added_outputs > 0:
		runtime._minds = {}
	added_outputs = 0
	_drop_fits()


func end_episode(agent: String, discard: bool = false) -> void:
	if discard:
		_drop_episode(agent)
	if agent == "":
		_players.clear()
		_episode_starts.clear()
	else:
		_players.erase(agent)
		_episode_starts.erase(agent)


func _drop_episode(agent: String) -> void:
	var others: Array = []
	var first: int = ALL
	for example: _Example in _outdated + examples:
		if (agent != "" and example.agent != agent) or example.number < _episode_starts.get(example.agent, ALL):
			others.append(example)
		elif first == ALL:
			first = example.number
	if first == ALL:
		return
	_outdated = []
	examples = []
	for example: _Example in others:
		if example.outdated_at < first:
			_outdated.append(example)
		else:
			example.outdated_at = ALL
			examples.append(example)
	_refit_all()


func _set_aside_before(first: _Example) -> void:
	var count: int = examples.find(first)
	if count <= 0:
		return
	for place: int in count:
		examples[place].outdated_at = _last_number
		_outdated.append(examples[place])
	examples = Numbers.picked(examples, range(count, examples.size()))
	_refit_all()


# The fits that are finished go on answering until the next ones are.
func _refit_all() -> void:
	_changes += examples.size()
	for span: _Span in _spans:
		span.job = null
	drop_oldest()


func saved() -> String:
	_go_on_loading(ALL)
	return Saving.text_of(_runtime.get_ref(), self)


func load_saved(text: String) -> String:
	var runtime: Variant = _runtime.get_ref()
	var loading: Loading = Loading.new()
	var trouble: String = loading.open(runtime, self, text)
	if trouble != "":
		return trouble
	forget()
	loading.read_verdicts(runtime, self)
	var first: int = loading.lines.size() - verdicts.size() - PAIRS_LOADED_AT_ONCE
	if first > 0 and _calls_left_to_learn > 0:
		loading.start_at(first)
		while loading.read_line(runtime, self):
			pass
		_take_loaded(loading.examples)
		work(ALL, true)
		loading.start_at(0)
		_loading = loading
	else:
		_loading = loading
		work(ALL, true)
	return ""


# Returns the work that is left over.
func _go_on_loading(amount: int) -> int:
	while _loading != null and amount > 0:
		var loading: Loading = _loading
		amount -= WORK_IN_A_TURN
		if not loading.read_line(_runtime.get_ref(), self) and loading == _loading:
			_loading = null
			_take_loaded(loading.examples)
			if loading.damage() != "":
				_runtime.get_ref()._report(loading.damage())
	return amount


# They take the place of any that were loaded before, and come before those that the game has given since.
func _take_loaded(loaded: Array) -> void:
	for example: _Example in examples:
		if not example.is_loaded:
			loaded.append(example)
	_outdated = []
	examples = loaded
	_refit_all()


func explanation(steps: Array) -> String:
	return Explaining.of(_runtime.get_ref(), steps)


func _drop_fits() -> void:
	_spans = []
	for size: int in [ALL, 400, 48, StyleChange.PAIRS]:
		_spans.append(_Span.new())
		_spans.back().size = size
	_spans.back().watches = true
	_changes = examples.size()


# Pairs.


# Reads a state. Where no file says which features there are, they are taken from the player's states.
func read(state: Variant) -> Array:
	var runtime: Variant = _runtime.get_ref()
	runtime._looks = MAX_LOOKS if _discovers else 0
	var values: Array = runtime._state(state)
	runtime._looks = 0
	return values


# The place of a new feature, or null.
func discover(path: String) -> Variant:
	var runtime: Variant = _runtime.get_ref()
	var known: Array = runtime._file.features
	if known.size() >= MAX_FEATURES:
		var words: String = "The states have had over %d features, and no more are learned from."
		runtime._report(words % MAX_FEATURES + " Give fewer, under names that stay the same.")
		runtime._looks = 0
		_discovers = false
		return null
	known.append({"name": path, "sent_name": path, "sent_as": {"kind": "any"}, "is_input": true, "is_discovered": true})
	runtime._take_up_feature(known.back(), known.size() - 1)
	return known.size() - 1


# The text of an action that the player took, or "". The action's shape is learned too.
func taught(action: Variant) -> String:
	var runtime: Variant = _runtime.get_ref()
	if _shape != null and _shape.grow(runtime, action):
		var file: Dictionary = _shape.file()
		_shapes += 1
		if file.outputs.size() == runtime._outputs.size():
			runtime._take_up_layout(file.layout)
		else:
			runtime._take_up_actions(file)
			runtime._minds = {}
			_drop_fits()
	elif _shape == null and _parts.grow(runtime, action):
		var axes: Array = _parts.add_to(runtime._layout)
		_shapes += 1
		if axes.size() > 0:
			var words: String = "The companion's file has no axis for %s, so it plays without that."
			runtime._report(words % runtime._some_of(axes) + " Teach it in Mimic, and export the companion again.")
	var text: String = runtime._merged(runtime._whole_text(action))
	if text != "" and runtime._outputs[0].has("axis"):
		var only_numbers: String = runtime._without_numbers(runtime.NO_KEY)
		if runtime._without_numbers(text) != only_numbers:
			_add_choices(runtime, only_numbers)
	return text


# The player has used a button or a word, and the file has only axes.
func _add_choices(runtime: Variant, only_numbers: String) -> void:
	runtime._outputs.push_front(_parts.always(only_numbers))
	runtime._take_up_output(runtime._outputs[0])
	added_outputs = 1
	_shapes += 1
	runtime._minds = {}
	_drop_fits()


func _add(values: Array, action: String, agent: String, time: float) -> void:
	var runtime: Variant = _runtime.get_ref()
	if action == "":
		runtime._report("A pair has no action, so it teaches nothing. Give a name, a number or a dictionary.")
	var example: _Example = example_of(values, action, agent, time)
	if action != "" and runtime.max_pairs > 0 and example.state.count(null) < example.state.size():
		example.line = Saving.pair_line(runtime, example)
		if agent != VERDICT_AGENT:
			_number(example)
		prepare(example, _players)
		examples.append(example)
		drop_oldest()


func _number(example: _Example) -> void:
	_last_number += 1
	example.number = _last_number
	if _episode_starts.size() >= MAX_PLAYERS:
		_episode_starts.clear()
	if not _episode_starts.has(example.agent):
		_episode_starts[example.agent] = example.number


func example_of(values: Array, action: String, agent: String, time: float) -> _Example:
	var example: _Example = _Example.new()
	example.state = kept(values)
	example.action = action
	example.agent = agent
	example.time = Numbers.rounded_time(time)
	return example


# Places a pair in its player's episode, and notes what the file's learner says there.
func prepare(example: _Example, episodes: Dictionary) -> void:
	var runtime: Variant = _runtime.get_ref()
	for place: int in example.state.size():
		if example.state[place] != null and runtime._file.features[place].erase("is_unused"):
			runtime.features.append(runtime._file.features[place].sent_name)
	var last: Variant = null if example.agent == VERDICT_AGENT else episodes.get(example.agent)
	if last != null and last.size() != runtime._outputs.size():
		last = null
	if episodes.size() >= MAX_PLAYERS:
		episodes.clear()
	example.starts_episode = last == null
	var now: Array = []
	for place: int in runtime._outputs.size():
		now.append(recall(example, place, null if last == null else last[place]))
		if has_file() and example.shipped.size() == place - added_outputs:
			example.shipped.append(_answer_in(runtime._advice(now[place].state), runtime._output))
	example.ending = Saving.ending(runtime, example.shipped)
	episodes[example.agent] = now


# What the file's learner says for one output.
func shipped_answer(example: _Example, place: int) -> Array:
	if not has_file():
		return [null, null, null]
	if place < added_outputs:
		return [_runtime.get_ref()._outputs[0].actions[0], null, null]
	return example.shipped[place - added_outputs]


func held() -> int:
	return _outdated.size() + examples.size()


func drop_oldest() -> void:
	var most: int = _runtime.get_ref().max_pairs
	while held() > maxi(most, 0):
		var oldest: Array = examples if _outdated.is_empty() else _outdated
		oldest.pop_front()
	_changes += 1
	if examples.is_empty():
		_drop_fits()


# The player's episode as of a pair, with its derived features. That output is then the one that decides.
func recall(example: _Example, place: int, last: Variant) -> Variant:
	var runtime: Variant = _runtime.get_ref()
	var state: Array = example.state.duplicate()
	state.resize(runtime._file.features.size())
	var action: Variant = played(example)[place][0]
	runtime._output = runtime._outputs[place]
	var mind: Variant = runtime._next_mind(last, state, example.time)
	mind.memory[0] = action
	return mind


func played(example: _Example) -> Array:
	if example.shape != _shapes:
		var runtime: Variant = _runtime.get_ref()
		example.shape = _shapes
		example.played = []
		for output: Dictionary in runtime._outputs:
			runtime._output = output
			example.played.append(_part_of(runtime, example.action))
	return example.played


# The deciding output's share of a whole action, spelled as the file spells it: a table's True or 1 is true.
func _part_of(runtime: Variant, action: String) -> Array:
	if runtime._output.has("axis"):
		var amount: Variant = runtime._amount_in(action)
		return [runtime._range_of(amount), null, amount]
	var own: String = runtime._without_numbers(action)
	var known: Array = runtime._output.actions
	if known.is_empty() or known.has(own):
		return [own, null, null]
	for place: int in range(known.size() - 1, -1, -1) if _spellings.is_empty() else []:
		_spellings[_unspelled(runtime, known[place])] = known[place]
	for button: Dictionary in [] if runtime._is_word(own) else runtime._layout.buttons:
		# A whole number other than 0 and 1 is a further choice, which the file took for a button.
		var number: float = runtime._as_number(runtime._cells(own)[button.cell])
		if number != floorf(number) or number == 0.0 or number == 1.0:
			own = runtime._with_part(button, runtime._value_of(button, own), own)
	return [_spellings.get(_unspelled(runtime, own), own), null, null]


func _unspelled(runtime: Variant, action: String) -> String:
	var text: String = ""
	for cell: String in action.split("|"):
		var number: Variant = {"true": 1.0, "false": 0.0}.get(cell.to_lower(), runtime._number_in(cell))
		text += (cell if number == null or is_nan(number) else runtime._number_text(number)) + "|"
	return text


# The values that it learns from, just as a save will give them back.
func kept(values: Array) -> Array:
	var known: Array = _runtime.get_ref()._file.features
	var own: Array = []
	own.resize(values.size())
	for place: int in values.size():
		var value: Variant = values[place]
		if not known[place].has("is_input") or known[place].has("derived"):
			continue
		if value is float:
			own[place] = Numbers.rounded(value)
		elif not (value is String and value.length() > LONGEST_TEXT):
			own[place] = value
	return own


func _answer_in(advice: Dictionary, output: Dictionary) -> Array:
	var ranked: Array = advice.ranked
	if ranked.is_empty():
		return [null, null, null]
	if not output.has("axis"):
		var waits: bool = output.pace != null and ranked[0] == output.pace.idle and ranked.size() > 1
		return [ranked[0], ranked[1] if waits else null, null]
	var typical: float = output.axis.typical[output.actions.find(ranked[0])]
	return [ranked[0], null, Numbers.rounded(typical if advice.amount == null else advice.amount)]


# What it learned in the game, if that is to answer here for the deciding output.
func reconsidered(place: int, shipped: Dictionary) -> Dictionary:
	if examples.is_empty():
		return shipped
	var runtime: Variant = _runtime.get_ref()
	var answer: Array = _answer_in(shipped, runtime._output)
	for at: int in range(_spans.size() - 1, -1, -1):
		var fits: Array = _spans[at].fits
		var advice: Variant = null if fits.is_empty() else fits[place].advise(runtime, shipped.state, shipped, answer)
		if advice != null:
			return advice
	return shipped


# The player's verdicts.


func judge(state: Array, action: String, approves: bool, instead: Variant) -> void:
	var wanted: String = action if approves else _completed(taught(instead), action)
	var verdict: Dictionary = verdict_of(state, approves, action, "" if approves else wanted)
	verdict["line"] = Saving.verdict_line(_runtime.get_ref(), verdict)
	keep_verdict(verdict)
	if wanted != "":
		_add(state, wanted, VERDICT_AGENT, NAN)


# A verdict on an action that it did not choose. The state and the action are as the game would give them.
func judge_value(state: Variant, action: Variant, approves: bool, instead: Variant) -> void:
	var values: Array = read(state)
	var text: String = taught(action)
	if text != "" and values.count(null) < values.size():
		judge(values, text, approves, instead)


func verdict_of(values: Array, approves: bool, action: String, instead: String) -> Dictionary:
	var known: Array = _runtime.get_ref()._file.features
	var state: Array = kept(values)
	var missing: Array = []
	for place: int in state.size():
		if state[place] == null and known[place].has("is_input") and not known[place].has("derived"):
			missing.append(known[place].sent_name)
	return {"state": state, "missing": missing, "approves": approves, "action": action, "instead": instead}


# What an Instead leaves out stays as it was.
func _completed(instead: String, action: String) -> String:
	var runtime: Variant = _runtime.get_ref()
	if instead == "" or runtime._is_word(instead) or runtime._is_word(action) or runtime._outputs.size() == 1:
		return instead
	var cells: Array = runtime._cells(action)
	var given: Array = Array(instead.split("|"))
	cells += runtime._filled(given.size() - cells.size(), "")
	for at: int in cells.size():
		if at < given.size() and given[at] != "":
			cells[at] = given[at]
	return runtime._join(cells, "|")


func keep_verdict(verdict: Dictionary) -> void:
	for place: int in range(verdicts.size() - 1, -1, -1):
		if verdicts[place].line == verdict.line:
			verdicts.remove_at(place)
	verdicts.append(verdict)
	if verdicts.size() > MAX_VERDICTS:
		verdicts.pop_front()


# Those that were given in this very state, as speakers for the deciding output.
func speakers(state: Array) -> Array:
	var found: Array = []
	if verdicts.is_empty():
		return found
	var runtime: Variant = _runtime.get_ref()
	var values: Array = kept(state)
	for verdict: Dictionary in verdicts:
		if not _is_own_state(verdict, values, runtime._file.features):
			continue
		var judged: Array = _part_of(runtime, verdict.action)
		var wanted: Array = judged if verdict.approves else [null, null, null]
		if verdict.instead != "":
			wanted = _part_of(runtime, verdict.instead)
		var bars: bool = judged[0] != null and judged[0] != wanted[0] and not Explaining.is_only_numbers(judged[0])
		var says: String = "approved it" if verdict.approves else "rejected " + verdict.action
		var directive: Dictionary = {"kind": "reject" if bars else "approve", "because": "the player %s here" % says}
		directive["action"] = judged[0] if bars else wanted[0]
		directive["instead"] = wanted[0]
		directive["amount"] = wanted[2]
		if directive.action != null:
			found.append([directive, true])
	return found


# A feature that came after the verdict, in a state or in a later export, has no say.
func _is_own_state(verdict: Dictionary, values: Array, known: Array) -> bool:
	var state: Array = verdict.state
	for place: int in values.size():
		var own: Variant = Numbers.as_category(state[place]) if place < state.size() else null
		var given: Variant = Numbers.as_category(values[place])
		var agrees: bool = typeof(own) == typeof(given) and own == given
		if not agrees and (own != null or verdict.missing.has(known[place].sent_name)):
			return false
	return true


# Refitting, a step at a time.


func work_unless_left_to_learn(amount: int, is_eager: bool) -> void:
	if _calls_left_to_learn > 0:
		_calls_left_to_learn -= 1
	elif _loading != null or not examples.is_empty():
		work(amount, is_eager)


# Returns whether any is left. Unless it is eager, it lets a few pairs gather before it starts.
func work(amount: int, is_eager: bool) -> bool:
	amount = _go_on_loading(amount)
	if _loading != null:
		return true
	var span: _Span = _next_span(is_eager)
	while span != null and amount > 0:
		var job: Job = span.job
		job.runtime = _runtime.get_ref()
		job.learning = self
		var turn: int = 0
		while turn < WORK_IN_A_TURN and not job.is_done():
			turn += job.step()
		job.runtime = null
		job.learning = null
		amount -= turn
		span.spent += turn if span.size == ALL else 2 * turn
		if job.is_done():
			_finish(span)
		span = _next_span(is_eager)
	return span != null


func _finish(span: _Span) -> void:
	span.job = null
	if span.watches:
		var first: _Example = span.change.first_pair
		span.change = null
		if first != null:
			_set_aside_before(first)
		return
	span.fits = span.making
	_finished += 1
	span.finished = _finished
	if has_too_many_actions and not _has_reported_actions:
		_has_reported_actions = true
		var words: String = "The player has used over %d actions, and only that many of the latest are learned."
		words += " If a stick gives them, make that part an axis in Mimic, and export the companion again."
		_runtime.get_ref()._report(words % Fit.PairTable.MAX_ACTIONS)


# Starts the refits that are due, and gives the span whose refit has had the least work.
# That of all the pairs gets a double share.
func _next_span(is_eager: bool) -> _Span:
	var next: _Span = null
	var beneath: _Span = null
	var is_settled: bool = true
	for span: _Span in _spans:
		var is_whole: bool = span.size == ALL
		if examples.size() <= (0 if is_whole else StyleChange.FEWEST if span.watches else span.size):
			span.fits = []
			span.job = null
			continue
		var waiting: int = _changes - span.begun
		var has_moved: bool = span.beneath != (0 if beneath == null else beneath.finished)
		var is_stale: bool = waiting > 0 or (has_moved and not span.watches)
		var is_due: bool = waiting * 100 > examples.size() if is_whole else waiting * 6 > span.size
		if span.watches:
			is_due = waiting > StyleChange.INTERVAL
		if span.job == null and (is_due or (is_eager and is_settled and is_stale)):
			_begin(span, beneath)
		if span.job != null and (next == null or span.spent <= next.spent):
			next = span
		is_settled = is_settled and span.job == null
		if not span.fits.is_empty():
			beneath = span
	return next


func _begin(span: _Span, beneath: _Span) -> void:
	span.begun = _changes
	span.beneath = 0 if beneath == null else beneath.finished
	span.spent = ALL
	for other: _Span in _spans:
		if other.job != null and other.spent < span.spent:
			span.spent = other.spent
	span.spent = 0 if span.spent == ALL else span.spent
	var count: int = examples.size()
	var latest: Array = examples.duplicate()
	if span.size < count:
		latest = Numbers.picked(examples, range(count - span.size, count))
	var job: Job = Job.new()
	job.runtime = _runtime.get_ref()
	job.learning = self
	span.making = []
	if span.watches:
		span.change = StyleChange.new()
		span.change.find(job, latest)
	for place: int in 0 if span.watches else job.runtime._outputs.size():
		span.making.append(Fit.new())
		span.making[place].learn(job, latest, place, span.size == ALL, null if beneath == null else beneath.fits[place])
	job.runtime = null
	job.learning = null
	span.job = job

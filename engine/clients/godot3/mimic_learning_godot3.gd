# Lets a shipped companion go on learning in Godot 3: the player's latest pairs and verdicts, and when it refits.
# Generated from mimic_learning.gd by tools/make_godot3.py.
# The runtime loads this from beside itself, and has the public calls.
extends Reference

const ActionShape = preload("mimic_action_shape_godot3.gd")
const Explaining = preload("mimic_explaining_godot3.gd")
const Fit = preload("mimic_fit_godot3.gd")
const Job = preload("mimic_job_godot3.gd")
const Loading = preload("mimic_loading_godot3.gd")
const Numbers = preload("mimic_numbers_godot3.gd")
const Saving = preload("mimic_saving_godot3.gd")
const StyleChange = preload("mimic_style_change_godot3.gd")

const MAX_FEATURES = 256
const MAX_VERDICTS = 256
const MAX_PLAYERS = 1024
const MAX_LOOKS = 1000
const LONGEST_TEXT = 200
const PAIRS_LOADED_AT_ONCE = 100
const VERDICT_AGENT = "verdicts"
# Work is counted in values looked at, and not in time, so that every machine learns the same.
const WORK_IN_PAIR = 12000
const WORK_IN_DECIDE = 3000
const WORK_IN_A_TURN = 1000
const ALL = 1 << 60
# After a call of `learn`, this many calls of `pair` and `decide` leave the work to the next one.
const CALLS_LEFT_TO_LEARN = 256


# One of the player's pairs.
class _Example:
	var state = []
	var action = ""
	var agent = ""
	var time = NAN
	var starts_episode = false
	var is_loaded = false
	# Whether it was played with another export of the companion.
	var is_carried = false
	# It counts from 1 for pairs that the game gave, and is 0 for a verdict's or a loaded one.
	var number = 0
	# The number of the latest pair when a change of style set it aside, if one has.
	var outdated_at = ALL
	# Its line in a save, in two parts. The second has what the file's learner says.
	var line = ""
	var ending = ""
	# For each of the file's outputs: what its learner says here.
	var shipped = []
	# For each output: what the player did, as of a shape of the action.
	var played = []
	var shape = -1


# The fits of the latest pairs. Short spans catch a change of habit that older pairs would outvote.
# The last span has no fits, and watches for a change of style.
class _Span:
	var size = 0
	var watches = false
	var fits = []
	# How many changes and finished fits beneath it there had been when its last refit began.
	var begun = 0
	var beneath = 0
	var finished = 0
	var spent = 0
	var job = null
	var making = []
	var change = null


var examples = []
# Each has a "state", an "action", an "instead", whether it "approves", and its "line" in a save.
# Its "missing" names the features that were looked for and had no value.
var verdicts = []
var checksum = null
var has_too_many_actions = false
# 1 once a file of only axes has been given an output for choices and buttons, which comes first.
var added_outputs = 0

var _runtime = null
# Pairs from before a change of style. They come back if the episode that showed the change is discarded.
var _outdated = []
# The rest of a save, which `learn` takes up before it refits.
var _loading = null
var _shape = null
# With a file: the parts that the player has used, which the file may lack.
var _parts = ActionShape.new()
var _shapes = 0
var _has_reported_actions = false
var _discovers = false
var _players = {}
# The number of the first pair of each player's unfinished episode, and that of the latest pair.
var _episode_starts = {}
var _last_number = 0
var _spellings = {}
var _spans = []
var _changes = 0
var _finished = 0
var _calls_left_to_learn = 0


func start(runtime):
	_runtime = weakref(runtime)
	if runtime._file.empty():
		_shape = ActionShape.new()
		runtime._take_up(_shape.file())
	var file = runtime._file
	checksum = file.get("sha256")
	var learning = file.get("learning", {})
	var in_use = runtime.features.size()
	for feature in learning.get("features", []):
		feature["is_unused"] = true
		file.features.append(feature)
		runtime._take_up_feature(feature, file.features.size() - 1)
	runtime.features.resize(in_use)
	for list in learning.get("lists", []):
		runtime._lengths[list] = 0
	for place in learning.get("inputs", range(file.features.size())):
		file.features[int(place)]["is_input"] = true
	_discovers = learning.empty()
	_drop_fits()


func has_file():
	return _shape == null


func pair(state, action, agent, time):
	var values = read(state)
	if values.count(null) == values.size():
		_runtime.get_ref()._report_unusable(state)
	_add(values, taught(action), agent, time)
	work_unless_left_to_learn(WORK_IN_PAIR, false)


func learn(milliseconds):
	var end = OS.get_ticks_usec() + milliseconds * 1000.0
	_calls_left_to_learn = int(max(_calls_left_to_learn, CALLS_LEFT_TO_LEARN))
	while OS.get_ticks_usec() < end:
		if not work(WORK_IN_A_TURN, true):
			return false
	return work(0, true)


# For a controller: however many calls a frame has, none of them does any of the work.
func learn_in_frame(milliseconds):
	_calls_left_to_learn = 1 << 30
	learn(milliseconds)


func forget():
	var runtime = _runtime.get_ref()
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


func end_episode(agent, discard = false):
	if discard:
		_drop_episode(agent)
	if agent == "":
		_players.clear()
		_episode_starts.clear()
	else:
		_players.erase(agent)
		_episode_starts.erase(agent)


func _drop_episode(agent):
	var others = []
	var first = ALL
	for example in _outdated + examples:
		if (agent != "" and example.agent != agent) or example.number < _episode_starts.get(example.agent, ALL):
			others.append(example)
		elif first == ALL:
			first = example.number
	if first == ALL:
		return
	_outdated = []
	examples = []
	for example in others:
		if example.outdated_at < first:
			_outdated.append(example)
		else:
			example.outdated_at = ALL
			examples.append(example)
	_refit_all()


func _set_aside_before(first):
	var count = examples.find(first)
	if count <= 0:
		return
	for place in count:
		examples[place].outdated_at = _last_number
		_outdated.append(examples[place])
	examples = Numbers.picked(examples, range(count, examples.size()))
	_refit_all()


# The fits that are finished go on answering until the next ones are.
func _refit_all():
	_changes += examples.size()
	for span in _spans:
		span.job = null
	drop_oldest()


func saved():
	_go_on_loading(ALL)
	return Saving.text_of(_runtime.get_ref(), self)


func load_saved(text):
	var runtime = _runtime.get_ref()
	var loading = Loading.new()
	var trouble = loading.open(runtime, self, text)
	if trouble != "":
		return trouble
	forget()
	loading.read_verdicts(runtime, self)
	var first = loading.lines.size() - verdicts.size() - PAIRS_LOADED_AT_ONCE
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
func _go_on_loading(amount):
	while _loading != null and amount > 0:
		var loading = _loading
		amount -= WORK_IN_A_TURN
		if not loading.read_line(_runtime.get_ref(), self) and loading == _loading:
			_loading = null
			_take_loaded(loading.examples)
			if loading.damage() != "":
				_runtime.get_ref()._report(loading.damage())
	return amount


# They take the place of any that were loaded before, and come before those that the game has given since.
func _take_loaded(loaded):
	for example in examples:
		if not example.is_loaded:
			loaded.append(example)
	_outdated = []
	examples = loaded
	_refit_all()


func explanation(steps):
	return Explaining.of(_runtime.get_ref(), steps)


func _drop_fits():
	_spans = []
	for size in [ALL, 400, 48, StyleChange.PAIRS]:
		_spans.append(_Span.new())
		_spans.back().size = size
	_spans.back().watches = true
	_changes = examples.size()


# Pairs.


# Reads a state. Where no file says which features there are, they are taken from the player's states.
func read(state):
	var runtime = _runtime.get_ref()
	runtime._looks = MAX_LOOKS if _discovers else 0
	var values = runtime._state(state)
	runtime._looks = 0
	return values


# The place of a new feature, or null.
func discover(path):
	var runtime = _runtime.get_ref()
	var known = runtime._file.features
	if known.size() >= MAX_FEATURES:
		var words = "The states have had over %d features, and no more are learned from."
		runtime._report(words % MAX_FEATURES + " Give fewer, under names that stay the same.")
		runtime._looks = 0
		_discovers = false
		return null
	known.append({"name": path, "sent_name": path, "sent_as": {"kind": "any"}, "is_input": true, "is_discovered": true})
	runtime._take_up_feature(known.back(), known.size() - 1)
	return known.size() - 1


# The text of an action that the player took, or "". The action's shape is learned too.
func taught(action):
	var runtime = _runtime.get_ref()
	if _shape != null and _shape.grow(runtime, action):
		var file = _shape.file()
		_shapes += 1
		if file.outputs.size() == runtime._outputs.size():
			runtime._take_up_layout(file.layout)
		else:
			runtime._take_up_actions(file)
			runtime._minds = {}
			_drop_fits()
	elif _shape == null and _parts.grow(runtime, action):
		var axes = _parts.add_to(runtime._layout)
		_shapes += 1
		if axes.size() > 0:
			var words = "The companion's file has no axis for %s, so it plays without that."
			runtime._report(words % runtime._some_of(axes) + " Teach it in Mimic, and export the companion again.")
	var text = runtime._merged(runtime._whole_text(action))
	if text != "" and runtime._outputs[0].has("axis"):
		var only_numbers = runtime._without_numbers(runtime.NO_KEY)
		if runtime._without_numbers(text) != only_numbers:
			_add_choices(runtime, only_numbers)
	return text


# The player has used a button or a word, and the file has only axes.
func _add_choices(runtime, only_numbers):
	runtime._outputs.push_front(_parts.always(only_numbers))
	runtime._take_up_output(runtime._outputs[0])
	added_outputs = 1
	_shapes += 1
	runtime._minds = {}
	_drop_fits()


func _add(values, action, agent, time):
	var runtime = _runtime.get_ref()
	if action == "":
		runtime._report("A pair has no action, so it teaches nothing. Give a name, a number or a dictionary.")
	var example = example_of(values, action, agent, time)
	if action != "" and runtime.max_pairs > 0 and example.state.count(null) < example.state.size():
		example.line = Saving.pair_line(runtime, example)
		if agent != VERDICT_AGENT:
			_number(example)
		prepare(example, _players)
		examples.append(example)
		drop_oldest()


func _number(example):
	_last_number += 1
	example.number = _last_number
	if _episode_starts.size() >= MAX_PLAYERS:
		_episode_starts.clear()
	if not _episode_starts.has(example.agent):
		_episode_starts[example.agent] = example.number


func example_of(values, action, agent, time):
	var example = _Example.new()
	example.state = kept(values)
	example.action = action
	example.agent = agent
	example.time = Numbers.rounded_time(time)
	return example


# Places a pair in its player's episode, and notes what the file's learner says there.
func prepare(example, episodes):
	var runtime = _runtime.get_ref()
	for place in example.state.size():
		if example.state[place] != null and runtime._file.features[place].erase("is_unused"):
			runtime.features.append(runtime._file.features[place].sent_name)
	var last = null if example.agent == VERDICT_AGENT else episodes.get(example.agent)
	if last != null and last.size() != runtime._outputs.size():
		last = null
	if episodes.size() >= MAX_PLAYERS:
		episodes.clear()
	example.starts_episode = last == null
	var now = []
	for place in runtime._outputs.size():
		now.append(recall(example, place, null if last == null else last[place]))
		if has_file() and example.shipped.size() == place - added_outputs:
			example.shipped.append(_answer_in(runtime._advice(now[place].state), runtime._output))
	example.ending = Saving.ending(runtime, example.shipped)
	episodes[example.agent] = now


# What the file's learner says for one output.
func shipped_answer(example, place):
	if not has_file():
		return [null, null, null]
	if place < added_outputs:
		return [_runtime.get_ref()._outputs[0].actions[0], null, null]
	return example.shipped[place - added_outputs]


func held():
	return _outdated.size() + examples.size()


func drop_oldest():
	var most = _runtime.get_ref().max_pairs
	while held() > int(max(most, 0)):
		var oldest = examples if _outdated.empty() else _outdated
		oldest.pop_front()
	_changes += 1
	if examples.empty():
		_drop_fits()


# The player's episode as of a pair, with its derived features. That output is then the one that decides.
func recall(example, place, last):
	var runtime = _runtime.get_ref()
	var state = example.state.duplicate()
	state.resize(runtime._file.features.size())
	var action = played(example)[place][0]
	runtime._output = runtime._outputs[place]
	var mind = runtime._next_mind(last, state, example.time)
	mind.memory[0] = action
	return mind


func played(example):
	if example.shape != _shapes:
		var runtime = _runtime.get_ref()
		example.shape = _shapes
		example.played = []
		for output in runtime._outputs:
			runtime._output = output
			example.played.append(_part_of(runtime, example.action))
	return example.played


# The deciding output's share of a whole action, spelled as the file spells it: a table's True or 1 is true.
func _part_of(runtime, action):
	if runtime._output.has("axis"):
		var amount = runtime._amount_in(action)
		return [runtime._range_of(amount), null, amount]
	var own = runtime._without_numbers(action)
	var known = runtime._output.actions
	if known.empty() or known.has(own):
		return [own, null, null]
	for place in range(known.size() - 1, -1, -1) if _spellings.empty() else []:
		_spellings[_unspelled(runtime, known[place])] = known[place]
	for button in [] if runtime._is_word(own) else runtime._layout.buttons:
		# A whole number other than 0 and 1 is a further choice, which the file took for a button.
		var number = runtime._as_number(runtime._cells(own)[button.cell])
		if number != floor(number) or number == 0.0 or number == 1.0:
			own = runtime._with_part(button, runtime._value_of(button, own), own)
	return [_spellings.get(_unspelled(runtime, own), own), null, null]


func _unspelled(runtime, action):
	var text = ""
	for cell in action.split("|"):
		var number = {"true": 1.0, "false": 0.0}.get(cell.to_lower(), runtime._number_in(cell))
		text += (cell if number == null or is_nan(number) else runtime._number_text(number)) + "|"
	return text


# The values that it learns from, just as a save will give them back.
func kept(values):
	var known = _runtime.get_ref()._file.features
	var own = []
	own.resize(values.size())
	for place in values.size():
		var value = values[place]
		if not known[place].has("is_input") or known[place].has("derived"):
			continue
		if value is float:
			own[place] = Numbers.rounded(value)
		elif not (value is String and value.length() > LONGEST_TEXT):
			own[place] = value
	return own


func _answer_in(advice, output):
	var ranked = advice.ranked
	if ranked.empty():
		return [null, null, null]
	if not output.has("axis"):
		var waits = output.pace != null and ranked[0] == output.pace.idle and ranked.size() > 1
		return [ranked[0], ranked[1] if waits else null, null]
	var typical = output.axis.typical[output.actions.find(ranked[0])]
	return [ranked[0], null, Numbers.rounded(typical if advice.amount == null else advice.amount)]


# What it learned in the game, if that is to answer here for the deciding output.
func reconsidered(place, shipped):
	if examples.empty():
		return shipped
	var runtime = _runtime.get_ref()
	var answer = _answer_in(shipped, runtime._output)
	for at in range(_spans.size() - 1, -1, -1):
		var fits = _spans[at].fits
		var advice = null if fits.empty() else fits[place].advise(runtime, shipped.state, shipped, answer)
		if advice != null:
			return advice
	return shipped


# The player's verdicts.


func judge(state, action, approves, instead):
	var wanted = action if approves else _completed(taught(instead), action)
	var verdict = verdict_of(state, approves, action, "" if approves else wanted)
	verdict["line"] = Saving.verdict_line(_runtime.get_ref(), verdict)
	keep_verdict(verdict)
	if wanted != "":
		_add(state, wanted, VERDICT_AGENT, NAN)


# A verdict on an action that it did not choose. The state and the action are as the game would give them.
func judge_value(state, action, approves, instead):
	var values = read(state)
	var text = taught(action)
	if text != "" and values.count(null) < values.size():
		judge(values, text, approves, instead)


func verdict_of(values, approves, action, instead):
	var known = _runtime.get_ref()._file.features
	var state = kept(values)
	var missing = []
	for place in state.size():
		if state[place] == null and known[place].has("is_input") and not known[place].has("derived"):
			missing.append(known[place].sent_name)
	return {"state": state, "missing": missing, "approves": approves, "action": action, "instead": instead}


# What an Instead leaves out stays as it was.
func _completed(instead, action):
	var runtime = _runtime.get_ref()
	if instead == "" or runtime._is_word(instead) or runtime._is_word(action) or runtime._outputs.size() == 1:
		return instead
	var cells = runtime._cells(action)
	var given = Array(instead.split("|"))
	cells += runtime._filled(given.size() - cells.size(), "")
	for at in cells.size():
		if at < given.size() and given[at] != "":
			cells[at] = given[at]
	return runtime._join(cells, "|")


func keep_verdict(verdict):
	for place in range(verdicts.size() - 1, -1, -1):
		if verdicts[place].line == verdict.line:
			verdicts.remove(place)
	verdicts.append(verdict)
	if verdicts.size() > MAX_VERDICTS:
		verdicts.pop_front()


# Those that were given in this very state, as speakers for the deciding output.
func speakers(state):
	var found = []
	if verdicts.empty():
		return found
	var runtime = _runtime.get_ref()
	var values = kept(state)
	for verdict in verdicts:
		if not _is_own_state(verdict, values, runtime._file.features):
			continue
		var judged = _part_of(runtime, verdict.action)
		var wanted = judged if verdict.approves else [null, null, null]
		if verdict.instead != "":
			wanted = _part_of(runtime, verdict.instead)
		var bars = judged[0] != null and judged[0] != wanted[0] and not Explaining.is_only_numbers(judged[0])
		var says = "approved it" if verdict.approves else "rejected " + verdict.action
		var directive = {"kind": "reject" if bars else "approve", "because": "the player %s here" % says}
		directive["action"] = judged[0] if bars else wanted[0]
		directive["instead"] = wanted[0]
		directive["amount"] = wanted[2]
		if directive.action != null:
			found.append([directive, true])
	return found


# A feature that came after the verdict, in a state or in a later export, has no say.
func _is_own_state(verdict, values, known):
	var state = verdict.state
	for place in values.size():
		var own = Numbers.as_category(state[place]) if place < state.size() else null
		var given = Numbers.as_category(values[place])
		var agrees = typeof(own) == typeof(given) and own == given
		if not agrees and (own != null or verdict.missing.has(known[place].sent_name)):
			return false
	return true


# Refitting, a step at a time.


func work_unless_left_to_learn(amount, is_eager):
	if _calls_left_to_learn > 0:
		_calls_left_to_learn -= 1
	elif _loading != null or not examples.empty():
		work(amount, is_eager)


# Returns whether any is left. Unless it is eager, it lets a few pairs gather before it starts.
func work(amount, is_eager):
	amount = _go_on_loading(amount)
	if _loading != null:
		return true
	var span = _next_span(is_eager)
	while span != null and amount > 0:
		var job = span.job
		job.runtime = _runtime.get_ref()
		job.learning = self
		var turn = 0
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


func _finish(span):
	span.job = null
	if span.watches:
		var first = span.change.first_pair
		span.change = null
		if first != null:
			_set_aside_before(first)
		return
	span.fits = span.making
	_finished += 1
	span.finished = _finished
	if has_too_many_actions and not _has_reported_actions:
		_has_reported_actions = true
		var words = "The player has used over %d actions, and only that many of the latest are learned."
		words += " If a stick gives them, make that part an axis in Mimic, and export the companion again."
		_runtime.get_ref()._report(words % Fit.PairTable.MAX_ACTIONS)


# Starts the refits that are due, and gives the span whose refit has had the least work.
# That of all the pairs gets a double share.
func _next_span(is_eager):
	var next = null
	var beneath = null
	var is_settled = true
	for span in _spans:
		var is_whole = span.size == ALL
		if examples.size() <= (0 if is_whole else StyleChange.FEWEST if span.watches else span.size):
			span.fits = []
			span.job = null
			continue
		var waiting = _changes - span.begun
		var has_moved = span.beneath != (0 if beneath == null else beneath.finished)
		var is_stale = waiting > 0 or (has_moved and not span.watches)
		var is_due = waiting * 100 > examples.size() if is_whole else waiting * 6 > span.size
		if span.watches:
			is_due = waiting > StyleChange.INTERVAL
		if span.job == null and (is_due or (is_eager and is_settled and is_stale)):
			_begin(span, beneath)
		if span.job != null and (next == null or span.spent <= next.spent):
			next = span
		is_settled = is_settled and span.job == null
		if not span.fits.empty():
			beneath = span
	return next


func _begin(span, beneath):
	span.begun = _changes
	span.beneath = 0 if beneath == null else beneath.finished
	span.spent = ALL
	for other in _spans:
		if other.job != null and other.spent < span.spent:
			span.spent = other.spent
	span.spent = 0 if span.spent == ALL else span.spent
	var count = examples.size()
	var latest = examples.duplicate()
	if span.size < count:
		latest = Numbers.picked(examples, range(count - span.size, count))
	var job = Job.new()
	job.runtime = _runtime.get_ref()
	job.learning = self
	span.making = []
	if span.watches:
		span.change = StyleChange.new()
		span.change.find(job, latest)
	for place in 0 if span.watches else job.runtime._outputs.size():
		span.making.append(Fit.new())
		span.making[place].learn(job, latest, place, span.size == ALL, null if beneath == null else beneath.fits[place])
	job.runtime = null
	job.learning = null
	span.job = job

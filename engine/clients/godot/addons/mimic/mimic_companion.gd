# Plays a companion that Mimic exported, in Godot 4. This one file can be copied into a game.
# It needs no Mimic, no socket and no place in the scene tree. One can play any number of agents.
# With the add-on's other scripts beside it, it also explains itself and goes on learning.
# Sums are taken in the engine's order, so that ties break the same way. In Godot 3, float(), min(),
# max(), clamp() and sign() work in single precision, so they are not used.
extends RefCounted

## A sentence for a state that is empty, or lacks the companion's features. With nothing
## connected, it becomes a warning.
signal problem(text: String)

## The newest version of the file that this can read.
const VERSION: int = 2

const IS_MIMICS_OWN: bool = true
const AGAIN: String = " Export it again from Mimic."
const LEARNING: String = "mimic_learning.gd"
const NO_LEARNING: String = "To learn or to explain, the runtime needs the rest of the add-on's scripts beside it."
const LONGEST_PATH: int = 200
const DOUBLE_DIGITS: int = 15
const SINGLE_DIGITS: int = 7
const QUIET_SECONDS: float = 5.0
const WARNINGS_AT_ONCE: int = 5
const NAMES_IN_A_WARNING: int = 5
const MAX_NAMES: int = 4096
const STATES_TO_WATCH: int = 100
const MAX_DEPTH: int = 32
const WORD: int = 0xFFFFFFFF
# A sum that was taken in another order may be out by far less than this.
const SLACK: float = 1.000000001
const BAR_IN_A_CELL: int = 0xA6
const OPTIONS: Array = ["agent", "t", "allowed"]
const QUOTED: Array = ["n/a", "N/A", "NaN", "nan", "?", "undefined"]
const PACKED: Array = [
	"range", "cuts", "scores", "prior", "terms", "scale", "hidden", "hidden_bias", "output",
	"output_bias", "boost", "low", "high", "amount", "amounts", "edges", "typical", "limit"
]
const NO_KEY: String = "no key"
# Stands for an axis's number in an action of the choices and buttons.
const NUMBER: String = "#"
const NO_NUMBERS: Array = [
	"na", "n/a", "nan", "nan(ind)", "null", "none", "nil", "undefined", "inf", "infinity"
]
const AGENT_NAMES: String = "mimic_agent_names"
const EMPTY_STATE: String = (
	"A state has no values. An object gives its script's variables, except those that start with _,"
	+ " and a node inside a state gives nothing. Give the values in a dictionary, such as"
	+ ' {"health": health}.'
)

enum Source { LEARNER, STAND_IN, DESIGNER, STRUCK }


## What the companion should do.
class _Decision:
	const IS_MIMICS_OWN: bool = true

	## Null if every action that it knows is barred or not allowed.
	var action: Variant = null
	## The action in the shape that the game sent, with vectors as vectors.
	var value: Variant = null
	## The commonest context among the pairs behind the action, or null.
	var context: Variant = null
	## The action, and then the others that are allowed and not barred: {"action", "score"} each.
	var ranked: Array = []
	## Why it acted, in a sentence for each stick or set of buttons. It is worked out when first read.
	var explanation: String = "":
		get = _get_explanation
	var minds: Array = []
	var steps: Array = []
	var companion: Variant = null
	var _said: String = ""

	func _get_explanation() -> String:
		if _said == "" and companion != null:
			_said = NO_LEARNING if companion._learning == null else companion._learning.explanation(steps)
		return _said


# One agent's episode for one output, as of one decision.
class _Mind:
	var state: Array = []
	var time: float = NAN
	var earlier: Array = [null, null, null]
	var steps: float = 0.0
	var since: float = NAN
	# What it did, how many more times the player would have acted, how long it keeps at it, and how long it has rested.
	var memory: Array = [null, 0.0, 0, 0]


# One output's answer. Each axis is an output, and so are all the choices and buttons together.
class _Step:
	var action: Variant = null
	var amount: Variant = null
	var options: Array = []
	# What it takes to explain it.
	var output: Dictionary = {}
	var advice: Dictionary = {}
	var ruling: Variant = null
	var speakers: Array = []
	var permitted: Variant = null
	var is_limited: bool = false


class _Candidate:
	var action: Variant = null
	var source: int = 0
	# For an axis: the number that was named, if any, and the place of the speaker that named it.
	var amount: Variant = null
	var named_by: int = -1

	func _init(its_action: Variant = null, its_source: int = 0) -> void:
		action = its_action
		source = its_source


# What rules, verdicts and the game's allowed actions make of a ranking.
class _Ruling:
	var options: Array = []
	var scores: Dictionary = {}
	var first: Variant = null
	var winner: _Candidate = null
	# Why a draw or a habit passed over the first option, if one did.
	var habit: String = ""


# An inner class is an error if the game has a class of the same name. A constant is not.
@warning_ignore("shadowed_global_identifier")
const Decision := _Decision

## For its draws. With the file's own, the same states get the same actions in every run.
var draw_seed: int = 0
## The number of the next decision, which also picks its draw.
var next_decision: int = 1
## The names that it looks for in a state.
var features: Array = []
## How many of the player's latest pairs it keeps and learns from. With 0 it learns from none.
var max_pairs: int = 3000:
	set = _set_max_pairs

var _learning: Variant = null
# While learning reads a state for new features: how many more values it may look at.
var _looks: int = 0
var _file: Dictionary = {}
var _ranks: Dictionary = {}
var _minds: Dictionary = {}
# The instance id of each agent that is an object, by its name.
var _objects: Dictionary = {}
var _warned: Array = []
var _forget_warnings_at: float = 0.0
var _places: Dictionary = {}
var _stems: Dictionary = {}
# The places of the file's features that no state has had a value for, and how many more states to wait.
var _unseen: Array = []
var _states_to_watch: int = 0
# For each list whose length varies: its length in the state that is being read.
var _lengths: Dictionary = {}
var _derived: Array = []
var _parents: Array = []
var _tens: Array = [1.0]
var _layout: Dictionary = {}
var _outputs: Array = []
# The text of each number that a rule or verdict names, which may have more digits than Godot writes.
var _spelled: Dictionary = {}

# The output that is deciding, and the candidates, barred actions and scores of its ruling.
var _output: Dictionary = {}
var _candidates: Array = []
var _barred: Dictionary = {}
var _scores: Dictionary = {}

# The search for neighbours that is under way.
var _model: Dictionary = {}
var _query: Array = []
var _least: Array = []
var _near: Array = []
var _squares: Array = []
var _closest: float = INF
var _bound: float = INF


## Returns "" if all is well. Otherwise it returns the cause and the way out, and changes nothing.
func open(path: String) -> String:
	var text: Variant = _read(path)
	if text == null:
		return "%s cannot be read. Check the path, and that the game's export includes it." % path
	return parse(text, path)


## As `open`, from the file's text.
func parse(text: String, source: String = "The companion's text") -> String:
	text = text.trim_prefix(char(0xFEFF))
	var file: Variant = _parse(text)
	if file == null:
		return "%s is cut short, or is no companion file: it is not JSON.%s" % [source, AGAIN]
	if not file is Dictionary or str(file.get("format")) != "mimic-companion":
		return source + " is no companion file. Make one with: mimica export SOURCE --to FILE.json"
	if file.get("version") is float and file.version > VERSION:
		var words: String = "%s is of version %d, and this runtime reads up to version %d."
		words += " Copy the runtime from the Mimic that exported it."
		return words % [source, file.version, VERSION]
	var checksum: String = str(file.get("sha256"))
	if text.replace(checksum, "").replace("\r", "").replace("\n", "").sha256_text() != checksum:
		return "%s was damaged or edited: its checksum does not match.%s" % [source, AGAIN]
	_take_up(file)
	_learning = null
	_can_learn()
	return ""


## The state is a dictionary or an object, as for the client's `ask`. `more` may have an "agent",
## the time "t" in seconds, and a list of "allowed" actions.
func decide(state: Variant, more: Dictionary = {}) -> _Decision:
	var decision: _Decision = _Decision.new()
	var slip: String = _misuse(state, more, "decide", OPTIONS)
	if slip != "":
		push_error("Mimic: " + slip)
		decision._said = "No action, because " + slip
		return decision
	if _learning != null:
		_learning.work_unless_left_to_learn(_learning.WORK_IN_DECIDE, true)
	var agent: String = _agent(more.get("agent"))
	var last: Variant = _minds.get(agent)
	var values: Array = _state(state)
	if values.count(null) == values.size():
		_report_unusable(state)
	elif _states_to_watch > 0:
		_watch_for_renaming(state, values)
	var time: float = _as_number(_plain(more.get("t")))
	var allowed: Variant = null
	if more.get("allowed") != null:
		allowed = []
		for action: Variant in more.get("allowed"):
			var text: String = _merged(_whole_text(action))
			if text != "":
				allowed.append(text)
	var steps: Array = decision.steps
	var numbers: Array = []
	decision.companion = self
	for place: int in range(_outputs.size()):
		_output = _outputs[place]
		var before: Variant = null if last == null else last[place]
		decision.minds.append(_next_mind(before, values.duplicate(), time))
		steps.append(_step(place, decision.minds.back(), before, allowed))
		if _output.has("axis"):
			numbers.append(_amount_text(steps.back().amount))
	_minds[agent] = decision.minds
	next_decision += 1

	_output = _outputs[0]
	var first: _Step = steps[0]
	var has_choices: bool = not _output.has("axis")
	for option: Variant in first.options if has_choices else [null]:
		var action: Variant = _composed(option, numbers)
		if action != null:
			var entry: Dictionary = {"action": action, "score": first.ruling.scores.get(option, 0.0) if has_choices else 1.0}
			decision.ranked.insert(0 if option == first.action else decision.ranked.size(), entry)
	if decision.ranked.size() > 0:
		decision.action = decision.ranked[0].action
	decision.value = _with_vectors(_value(decision.action))
	# Learning may have put an output before the file's own.
	first = steps[0 if _learning == null else _learning.added_outputs]
	_output = first.output
	if _output.contexts.has(first.action):
		decision.context = _context({} if first.advice.is_learned else first.advice.evidence, first.action)
	return decision


## What the companion did instead. Call it before that agent's next `decide`.
func did(decision: _Decision, action: Variant) -> void:
	var text: String = "" if decision == null or _file.is_empty() else _merged(_whole_text(action))
	if text == "" or decision.minds.size() != _outputs.size():
		return
	for place: int in range(_outputs.size()):
		_output = _outputs[place]
		var mind: _Mind = decision.minds[place]
		var done: Variant = _range_of(_amount_in(text)) if _output.has("axis") else _without_numbers(text)
		if done != null and done != mind.memory[0]:
			mind.memory = [done, mind.memory[1], 0, 0]


# An action's text, under the name that it was merged into.
func _merged(text: String) -> String:
	for merge: Dictionary in _file.get("merged_actions", []):
		if not merge.has("cell"):
			text = merge["new"] if text == merge["old"] else text
			continue
		var cells: Array = []
		for cell: String in text.split("|"):
			var keys: Array = []
			var applies: bool = merge.cell < 0 or int(merge.cell) == cells.size()
			for key: String in cell.split(" + "):
				keys.append(merge["new"] if applies and key == merge["old"] else key)
			cells.append(_join(keys, " + "))
		text = _join(cells, "|")
	return text


## Forgets what an agent has done, or with no agent, what they all have.
## With `discard`, it also forgets the pairs of the episodes that end.
func end_episode(agent: Variant = null, discard: bool = false) -> void:
	var text: String = _agent(agent)
	if text == "":
		_minds.clear()
	else:
		_minds.erase(text)
	if _learning != null:
		_learning.end_episode(text, discard)


## Teaches it what the player did in a state. `more` may have an "agent" and the time "t" in seconds.
func pair(state: Variant, action: Variant, more: Dictionary = {}) -> void:
	var slip: String = _misuse(state, more, "pair", ["agent", "t"]) if _can_learn() else NO_LEARNING
	if slip != "":
		push_error("Mimic: " + slip)
	else:
		_learning.pair(state, action, _agent(more.get("agent")), _as_number(_plain(more.get("t"))))


## The player says that a decision was right. That holds at once in its state.
func approve(decision: _Decision) -> void:
	_judge(decision, true, null)


## The player says that a decision was wrong. That holds at once in its state.
func reject(decision: _Decision, instead: Variant = null) -> void:
	_judge(decision, false, instead)


## Learns for at most about this long, and returns whether any learning is left.
func learn(milliseconds: float) -> bool:
	return _learning != null and _learning.learn(milliseconds)


## The player's pairs and verdicts, as a log that Mimic opens.
func save_learned() -> String:
	if not _can_learn():
		push_error("Mimic: " + NO_LEARNING)
		return ""
	return _learning.saved()


## Takes up a save in place of what it has learned, and returns "". Damaged lines are left out, and
## reported as a problem. If none can be used, or the save is another game's, it returns the cause
## and changes nothing. In a game that calls `learn`, it learns only the verdicts and the latest
## pairs here, and `learn` does the rest.
func load_learned(text: String) -> String:
	return _learning.load_saved(text) if _can_learn() else NO_LEARNING


## Drops the player's pairs and verdicts, so that it plays as it was shipped.
func forget_learned() -> void:
	if _learning != null:
		_learning.forget()


func _judge(decision: _Decision, approves: bool, instead: Variant) -> void:
	if not _can_learn():
		push_error("Mimic: " + NO_LEARNING)
	elif decision == null or decision.action == null or decision.companion != self:
		_report("That verdict was dropped. Give a decision of this companion that has an action.")
	else:
		_learning.judge(decision.minds[0].state, decision.action, approves, instead)


func _set_max_pairs(count: int) -> void:
	max_pairs = count
	if _learning != null and _learning.held() > count:
		_learning.drop_oldest()


# Loads the script for learning, if it is there. With no file open, the companion then starts empty.
func _can_learn() -> bool:
	if _learning == null:
		var path: String = get_script().resource_path
		path = path.substr(0, path.rfind("/") + 1) + LEARNING
		if ResourceLoader.exists(path):
			_learning = load(path).new()
			_learning.start(self)
	return _learning != null


func _misuse(state: Variant, more: Dictionary, method: String, options: Array) -> String:
	if _file.is_empty() and not _can_learn():
		return "no companion is open. Call open() first, and look at what it returns."
	if not (state is Dictionary or typeof(state) == TYPE_OBJECT or typeof(state) >= TYPE_ARRAY):
		return 'a state is a dictionary or an object, such as {"health": 80}.'
	for option: Variant in more:
		if not options.has(str(option)):
			return "%s() has no option called %s. Its options are: %s." % [method, str(option), _join(options, ", ")]
	if more.get("allowed") != null and typeof(more.get("allowed")) < TYPE_ARRAY:
		return 'allowed is a list of actions, such as ["Repair", "Wait"].'
	return ""


# An agent's name, or "" for none. What is remembered of an object goes once the object has.
func _agent(agent: Variant) -> String:
	if typeof(agent) != TYPE_OBJECT:
		return _action_text(agent, 0)
	var title: String = _agent_name(agent)
	if is_instance_valid(agent) and not _objects.has(title):
		for other: String in _objects.keys():
			if instance_from_id(_objects[other]) == null:
				_objects.erase(other)
				_minds.erase(other)
		_objects[title] = agent.get_instance_id()
	return title


# For a state that gave no feature a value.
func _report_unusable(state: Variant) -> void:
	var given: Dictionary = {}
	var members: Dictionary = _state_members(state)
	for key: Variant in members:
		_add_names(given, str(key), members[key], 1)
	if not given.values().has(true):
		_report(EMPTY_STATE)
		return
	for path: String in given:
		if _places.has(path) or _stems.has(path):
			return
	if features.size() > 0:
		var words: String = "A state shares no feature with the companion. It has %s, and the companion"
		words += " knows %s. Use the names that it was taught with."
		_report(words % [_some_of(members.keys()), _some_of(features)])


# A feature that is renamed counts as missing, which would turn off its rules with no sign.
func _watch_for_renaming(state: Variant, values: Array) -> void:
	for at: int in range(_unseen.size() - 1, -1, -1):
		if values[_unseen[at]] != null:
			_unseen.remove_at(at)
	_states_to_watch -= 1
	if _states_to_watch > 0 or _unseen.size() == 0:
		return
	var given: Array = []
	var strange: Array = []
	for key: Variant in _state_members(state):
		given.append(str(key).split(".")[0])
		if not (_places.has(given.back()) or _stems.has(given.back())):
			strange.append(given.back())
	var lacking: Array = []
	for place: int in _unseen:
		var stem: String = _file.features[place].sent_name.split(".")[0]
		if not given.has(stem) and not lacking.has(stem):
			lacking.append(stem)
	if lacking.size() > 0 and strange.size() > 0:
		var words: String = "The companion uses %s, which no state has had, and does not know %s."
		words += " If a feature was renamed, use the name that it was taught with, or export the companion again."
		_report(words % [_some_of(lacking), _some_of(strange)])


# Notes each path in a value, and whether there is a plain value or a vector at its end.
func _add_names(given: Dictionary, path: String, value: Variant, depth: int) -> void:
	var plain: Variant = _plain(value)
	var is_blank: bool = plain == null or (plain is float and is_nan(plain)) or str(plain) == ""
	given[path] = not is_blank or _components(value) != null
	if depth >= MAX_DEPTH or given.size() > MAX_NAMES or plain != null:
		return
	if typeof(value) >= TYPE_ARRAY:
		for index: int in range(value.size()):
			_add_names(given, path + "." + str(index), value[index], depth + 1)
	elif not _is_node(value):
		var members: Dictionary = _members(value)
		for key: Variant in members:
			_add_names(given, path + "." + str(key), members[key], depth + 1)


func _some_of(names: Array) -> String:
	var texts: Array = []
	for each: Variant in names:
		if texts.size() < NAMES_IN_A_WARNING:
			texts.append(str(each))
	var rest: int = names.size() - texts.size()
	return _join(texts, ", ") + (" and %d more" % rest if rest > 0 else "")


func _report(text: String) -> void:
	if problem.get_connections().size() > 0:
		problem.emit(text)
		return
	if _now() >= _forget_warnings_at:
		_warned = []
		_forget_warnings_at = _now() + QUIET_SECONDS
	if not _warned.has(text) and _warned.size() < WARNINGS_AT_ONCE:
		_warned.append(text)
		push_warning("Mimic: " + text)


# The file.


func _take_up(file: Dictionary) -> void:
	while _tens.size() <= 22:
		_tens.append(_tens.back() * 10.0)
	_file = file
	_minds = {}
	_places = {}
	_stems = {}
	_lengths = {}
	for list: String in file.get("lists", []):
		_lengths[list] = 0
	_derived = []
	features = []
	for place: int in range(file.features.size()):
		_take_up_feature(file.features[place], place)
	_take_up_actions(file)
	if file.has("sha256"):
		draw_seed = int(_outputs[0].draw.seed)
		next_decision = 1
		_states_to_watch = STATES_TO_WATCH
		_unseen = []
		for feature: String in features:
			_unseen.append(_places[feature])


func _take_up_actions(file: Dictionary) -> void:
	_take_up_layout(file.get("layout", {"is_plain": true}))
	for column: Dictionary in file.get("states", []):
		column.cells = _numbers(column.cells)
	_spelled = {}
	_outputs = file["outputs"] if file.has("outputs") else [file]
	for output: Dictionary in _outputs:
		_take_up_output(output)
	file.erase("states")


func _take_up_layout(layout: Dictionary) -> void:
	_layout = layout
	for list: String in ["fields", "words", "buttons", "fillers"]:
		layout[list] = layout.get(list, [])
	for button: Dictionary in layout.buttons:
		_unpack(button)
	for list: String in ["key_cells", "axis_cells", "usual_cells"]:
		layout[list] = _integers(layout.get(list, []))
	layout["width"] = int(layout.get("width", 1))
	layout["places"] = {}
	for place: int in range(layout.fields.size()):
		var path: Array = layout.fields[place].path
		var key: String = ""
		for step: int in range(path.size()):
			path[step] = path[step] if path[step] is String else int(path[step])
			key += "." + str(path[step])
		layout.places[key] = place


func _take_up_output(output: Dictionary) -> void:
	for column: Dictionary in output.columns:
		_unpack(column)
		_take_up_kind(column)
	for directive: Dictionary in output.rules + output.verdicts:
		_take_up_directive(directive)
	output["settings"] = output.get("settings", {})
	for setting: Dictionary in output.settings.values():
		_unpack(setting)
		if setting.has("amount"):
			_spelled[setting.amount[0]] = setting.text
	_unpack(output.get("axis", {}))
	output["zeros"] = _filled(output.actions.size(), 0.0)
	output["codes"] = range(output.actions.size())
	_take_up_model(output.model)
	output.draw.variety = _numbers(output.draw.variety)[0]
	output["patience"] = output.get("patience")
	for watched: Dictionary in [] if output.patience == null else output.patience.watched:
		_unpack_each(watched, ["most"])
	if output.pace != null:
		_unpack_each(output.pace, ["acting", "most_owed"])
		for spur: Dictionary in output.pace.spurs:
			_unpack(spur)
			_unpack_each(spur, ["bound", "spread"])


func _take_up_feature(feature: Dictionary, place: int) -> void:
	if feature.has("derived"):
		feature["place"] = place
		feature.of = _integers(feature.of)
		if feature.derived == "difference":
			feature["weights"] = [1.0, -1.0]
		elif feature.derived == "sum":
			feature.weights = _numbers(feature.weights)
		_derived.append(feature)
		return
	features.append(feature.sent_name)
	_take_up_kind(feature.sent_as)
	if feature.has("read_as"):
		_take_up_kind(feature.read_as)
	else:
		feature["read_as"] = feature.sent_as
	feature["is_number"] = feature.sent_as.kind == "number" and feature.read_as.kind == "number"
	for known: String in [feature.name, feature.sent_name] + feature.get("merged", []):
		_places[known] = place
		while known.rfind(".") >= 0:
			known = known.substr(0, known.rfind("."))
			_stems[known] = true


func _take_up_kind(kind: Dictionary) -> void:
	if not kind.has("values"):
		return
	var codes: Dictionary = {}
	for code: int in range(kind["values"].size()):
		codes[kind["values"][code]] = code
	kind["codes"] = codes
	kind.by_number = _table(kind.by_number)
	kind.by_spelling = _table(kind.by_spelling)


func _take_up_directive(directive: Dictionary) -> void:
	var parts: Array = [directive.get("when", []), directive.get("own", []), directive.get("scope", [])]
	parts += directive.get("unless", [])
	for branch: Dictionary in directive.get("stand_in", []):
		parts.append(branch["when"])
	for part: Array in parts:
		for condition: Dictionary in part:
			_unpack(condition)
			if condition.has("numbers"):
				condition.numbers = _numbers(condition.numbers)
	directive["yields_to"] = _integers(directive.get("yields_to", []))


func _take_up_model(model: Dictionary) -> void:
	_unpack(model)
	for part: String in ["nodes", "tables", "numbers", "categories", "measures"]:
		for each: Dictionary in model.get(part, []):
			_unpack(each)
			if each.has("actions"):
				each["values"] = _numbers(each["values"])
				each.actions = _integers(_numbers(each.actions))
	for voter: Dictionary in model.get("voters", []):
		_take_up_model(voter)
	if model.kind == "neighbours":
		_take_up_neighbours(model)


func _take_up_neighbours(model: Dictionary) -> void:
	model.k = int(model.k)
	for part: String in ["action", "rank", "stretch", "context"]:
		model[part] = _integers(_numbers(model[part]))
	var rows: Array = []
	for _row: int in model.action:
		rows.append(_filled(model.measures.size(), 0.0))
	var mismatch: Array = []
	var is_number: Array = []
	for place: int in range(model.measures.size()):
		var measure: Dictionary = model.measures[place]
		var cells: Array = _numbers(measure.get("cells", ""))
		var shared: Variant = _file.states[int(measure.stored)].cells if measure.has("stored") else null
		for at: int in [] if shared == null else model.rank:
			cells.append(_scaled(measure, shared[at]))
		measure.erase("cells")
		for row: int in range(cells.size()):
			rows[row][place] = cells[row]
		mismatch.append(_numbers(measure.mismatch)[0] if measure.has("mismatch") else 0.0)
		is_number.append(measure.has("scale"))
	model["rows"] = rows
	model["mismatch"] = mismatch
	model["is_number"] = is_number
	model["in_order"] = range(mismatch.size())
	model["heaviest_first"] = _sorted(model.in_order, mismatch, -1.0)
	if model.distance == "paper":
		model["comparable"] = []
		for row: Array in rows:
			model.comparable.append(_comparable(model, row))
		return
	_unpack(model.index)
	for part: String in ["measure", "first", "second", "gaps"]:
		model.index[part] = _integers(_numbers(model.index[part]))


# JSON gives every number as a float.
func _unpack(owner: Dictionary) -> void:
	for key: String in owner.keys():
		if key in PACKED:
			owner[key] = _numbers(owner[key])
		elif key in ["feature", "column", "otherwise", "most", "cell"] and owner[key] != null:
			owner[key] = int(owner[key])
		elif key in ["slots", "children", "ranking", "codes", "outputs", "roots"]:
			owner[key] = _integers(owner[key])


func _unpack_each(owner: Dictionary, keys: Array) -> void:
	for key: String in keys:
		owner[key] = _numbers(owner[key])[0]


func _numbers(packed: Variant) -> Array:
	if packed is Array:
		return packed
	var numbers: Array = []
	var text: String = packed if packed is String else packed.codes
	if text == "":
		return numbers
	var stream: StreamPeerBuffer = StreamPeerBuffer.new()
	stream.data_array = Marshalls.base64_to_raw(text)
	if packed is String:
		for _place: int in range(stream.get_size() >> 3):
			numbers.append(stream.get_double())
		return numbers
	var levels: Array = _numbers(packed.levels)
	if levels.size() > 256:
		for _place: int in range(stream.get_size() >> 1):
			numbers.append(levels[stream.get_u16()])
	else:
		for code: int in stream.data_array:
			numbers.append(levels[code])
	return numbers


func _integers(numbers: Array) -> Array:
	var integers: Array = []
	for number: float in numbers:
		integers.append(int(number))
	return integers


func _table(table: Dictionary) -> Dictionary:
	var keys: Array = _numbers(table["keys"])
	var by_number: Dictionary = {}
	for place: int in range(keys.size()):
		by_number[keys[place]] = table["values"][place]
	return by_number


func _filled(size: int, value: Variant) -> Array:
	var array: Array = []
	for _place: int in range(size):
		array.append(value)
	return array


func _total(numbers: Array) -> float:
	var total: float = 0.0
	for number: float in numbers:
		total += number
	return total


# Places by their keys, rising or falling. Equal ones keep their order, as Godot's sort would not.
func _sorted(places: Array, keys: Array, direction: float) -> Array:
	var order: Array = []
	var ordered_keys: Array = []
	for place: int in places:
		var key: float = keys[place] * direction
		var at: int = ordered_keys.bsearch(key, false)
		ordered_keys.insert(at, key)
		order.insert(at, place)
	return order


# States, read as the client sends them and as a host flattens them.
# A value is a float, a bool, a String, or null if it is missing.


func _state(state: Variant) -> Array:
	var values: Array = []
	values.resize(_file.features.size())
	_ranks.clear()
	for list: String in _lengths.keys():
		_lengths[list] = 0
	var members: Dictionary = _state_members(state)
	_parents = [state] if typeof(state) == TYPE_OBJECT else []
	for key: Variant in members:
		_put(values, str(key), members[key])
	_parents = []
	for list: String in _lengths:
		var place: Variant = _places.get(list + ".length")
		if place == null or values[place] == null:
			_put_plain(values, list + ".length", float(_lengths[list]))
	return values


func _put(values: Array, path: String, value: Variant) -> void:
	if not (_places.has(path) or _stems.has(path) or _list_of(path) != null):
		if _looks <= 0 or path.length() > LONGEST_PATH:
			return
		_looks -= 1
	var plain: Variant = _plain(value)
	if plain != null:
		_put_plain(values, path, plain)
	elif typeof(value) == TYPE_OBJECT:
		if is_instance_valid(value) and not value is Node and not _parents.has(value):
			_parents.append(value)
			_put_members(values, path, value)
			_parents.pop_back()
	elif typeof(value) >= TYPE_ARRAY:
		var is_vector: bool = value.size() >= 2 and value.size() <= 4
		for item: Variant in value if is_vector else []:
			is_vector = is_vector and (item is float or item is int or typeof(item) == TYPE_NIL)
		for index: int in range(value.size()):
			_put(values, path + "." + ("xyzw"[index] if is_vector else str(index)), value[index])
	elif _components(value) != null:
		_put_vector(values, path, _vector(value))
	else:
		_put_members(values, path, value)


func _put_members(values: Array, path: String, value: Variant) -> void:
	var members: Dictionary = _members(value)
	for key: Variant in members:
		_put(values, path + "." + str(key), members[key])


func _put_vector(values: Array, path: String, numbers: Array) -> void:
	for index: int in range(numbers.size()):
		var part: String = "xyzw"[index] if numbers.size() <= 4 else str(index)
		_put_plain(values, path + "." + part, numbers[index])


func _put_plain(values: Array, path: String, plain: Variant) -> void:
	if plain is String:
		if plain == "":
			return
		var numbers: Variant = _vector_in(plain) if plain[0] in "(Xx" else null
		if numbers != null:
			_put_vector(values, path, numbers)
			return
		var angles: Variant = _rotator_in(plain)
		if angles != null:
			_put_plain(values, path + ".pitch", angles[0])
			_put_plain(values, path + ".yaw", angles[1])
			_put_plain(values, path + ".roll", angles[2])
			return
	elif plain is float and is_nan(plain):
		return
	var place: Variant = _places.get(_numbered(path))
	if place == null and _looks > 0:
		place = _learning.discover(_numbered(path))
		values.resize(_file.features.size())
	if place == null:
		return
	var feature: Dictionary = _file.features[place]
	if feature.has("merged"):
		# A feature's own name comes before those that were merged into it.
		var rank: int = feature.merged.find(_numbered(path))
		if rank > _ranks.get(place, rank):
			return
		_ranks[place] = rank
	if not (plain is float and feature.is_number):
		plain = _converted(feature.read_as, _admitted(feature.sent_as, plain))
	values[place] = plain


# The list whose length varies that a path is directly in, or null.
func _list_of(path: String) -> Variant:
	if _lengths.size() == 0 or path.rfind(".") < 0:
		return null
	var stem: String = path.substr(0, path.rfind("."))
	if _lengths.has(stem):
		return stem
	return null


# An item of such a list goes by its place, even where it came as x, y, z or w. This counts it.
func _numbered(path: String) -> String:
	var list: Variant = _list_of(path)
	if list == null:
		return path
	var key: String = path.substr(list.length() + 1, path.length())
	var place: int = int(key) if str(int(key)) == key else ["x", "y", "z", "w"].find(key)
	if place < 0:
		return path
	if place >= _lengths[list]:
		_lengths[list] = place + 1
	return list + "." + str(place)


func _state_members(state: Variant) -> Dictionary:
	if typeof(state) >= TYPE_ARRAY:
		return {"state": state}
	return _node_state(state) if _is_node(state) else _members(state)


# A float, a bool or a String, or null for what has parts.
func _plain(value: Variant) -> Variant:
	var type: int = typeof(value)
	if type == TYPE_STRING or type == TYPE_BOOL:
		return value
	if type == TYPE_INT:
		return value * 1.0
	if type == TYPE_FLOAT:
		return _as_sent(value, DOUBLE_DIGITS)
	if _is_name(value):
		return str(value)
	return null


func _vector(value: Variant) -> Array:
	var numbers: Array = []
	for number: Variant in _components(value):
		numbers.append(number * 1.0 if number is int else _as_sent(number, SINGLE_DIGITS))
	return numbers


# With the digits that the client keeps. A Vector2's 0.7 is 0.699999988, which would otherwise
# be on the other side of a threshold at 0.7.
func _as_sent(number: float, digits: int) -> float:
	var size: float = absf(number)
	if is_nan(number) or size == INF or (size < 1000000.0 and number == floorf(number)):
		return number + 0.0
	if size < 1e-300:
		return 0.0
	var exponent: int = int(floorf(log(size) / log(10.0)))
	var places: int = digits - 1 - exponent
	var side: float = -1.0 if number < 0.0 else 1.0
	var text: String = ""
	if exponent >= -2 and places > 0:
		var whole: float = floorf(size * _tens[places] + 0.5)
		# Only near a half could writing it out give other digits.
		if absf(size * _tens[places] - whole) < 0.25:
			return side * whole / _tens[places]
		text = ("%." + str(places) + "f") % size
	else:
		text = ("%." + str(digits - 1) + "f") % (size / pow(10.0, exponent))
	return side * _nearest(text.replace(".", "").lstrip("0"), -places)


func _are_digits(text: String) -> bool:
	return text != "" and text.lstrip("0123456789") == ""


func _unsigned(text: String) -> String:
	return text.substr(1, text.length()) if text.begins_with("-") or text.begins_with("+") else text


# Null if it is no number.
func _number_in(text: String) -> Variant:
	text = text.strip_edges().replace(char(0x2212), "-").replace(char(0x221E), "inf").to_lower()
	var side: float = -1.0 if text.begins_with("-") else 1.0
	text = _unsigned(text)
	if text in ["inf", "infinity", "nan"]:
		return NAN if text == "nan" else side * INF
	var parts: PackedStringArray = text.split("e")
	var halves: PackedStringArray = parts[0].split(".")
	var fraction: String = halves[1] if halves.size() > 1 else ""
	var power: String = _unsigned(parts[1]) if parts.size() > 1 else "0"
	if parts.size() > 2 or halves.size() > 2:
		return null
	if not (_are_digits(halves[0] + fraction) and _are_digits(power)):
		return null
	var exponent: int = int(power.lstrip("0").substr(0, 9))
	if parts.size() > 1 and parts[1].begins_with("-"):
		exponent = -exponent
	return side * _nearest((halves[0] + fraction).lstrip("0"), exponent - fraction.length()) + 0.0


# The double nearest to the digits times a power of ten. Godot's own reading can miss it.
func _nearest(digits: String, exponent: int) -> float:
	if digits == "" or digits.length() + exponent < -330:
		return 0.0
	if digits.length() + exponent > 310:
		return INF
	if digits.length() <= 15 and exponent >= -22 and exponent <= 22:
		return int(digits) / _tens[-exponent] if exponent < 0 else int(digits) * _tens[exponent]
	# A long number in 32-bit words, the lowest first, with enough below the point to divide into.
	var words: Array = []
	for place: int in range(digits.length() + (exponent if exponent > 0 else 0)):
		var carry: int = int(digits[place]) if place < digits.length() else 0
		for at: int in range(words.size()):
			carry += words[at] * 10
			words[at] = carry & WORD
			carry >>= 32
		if carry > 0:
			words.append(carry)
	var below: int = 3 + ((-exponent >> 3) if exponent < 0 else 0)
	var lost: int = 0
	words = _filled(below, 0) + words
	for _tenth: int in range(-exponent):
		var rest: int = 0
		for at: int in range(words.size() - 1, -1, -1):
			rest = (rest << 32) + words[at]
			@warning_ignore("integer_division")
			words[at] = rest / 10
			rest %= 10
		lost |= rest
	var top: int = 0
	var shift: int = 0
	for bit: int in range(words.size() * 32 - 1, -1, -1):
		var is_set: int = (words[bit >> 5] >> (bit & 31)) & 1
		if top < (1 << 60):
			top = top * 2 + is_set
			shift = bit - below * 32
		else:
			lost |= is_set
	var half: int = int(shift * 0.5)
	return (top if lost == 0 else top | 1) * pow(2.0, half) * pow(2.0, shift - half)


# The numbers of "(1, 2)", "X=1 Y=2 Z=3" or "(X=1,Y=2,Z=3)", or null.
func _vector_in(text: String) -> Variant:
	if "=" in text:
		return _members_in(text, ["x y ", "x y z ", "x y w ", "x y z w "])
	if text.begins_with("(") and text.ends_with(")"):
		return _all_numbers(text.substr(1, text.length() - 2).split(","))
	return null


# The angles of "P=1 Y=2 R=3" or "(Pitch=1,Yaw=2,Roll=3)", or null.
func _rotator_in(text: String) -> Variant:
	return _members_in(text, ["p y r ", "pitch yaw roll "]) if "=" in text else null


func _members_in(text: String, layouts: Array) -> Variant:
	if text.begins_with("(") and text.ends_with(")"):
		text = text.substr(1, text.length() - 2)
	elif not text[0] in "XxPp":
		return null
	var names: String = ""
	var parts: Array = []
	for member: String in text.to_lower().replace(",", " ").split(" ", false):
		var sides: PackedStringArray = member.split("=")
		names += (sides[0] if sides.size() == 2 else "?") + " "
		parts.append(sides[sides.size() - 1])
	return _all_numbers(parts) if names in layouts else null


func _all_numbers(parts: Variant) -> Variant:
	var numbers: Array = []
	for part: String in parts:
		numbers.append(_number_in(part))
	if numbers.size() < 2 or numbers.has(null):
		return null
	return numbers


func _as_number(value: Variant) -> float:
	if value is String:
		value = _number_in(value)
	elif value is bool:
		return 1.0 if value else 0.0
	return NAN if value == null else value


func _or_missing(number: float) -> Variant:
	if is_nan(number):
		return null
	return number


# As a host takes a value in.
func _admitted(kind: Dictionary, value: Variant) -> Variant:
	if value is String and kind.kind == "category":
		return value
	if value is String and kind.kind == "any":
		if value in ["Infinity", "-Infinity"]:
			return _as_number(value)
		return null if value in QUOTED else value
	value = _converted(kind, value)
	return null if kind.kind == "boolean" and not value is bool else value


func _converted(kind: Dictionary, value: Variant) -> Variant:
	if value == null or kind.kind == "any":
		return value
	if kind.kind == "number":
		return _or_missing(_as_number(value))
	if kind.kind == "boolean":
		var truth: Variant = value if value is bool else _truth(value)
		if truth != null:
			return truth
	if value is float:
		return kind.by_number.get(value, value)
	return _respelled(kind, value if value is String else "true" if value else "false")


func _truth(value: Variant) -> Variant:
	if value is float:
		return value == 1.0 if value == 0.0 or value == 1.0 else null
	if value == "0" or value == "1":
		return value == "1"
	return {"false": false, "true": true}.get(value.strip_edges().to_lower())


func _respelled(kind: Dictionary, text: String) -> Variant:
	if kind.codes.has(text):
		return text
	var number: Variant = _or_missing(_as_number(text))
	if number == null:
		return kind.by_word.get(text.to_lower(), text)
	return kind.by_spelling.get(number, text)


# An action or an agent as the engine names it, or "" for none.
func _action_text(action: Variant, depth: int) -> String:
	if typeof(action) == TYPE_NIL or depth > MAX_DEPTH or (depth > 0 and _is_node(action)):
		return ""
	var plain: Variant = _plain(action)
	if plain is String:
		return "" if plain.strip_edges() == "" else plain
	if plain is bool:
		return "true" if plain else "false"
	if plain is float:
		return str(action) if action is int else _number_text(plain)
	var parts: Array = []
	if typeof(action) >= TYPE_ARRAY:
		parts = Array(action)
	else:
		parts = _members(action).values() if _components(action) == null else _vector(action)
	var text: String = ""
	for part: Variant in parts:
		text += "|" + _action_text(part, depth + 1)
	return "" if text.length() == parts.size() else text.trim_prefix("|")


# With the fewest digits that give the number back, for one that has up to 15.
func _number_text(number: float) -> String:
	var size: float = absf(number)
	var side: String = "-" if number < 0.0 else ""
	if is_nan(number):
		return ""
	if number == floorf(number):
		return side + "%.0f" % size
	if size < 1.0 / _tens[4]:
		var exponent: int = int(floorf(log(size) / log(10.0)))
		return side + _decimal(size / pow(10.0, exponent), DOUBLE_DIGITS - 1) + "e-%02d" % -exponent
	var places: int = 1
	while places < 19 and floorf(size * _tens[places] + 0.5) / _tens[places] != size:
		if size * _tens[places] >= _tens[16]:
			break
		places += 1
	var digits: String = str(int(floorf(size * _tens[places] + 0.5))).pad_zeros(places + 1)
	return side + digits.insert(digits.length() - places, ".")


func _decimal(number: float, places: int) -> String:
	return (("%." + str(places) + "f") % number).rstrip("0").rstrip(".")


# An axis's number in an action's text, or null for none.
func _amount_text(amount: Variant) -> Variant:
	if amount == null or _spelled.has(amount):
		return _spelled.get(amount)
	var text: String = _number_text(amount)
	return ("-" if amount < 0.0 else "") + _decimal(absf(amount), 15) if "e-" in text else text


# Actions. One's text is its cells joined with |, and a cell of held keys has them joined with " + ".


# The text of an action that the game gives, or "" for none. Its parts are matched by name.
func _whole_text(action: Variant) -> String:
	if (action is Dictionary or typeof(action) >= TYPE_ARRAY) and action.size() == 0:
		return NO_KEY
	if _layout.fields.size() == 0 or _is_single(action):
		return _action_text(action, 0)
	var leaves: Dictionary = {}
	_add_leaves(leaves, "", action, 0)
	if _join(leaves.values(), "") == "":
		return ""
	var is_named: bool = false
	var is_flat: bool = typeof(action) >= TYPE_ARRAY
	for path: String in leaves:
		is_named = is_named or _layout.places.has(path)
		is_flat = is_flat and path.rfind(".") == 0
	if not is_named and (is_flat or _layout.has("by_position")):
		return _join(leaves.values(), "|")
	var cells: Array = []
	for path: String in leaves:
		var beyond: int = cells.size() if cells.size() > _layout.fields.size() else _layout.fields.size()
		var place: int = _layout.places.get(path, beyond)
		if leaves[path] != "" or _layout.places.has(path):
			cells += _filled(place + 1 - cells.size(), "")
			cells[place] = leaves[path]
	return _join(cells, "|")


func _is_single(value: Variant) -> bool:
	return typeof(value) == TYPE_NIL or _plain(value) != null


func _add_leaves(leaves: Dictionary, path: String, value: Variant, depth: int) -> void:
	var parts: Dictionary = {}
	if _is_single(value) or depth > MAX_DEPTH:
		leaves[path] = _action_text(value, depth).replace("|", char(BAR_IN_A_CELL))
	elif _components(value) != null:
		for number: float in _vector(value):
			var part: String = ("rgba" if value is Color else "xyzw")[parts.size()]
			parts[part] = number
	elif typeof(value) < TYPE_ARRAY:
		if not (depth > 0 and _is_node(value)):
			parts = _members(value)
	elif depth > 0 and _are_keys(value, path):
		var held: Array = []
		for key: Variant in value:
			if _action_text(key, 0) != "":
				held.append(_action_text(key, 0))
		leaves[path] = _joined(held).replace("|", char(BAR_IN_A_CELL))
	else:
		for place: int in range(value.size()):
			parts[place] = value[place]
	for key: Variant in parts:
		_add_leaves(leaves, path + "." + str(key), parts[key], depth + 1)


func _are_keys(items: Variant, path: String) -> bool:
	var is_known: bool = _layout.places.has(path) and _layout.fields[_layout.places[path]].has("is_list")
	for item: Variant in items:
		if not (_is_single(item) if is_known else _plain(item) is String):
			return false
	return is_known or not _layout.places.has(path + ".0")


# Whether an action is one word with no parts, such as Respawn among sticks and buttons.
func _is_word(text: String) -> bool:
	if _layout.words.has(text):
		return true
	if not _layout.has("any_word") or "|" in text or text == NO_KEY or text == NUMBER:
		return false
	var lower: String = text.to_lower()
	var is_data: bool = text[0] in "-+.([{0123456789" or text[0] == char(0x2212)
	for start: String in ["x=", "p=", "array(", "tensor("]:
		is_data = is_data or lower.begins_with(start)
	return not (is_data or lower == "true" or lower == "false")


func _cells(text: String) -> Array:
	var cells: Array = []
	for cell: String in [] if text == NO_KEY else Array(text.split("|")):
		var numbers: Variant = _vector_in(cell.replace("[", "(").replace("]", ")")) if _layout.has("unpacks") else null
		if numbers == null and _layout.has("unpacks"):
			numbers = _rotator_in(cell)
		if numbers == null:
			cells += _keys(cell) if _layout.has("is_key_set") else [cell]
			continue
		for number: float in numbers:
			cells.append(_number_text(number))
	if _layout.has("is_key_set"):
		cells = [_joined(cells)]
	cells += _filled(_layout.width - cells.size(), "")
	for place: int in _layout.key_cells:
		cells[place] = _in_order(_keys(cells[place]))
	for place: int in range(_layout.fillers.size()):
		if cells[place] == "":
			cells[place] = _layout.fillers[place]
	return cells


func _text(cells: Array) -> String:
	var text: String = _join(_keys(cells[0]) if _layout.has("is_key_set") else cells, "|")
	if text.rstrip("|") == "":
		return NO_KEY
	return text.rstrip("|") if _layout.has("trims") else text


func _keys(cell: String) -> Array:
	return [] if cell == "" or cell == NO_KEY else Array(cell.split(" + "))


func _joined(keys: Array) -> String:
	return NO_KEY if keys.size() == 0 else _join(keys, " + ")


func _in_order(keys: Array) -> String:
	var distinct: Array = []
	for key: String in keys:
		if not distinct.has(key):
			distinct.append(key)
	distinct.sort()
	return _joined(distinct)


# An action as the output of choices and buttons has it.
func _without_numbers(text: String) -> String:
	text = _without_unused_parts(text)
	if _layout.has("is_plain") or _is_word(text):
		return text
	var cells: Array = _cells(text)
	for place: int in _layout.axis_cells:
		var cell: String = cells[place]
		# Scripts from here on have letters with no capitals.
		var is_word: bool = cell != "" and (cell[0].to_upper() != cell[0].to_lower() or cell[0] >= char(0x3040))
		if not is_word or _are_digits(cell[cell.length() - 1]) or cell.to_lower() in NO_NUMBERS:
			cells[place] = NUMBER
	return _text(cells)


# An action as the designer would have named it, who knew only the file's parts.
func _without_new_parts(text: String) -> String:
	var fields: Array = _layout.fields
	if fields.size() == 0 or not fields.back().has("off"):
		return text
	var cells: Array = []
	for cell: String in text.split("|"):
		if not fields[cells.size()].has("off"):
			cells.append(cell)
	return _text(cells)


# A part that only the player's pairs have had counts only while it is in use. Otherwise the action is the file's own.
func _without_unused_parts(text: String) -> String:
	var fields: Array = _layout.fields
	if fields.size() == 0 or not fields.back().has("off"):
		return text
	var cells: Array = Array(text.split("|"))
	for place: int in range(mini(cells.size(), fields.size()) - 1, -1, -1):
		var field: Dictionary = fields[place]
		if field.has("off") and (field.has("is_left_out") or cells[place] in ["", field.off]):
			cells[place] = ""
			if place == cells.size() - 1:
				cells.pop_back()
	return _text(cells)


# The deciding axis's number in a whole action, or null.
func _amount_in(text: String) -> Variant:
	if _is_word(text):
		return null
	var cell: String = _cells(text)[_output.axis.cell]
	var number: float = 0.0 if cell == "" and _output.axis.may_be_absent else _as_number(cell)
	return null if is_inf(number) else _or_missing(number)


func _range_of(amount: Variant) -> Variant:
	return null if amount == null else _output.actions[_output.axis.edges.bsearch(amount, false)]


# A whole action, from that of the choices and buttons if there are any, and each axis's number.
func _composed(joined: Variant, numbers: Array) -> Variant:
	if numbers.size() == 0 or (joined != null and _is_word(joined)):
		return joined
	var cells: Array = _filled(_layout.width, "") if joined == null else _cells(joined)
	for axis: int in range(numbers.size()):
		if joined == null or cells[_layout.axis_cells[axis]] == NUMBER:
			if numbers[axis] == null:
				return null
			cells[_layout.axis_cells[axis]] = numbers[axis]
	return _text(cells)


# The value that a setting's choice or button has in an action. Null for a word.
func _value_of(part: Dictionary, action: String) -> Variant:
	if _is_word(action):
		return null
	var cell: String = _cells(action)[part.cell]
	if not part.has("off_on"):
		return cell
	if part.has("key"):
		return "true" if _keys(cell).has(part.key) else "false"
	return "true" if cell.strip_edges().to_lower() == "true" or _as_number(cell) > 0.0 else "false"


func _with_part(part: Dictionary, value: Variant, action: String) -> String:
	var cells: Array = _cells(_layout.at_rest if _is_word(action) else action)
	if part.has("key"):
		var held: Array = _keys(cells[part.cell])
		held.erase(part.key)
		cells[part.cell] = _in_order(held + [part.key] if value == "true" else held)
	else:
		cells[part.cell] = part.off_on[1 if value == "true" else 0] if part.has("off_on") else value
	return _without_numbers(_text(cells))


# An action as the game would send it.
func _value(text: Variant) -> Variant:
	var fields: Array = _layout.fields
	if text == null or fields.size() == 0 or _is_word(text):
		return text
	if _layout.has("is_key_set"):
		return _typed_keys(_cells(text)[0], _layout.has("keys_quoted"))
	if fields.size() == 1 and fields[0].path.size() == 0:
		return _typed(text, fields[0].has("quoted") or text in fields[0].get("texts", []))
	var cells: Array = [] if text == NO_KEY else Array(text.split("|"))
	if cells.size() > fields.size():
		return text
	var root: Dictionary = {}
	cells += _filled(fields.size() - cells.size(), "")
	for place: int in range(cells.size()):
		var path: Array = fields[place].path
		if cells[place] == "":
			cells[place] = fields[place].get("off", "")
		if cells[place] == "" or path.size() == 0:
			continue
		var holder: Dictionary = root
		for step: int in range(path.size() - 1):
			if not holder.has(path[step]):
				holder[path[step]] = {}
			holder = holder[path[step]] if holder[path[step]] is Dictionary else {}
		if fields[place].has("is_list"):
			holder[path.back()] = _typed_keys(cells[place], fields[place].has("quoted"))
		else:
			var is_text: bool = fields[place].has("quoted") or cells[place] in fields[place].get("texts", [])
			holder[path.back()] = _typed(cells[place], is_text)
	return [] if root.size() == 0 and _layout.has("is_flat_list") else _with_lists(root)


func _with_lists(value: Variant) -> Variant:
	if not value is Dictionary:
		return value
	var items: Array = []
	var named: Dictionary = {}
	var is_list: bool = value.size() > 0
	for key: Variant in value:
		named[str(key)] = _with_lists(value[key])
		is_list = is_list and key is int
		if is_list:
			items += _filled(key + 1 - items.size(), null)
			items[key] = named[str(key)]
	if is_list:
		return items
	return named


func _typed_keys(cell: String, is_quoted: bool) -> Array:
	var held: Array = []
	for key: String in _keys(cell):
		held.append(_typed(key, is_quoted))
	return held


# The boolean that a cell spells, or the number if JSON would spell it so. A code such as 01 stays.
func _typed(cell: String, is_quoted: bool) -> Variant:
	cell = cell.replace(char(BAR_IN_A_CELL), "|")
	if is_quoted:
		return cell
	var word: String = cell.strip_edges().to_lower()
	if word == "true" or word == "false":
		return word == "true"
	var number: float = _as_number(cell)
	if is_nan(number) or is_inf(number) or word.length() < cell.length():
		return cell
	var halves: PackedStringArray = word.trim_prefix("-").split("e")[0].split(".")
	var is_json: bool = _are_digits(halves[0]) and _are_digits(halves[halves.size() - 1])
	if is_json and (halves[0] == "0" or halves[0][0] != "0"):
		return number
	return cell


# A value with each dictionary that has just a vector's parts made that vector.
func _with_vectors(value: Variant) -> Variant:
	if value is Array:
		for place: int in range(value.size()):
			value[place] = _with_vectors(value[place])
	if not value is Dictionary:
		return value
	for key: Variant in value.keys():
		value[key] = _with_vectors(value[key])
	for names: String in ["xy", "xyz", "xyzw", "rgba"]:
		var numbers: Array = []
		for part: String in names:
			if value.get(part) is float:
				numbers.append(value[part])
		if numbers.size() == names.length() and numbers.size() == value.size():
			return _vector_of(names, numbers)
	return value


# One output's decision.


# The file's own learner's ranking of a state, with an axis's number for the first, and what they came from.
func _advice(state: Array) -> Dictionary:
	var axis: Variant = _output.get("axis")
	var cells: Array = []
	for column: Dictionary in _output.columns:
		var value: Variant = state[column.feature]
		if column.kind == "number":
			cells.append(NAN if value == null else value)
		else:
			cells.append(_code(column, _converted(column, value)))
	var evidence: Dictionary = _weigh(_output.model, cells)
	var average: int = evidence.order[0] if evidence.get("amount") != null else -1
	var scores: Dictionary = {}
	for code: int in evidence.order:
		if axis == null or axis.taught[code] or code == average:
			scores[_output.actions[code]] = evidence.scores[code]
	return {
		"ranked": scores.keys(), "scores": scores, "amount": evidence.get("amount"), "model": _output.model,
		"evidence": evidence, "columns": _output.columns, "cells": cells, "state": state, "pace": _output.pace,
		"is_learned": false
	}


# It takes out of `allowed` the whole actions that its answer rules out.
func _step(place: int, mind: _Mind, last: _Mind, allowed: Variant) -> _Step:
	var step: _Step = _Step.new()
	var axis: Variant = _output.get("axis")
	var advice: Dictionary = _advice(mind.state)
	if _learning != null:
		advice = _learning.reconsidered(place, advice)
	var ranked: Array = advice.ranked

	var permitted: Variant = null
	if allowed != null and axis == null:
		permitted = []
		for text: String in allowed:
			permitted.append(_without_numbers(text))
	var speakers: Array = _speakers(mind.state)
	var memory: Array = mind.memory if last == null else last.memory
	var ruling: _Ruling = _ruling(advice, speakers, mind.state, permitted)
	mind.memory = _settle(ruling, advice, memory)
	if _output.pace != null and speakers.size() > 0 and mind.memory[0] == ruling.first:
		# A wait that the designer brought about is not one to make up for later.
		var unaided: _Ruling = _ruling(advice, [], mind.state, permitted)
		if unaided.first != ruling.first:
			mind.memory[1] = _settle(unaided, advice, memory)[1]
	if axis == null:
		var agrees: Array = []
		for given: String in [] if permitted == null else permitted:
			agrees.append(mind.memory[0] != null and _allows([given], mind.memory[0]))
		_keep_agreeing(allowed, agrees, true)
	else:
		var amount: Variant = ruling.winner.amount if mind.memory[0] == ruling.first else null
		if amount == null and mind.memory[0] != null:
			var is_average: bool = advice.amount != null and mind.memory[0] == ranked[0]
			amount = advice.amount if is_average else axis.typical[_output.actions.find(mind.memory[0])]
		step.amount = _nearest_allowed(_limited(amount, speakers, ruling.winner.named_by), allowed)
		step.is_limited = step.amount != amount
		if step.is_limited:
			mind.memory = [_range_of(step.amount), 0.0, 0, 0]
	if last != null and _stands_still(mind, last):
		mind.memory[3] = int(min(memory[3] + 1, _output.patience.steps))
	step.action = mind.memory[0]
	step.options = ruling.options
	step.output = _output
	step.advice = advice
	step.ruling = ruling
	step.speakers = speakers
	step.permitted = permitted
	return step


# A limit that is weaker than the speaker which named the number has no say.
func _limited(amount: Variant, speakers: Array, named_by: int) -> Variant:
	for place: int in range(named_by + 1, speakers.size()):
		var limit: Variant = _output.settings.get(speakers[place][0].action, {}).get("limit")
		if limit != null and amount != null:
			amount = limit[0] if amount < limit[0] else limit[1] if amount > limit[1] else amount
	return amount


# An axis is free if any allowed action leaves it out.
func _nearest_allowed(amount: Variant, allowed: Variant) -> Variant:
	if allowed == null:
		return amount
	var numbers: Array = []
	var nearest: Variant = null
	for text: String in allowed:
		if _is_word(text) or _cells(text)[_output.axis.cell] == "":
			return amount
		var number: Variant = _amount_in(text)
		numbers.append(number)
		if number != null and amount != null:
			if nearest == null or absf(number - amount) < absf(nearest - amount):
				nearest = number
	_keep_agreeing(allowed, numbers, nearest)
	return nearest


# An allowed action that leaves out one of the usual parts allows any value of it.
func _allows(allowed: Array, action: String) -> bool:
	if allowed.has(action):
		return true
	if _layout.usual_cells.size() == 0 or _is_word(action):
		return false
	var own: Array = _cells(action)
	for given: String in allowed:
		var cells: Array = [] if _is_word(given) else _cells(given)
		for place: int in [] if cells.size() == 0 else _layout.usual_cells:
			if cells[place] == "":
				cells[place] = own[place]
		if cells == own:
			return true
	return false


func _keep_agreeing(allowed: Variant, own: Array, answer: Variant) -> void:
	for place: int in range(own.size() - 1, -1, -1):
		if own[place] != answer:
			allowed.remove_at(place)


# Derived features.


func _next_mind(last: _Mind, state: Array, time: float) -> _Mind:
	var mind: _Mind = _Mind.new()
	mind.state = state
	mind.time = time
	if last != null:
		mind.earlier = [last.memory[0], last.earlier[0], last.earlier[1]]
		var is_kept_up: bool = last.steps > 0.0 and last.memory[0] == last.earlier[0]
		mind.steps = last.steps + 1.0 if is_kept_up else 1.0
		mind.since = last.since if is_kept_up else last.time
	for feature: Dictionary in _derived:
		if feature.has("weights"):
			state[feature.place] = _weighted_sum(feature, state)
		elif last == null:
			pass
		elif feature.derived == "action":
			state[feature.place] = _label(mind.earlier[int(feature.back) - 1])
		elif feature.derived == "steps":
			state[feature.place] = mind.steps
		elif feature.derived == "seconds":
			state[feature.place] = _gap(time, mind.since)
		else:
			state[feature.place] = _gap(state[feature.of[0]], last.state[feature.of[0]])
	return mind


# A button counts as the player's were written, even one that was left out.
func _label(action: Variant) -> Variant:
	var text: Variant = action
	if not (action == null or _output.labels.has(action) or _output.has("axis") or _is_word(action)):
		for button: Dictionary in _layout.buttons:
			text = _with_part(button, _value_of(button, text), text)
	return _output.labels.get(text, action)


func _weighted_sum(feature: Dictionary, state: Array) -> Variant:
	var total: float = 0.0
	for term: int in feature.of.size():
		if state[feature.of[term]] == null:
			return null
		total += feature.weights[term] * state[feature.of[term]]
	return _gap(total, 0.0)


func _gap(a: Variant, b: Variant) -> Variant:
	if a == null or b == null:
		return null
	return _to_nine_places(a - b) if absf(a - b) < 1000000.0 else _or_missing(a - b)


# A half goes to the even side.
func _to_nine_places(number: float) -> float:
	var scaled: float = number * _tens[9]
	var whole: float = floorf(scaled)
	if scaled - whole > 0.5 or (scaled - whole == 0.5 and int(whole) % 2 != 0):
		whole += 1.0
	return whole / _tens[9]


# Rules and verdicts.


func _hold(conditions: Array, state: Array) -> bool:
	for condition: Dictionary in conditions:
		var value: Variant = state[condition.feature]
		var is_range: bool = condition.has("range")
		if is_range and not value is float:
			value = _or_missing(_as_number(value))
		if value == null:
			if not condition.missing:
				return false
		elif is_range:
			var ends: Array = condition["range"]
			if value < ends[0] or value > ends[1] or (value == ends[1] and not condition.closed):
				return false
		else:
			var listed: String = "texts" if value is String else "booleans" if value is bool else "numbers"
			if condition[listed].has(value) == condition.negated:
				return false
	return true


func _reaches(verdict: Dictionary, state: Array) -> bool:
	if not _hold(verdict.scope, state):
		return false
	for part: Array in verdict.unless:
		if _hold(part, state):
			return false
	return true


# Each is a rule or verdict, and whether it was given in this very state. The weakest come first.
func _speakers(state: Array) -> Array:
	var speakers: Array = [] if _learning == null else _learning.speakers(state)
	var own: Array = []
	var applies: Array = []
	for verdict: Dictionary in _output.verdicts:
		var is_own: bool = _hold(verdict.own, state)
		applies.append(is_own or _reaches(verdict, state))
		if is_own:
			own.append([verdict, true])
		elif applies.back():
			var yields: bool = false
			for approval: int in verdict.yields_to:
				yields = yields or applies[approval]
			if not yields:
				speakers.append([verdict, false])
	speakers += own
	for place: int in range(_output.rules.size() - 1, -1, -1):
		if _hold(_output.rules[place]["when"], state):
			speakers.append([_output.rules[place], false])
	return speakers


func _ruling(advice: Dictionary, speakers: Array, state: Array, allowed: Variant) -> _Ruling:
	var ranked: Array = advice.ranked
	var ruling: _Ruling = _Ruling.new()
	ruling.winner = _Candidate.new()
	if speakers.size() == 0 and allowed == null and ranked.size() > 0:
		ruling.options = ranked
		ruling.scores = advice.scores
		ruling.first = ranked[0]
		return ruling
	_candidates = []
	_barred = {}
	_scores = advice.scores.duplicate()
	for action: Variant in ranked:
		_candidates.append(_Candidate.new(action))
	for place: int in range(speakers.size()):
		_hear(speakers[place][0], speakers[place][1], place, state)
	var options: Dictionary = {}
	for candidate: _Candidate in _candidates:
		if candidate.source != Source.STRUCK and (allowed == null or _allows(allowed, candidate.action)):
			if ruling.first == null:
				ruling.first = candidate.action
				ruling.winner = candidate
			options[candidate.action] = _scores.get(candidate.action, 0.0)
	ruling.options = options.keys()
	ruling.scores = options
	return ruling


func _hear(directive: Dictionary, is_own: bool, speaking: int, state: Array) -> void:
	var setting: Dictionary = _output.settings.get(directive.action, {})
	var bars: bool = directive.kind == "reject" or directive.kind == "never"
	var wanted: Variant = directive.action if not bars else directive.instead if is_own else null
	if setting.has("cell"):
		if bars:
			_bar_part(setting, _replacement(directive, speaking, state, {}))
		if wanted != null:
			_set_part(wanted)
		return
	if bars and not setting.has("limit"):
		var action: Variant = setting.get("action", directive.action)
		_barred[action] = true
		# An axis's stand-in may give another number in the very range that is barred.
		var closed: Dictionary = _barred.duplicate()
		closed.erase(setting.get("action"))
		var replacement: _Candidate = _replacement(directive, speaking, state, closed)
		for place: int in range(_candidates.size() - 1, -1, -1):
			if _candidates[place].action == action or _without_new_parts(_candidates[place].action) == action:
				_strike(place, replacement)
	if wanted != null:
		_candidates.push_front(_named(wanted, Source.DESIGNER, speaking))
		_barred.erase(_candidates[0].action)
		# A player's verdict gives an axis's number itself.
		_candidates[0].amount = directive.get("amount", _candidates[0].amount)


func _named(text: String, source: int, speaking: int) -> _Candidate:
	var setting: Dictionary = _output.settings.get(text, {})
	var candidate: _Candidate = _Candidate.new(setting.get("action", text), source)
	candidate.amount = setting.get("amount", [null])[0]
	candidate.named_by = speaking
	return candidate


# What the designer named may lift an earlier bar. What the stand-in suggests may not.
func _replacement(directive: Dictionary, speaking: int, state: Array, barred: Dictionary) -> _Candidate:
	var branches: Array = directive.get("stand_in", [])
	for branch: Dictionary in branches:
		if _hold(branch["when"], state):
			var offered: _Candidate = _named(branch.action, Source.DESIGNER if branch.named else Source.STAND_IN, speaking)
			return offered if branch.named or not barred.has(offered.action) else null
	if branches.size() > 0 or directive.get("instead") == null:
		return null
	return _named(directive.instead, Source.DESIGNER, speaking)


func _strike(place: int, replacement: _Candidate) -> void:
	_barred[_candidates[place].action] = true
	_candidates[place] = _Candidate.new(_candidates[place].action, Source.STRUCK)
	if replacement != null:
		_candidates.insert(place + 1, replacement)


# Each action that has the barred value keeps its other parts.
func _bar_part(part: Dictionary, named: _Candidate) -> void:
	var values: Array = []
	var other: Variant = null
	if part.has("off_on"):
		other = "false" if part.value == "true" else "true"
	for candidate: _Candidate in _candidates:
		values.append(null if candidate.source == Source.STRUCK else _value_of(part, candidate.action))
		if other == null and values.back() != part.value:
			other = values.back()
	for place: int in range(values.size() - 1, -1, -1):
		if values[place] != part.value:
			continue
		var old: _Candidate = _candidates[place]
		var replacement: _Candidate = null
		if named != null:
			replacement = _changed(old, named.action, named.source)
		elif other != null:
			replacement = _Candidate.new(_with_part(part, other, old.action), old.source)
		if replacement != null:
			var moved: float = _scores.get(old.action, 0.0)
			_scores.erase(old.action)
			_scores[replacement.action] = moved + _scores.get(replacement.action, 0.0)
		_strike(place, replacement)


func _set_part(wanted: String) -> void:
	var changed: Array = []
	for old: _Candidate in _candidates:
		changed.append(old if old.source == Source.STRUCK else _changed(old, wanted, Source.DESIGNER))
	var firsts: Dictionary = {}
	for candidate: _Candidate in changed + _candidates:
		var key: String = ("-" if candidate.source == Source.STRUCK else "+") + candidate.action
		if not firsts.has(key):
			firsts[key] = candidate
	_candidates = firsts.values()


func _changed(candidate: _Candidate, named: String, source: int) -> _Candidate:
	var part: Variant = _output.settings.get(named)
	return _Candidate.new(named if part == null else _with_part(part, part.value, candidate.action), source)


# The draw and the habits. The answer is the first part of the memory that comes back.


func _settle(ruling: _Ruling, advice: Dictionary, memory: Array) -> Array:
	var scores: Dictionary = ruling.scores
	var pace: Variant = advice.pace
	if ruling.winner.source == Source.DESIGNER or ruling.first == null:
		return _after(ruling.first, pace, memory)
	if ruling.winner.source == Source.LEARNER and _output.draw.variety > 0.0:
		var drawn: String = _drawn(ruling.options, scores)
		if drawn != ruling.first:
			ruling.habit = "it draws its actions at random, for variety"
			return _after(drawn, pace, memory)
	var due: Variant = null if advice.is_learned else _output.follow_ups.get(memory[0])
	if due != null and due.outranks.has(ruling.first) and ruling.options.find(due.action) > 0:
		ruling.habit = "that is how the player followed its last action"
		return _after(due.action, pace, memory)
	var patience: Variant = _output.patience
	if patience != null and ruling.first == patience.rest and memory[3] >= patience.steps:
		if ruling.options.size() > 1 and scores.get(ruling.options[1], 0.0) > 0.0:
			var moved: Array = _after(ruling.options[1], pace, memory)
			moved[3] = memory[3] + 1 if memory[3] + 1 < patience.steps + patience.length else 0
			ruling.habit = "it has stood still for longer than the player did"
			return moved
	if pace == null or ruling.first != pace.idle:
		return _after(ruling.first, pace, memory)
	var kept: Array = _keep_pace(pace, ruling.options, scores, advice.state, memory) + [0]
	if kept[0] != ruling.first:
		ruling.habit = "the player would not have waited so long"
	return kept


# Whether it has rested again, with nothing changed that moving changes.
func _stands_still(mind: _Mind, last: _Mind) -> bool:
	var patience: Variant = _output.patience
	if patience == null or mind.memory[0] != patience.rest or last.memory[0] != patience.rest:
		return false
	for watched: Dictionary in patience.watched:
		var feature: int = int(watched.feature)
		if abs(_as_number(mind.state[feature]) - _as_number(last.state[feature])) > watched.most:
			return false
	return true


func _after(action: Variant, pace: Variant, memory: Array) -> Array:
	var owed: float = memory[1]
	if pace != null and action != null and action != pace.idle:
		owed -= 1.0 - pace.acting
		owed = owed if owed > 0.0 else 0.0
	return [action, owed, 0, 0]


func _drawn(options: Array, scores: Dictionary) -> String:
	var top: float = 0.0
	for action: String in options:
		if scores.get(action, 0.0) > top:
			top = scores[action]
	if top == 0.0:
		return options[0]
	var weights: Array = []
	for action: String in options:
		weights.append(pow(scores.get(action, 0.0) / top, 1.0 / _output.draw.variety))
	var total: float = _total(weights)
	var roll: float = _stirred(_stirred(int(draw_seed)) + int(next_decision)) / (WORD + 1.0)
	var end: float = 0.0
	for place: int in range(options.size()):
		end += weights[place] / total
		if roll < end:
			return options[place]
	return options[0]


func _stirred(number: int) -> int:
	number = ((number & WORD) + 0x6A09E667) & WORD
	for factor: int in [0x3C6EF373, 0x510E527F, 0x5BE0CD19]:
		number = ((number ^ (number >> 15)) * factor) & WORD
	return number ^ (number >> 16)


# For when waiting is the first option.
func _keep_pace(pace: Dictionary, options: Array, scores: Dictionary, state: Array, memory: Array) -> Array:
	var share: float = 0.0
	for place: int in range(1, options.size()):
		share += scores.get(options[place], 0.0)
	var keenest: Variant = null
	var most: float = 0.0
	for spur: Dictionary in pace.spurs:
		var excess: float = spur.direction * (_as_number(state[spur.feature]) - spur.bound) / spur.spread
		if excess > most:
			keenest = spur
			most = excess
	var owed: float = memory[1] + (pace.acting if keenest != null and pace.acting > share else share)
	if owed > pace.most_owed + 1.0:
		owed = pace.most_owed + 1.0
	if memory[2] > 0 and options.find(memory[0]) > 0:
		return [memory[0], owed - 1.0, memory[2] - 1]
	var action: Variant = options[1] if share > 0.0 else null
	for usual: String in [] if keenest == null else keenest.actions:
		if options.find(usual) > 0:
			action = usual
			break
	if action == null or owed <= pace.most_owed:
		return [pace.idle, owed, 0]
	return [action, owed - 1.0, int(pace.lengths.get(action, 1)) - 1]


# The learners. A cell is a number, NAN if missing, or else a value's code, -1 if missing.


func _code(column: Dictionary, value: Variant) -> int:
	if value == null:
		return -1
	if value is bool:
		return 1 if value else 0
	return column.codes.get(value, column.codes.size())


func _weigh(model: Dictionary, cells: Array) -> Dictionary:
	match model.kind:
		"tree":
			return _tree(model, cells)
		"neighbours":
			return _neighbours(model, cells)
		"bayes":
			return _bayes(model, cells)
		"network":
			return _network(model, cells)
	return _vote(model, cells)


func _context(evidence: Dictionary, action: String) -> Variant:
	var code: int = _output.actions.find(action)
	if evidence.has("votes"):
		var backer: Variant = null
		var most: float = -1.0
		for is_first: bool in [true, false]:
			for vote: Dictionary in evidence.votes if backer == null else []:
				if (vote.order.find(code) == 0) == is_first and vote.scores[code] > most:
					backer = vote
					most = vote.scores[code]
		return _context(backer, action)
	var context: Variant = evidence.get("contexts", {}).get(action, _output.contexts[action])
	var codes: Array = []
	for row: int in evidence.get("near", []):
		if evidence.model.action[row] == code and evidence.model.context[row] >= 0:
			codes.append(evidence.model.context[row])
	codes.sort()
	var times: int = 0
	for own: int in codes:
		if codes.count(own) > times:
			times = codes.count(own)
			context = evidence.model.contexts[own]
	return context


func _slot(cuts: Variant, cell: Variant) -> int:
	if cell is int:
		return cell
	return -1 if is_nan(cell) else cuts.bsearch(cell, false)


func _within(number: float, limit: float) -> float:
	return limit if number > limit else -limit if number < -limit else number


# The node that answers. Those with a test on the way are added to `path`.
func _stop(model: Dictionary, cells: Array, path: Array) -> Dictionary:
	var node: Dictionary = model.nodes[0]
	while node.has("column"):
		path.append(node)
		var branch: int = node.slots.find(_slot(node.get("cuts"), cells[node.column]))
		var next: Variant = node.children[branch] if branch >= 0 else node.otherwise
		if next == null:
			break
		node = model.nodes[next]
	return node


func _tree(model: Dictionary, cells: Array) -> Dictionary:
	var node: Dictionary = _stop(model, cells, [])
	var scores: Array = _output.zeros.duplicate()
	for place: int in range(node.scores.size()):
		scores[node.ranking[place]] = node.scores[place]
	var evidence: Dictionary = {"order": node.ranking, "scores": scores, "contexts": node.get("contexts", {})}
	evidence["amount"] = node.get("amount", [null])[0]
	return evidence


func _bayes(model: Dictionary, cells: Array) -> Dictionary:
	var totals: Array = model.prior.duplicate()
	for table: Dictionary in model.tables:
		var cell: Variant = cells[table.column]
		var values: Variant = table.get("values")
		var slot: int = _slot(table.get("cuts", values), cell)
		var terms: Array = table.terms
		if slot >= 0 and values == null:
			var start: int = slot * totals.size()
			for code: int in _output.codes:
				totals[code] += terms[start + code]
		elif slot >= 0:
			var before: Array = totals
			totals = _filled(before.size(), -INF)
			for line: int in range(values.bsearch(cell, true), slot):
				totals[table.actions[line]] = before[table.actions[line]] + terms[line]
	var order: Array = []
	var scores: Array = _output.zeros.duplicate()
	for code: int in _sorted(_output.codes, totals, -1.0):
		if totals[code] > -INF and order.size() < model.most:
			order.append(code)
			scores[code] = exp(totals[code] - totals[order[0]])
	var total: float = _total(scores)
	for code: int in order:
		scores[code] /= total
	return {"order": order, "scores": scores}


func _network(model: Dictionary, cells: Array) -> Dictionary:
	var inputs: Array = []
	var gaps: Array = []
	for number: Dictionary in model.numbers:
		var cell: float = cells[number.column]
		var scale: Array = number.scale
		if number.has_gaps:
			gaps.append(1.0 if is_nan(cell) else 0.0)
		cell = scale[2] if is_nan(cell) else cell
		inputs.append(_within((cell - scale[0]) / scale[1], 4.0) if scale[1] > 0.0 else 0.0)
	inputs += gaps
	for category: Dictionary in model.categories:
		for code: int in category.codes:
			inputs.append(1.0 if cells[category.column] == code else 0.0)
	var hidden: Array = _layer(inputs, model.hidden, model.hidden_bias)
	var levels: Array = _layer(hidden, model.output, model.output_bias)
	var faintest: float = 1.0 / _tens[12]
	for place: int in range(levels.size()):
		if levels[place] < faintest:
			levels[place] = faintest
	var total: float = _total(levels)
	var scores: Array = _output.zeros.duplicate()
	for place: int in range(levels.size()):
		scores[model.outputs[place]] = levels[place] / total
	return {"order": _sorted(_output.codes if levels.size() > 0 else [], scores, -1.0), "scores": scores}


func _layer(inputs: Array, weights: Array, bias: Array) -> Array:
	var starts: Array = []
	var active: Array = []
	for place: int in range(inputs.size()):
		if inputs[place] != 0.0:
			starts.append(place * bias.size())
			active.append(inputs[place])
	var levels: Array = []
	var places: Array = range(active.size())
	for unit: int in range(bias.size()):
		var drive: float = 0.0
		for place: int in places:
			drive += active[place] * weights[starts[place] + unit]
		levels.append(0.5 + 0.5 * tanh(0.5 * (drive + bias[unit])))
	return levels


func _vote(model: Dictionary, cells: Array) -> Dictionary:
	var votes: Array = []
	var scores: Array = _output.zeros.duplicate()
	for voter: Dictionary in model.voters:
		var vote: Dictionary = _weigh(voter, cells)
		votes.append(vote)
		for code: int in _output.codes:
			scores[code] += vote.scores[code]
	var total: float = _total(scores)
	for code: int in _output.codes if total > 0.0 else []:
		scores[code] = _to_nine_places(scores[code] / total)
	return {"order": _sorted(_output.codes, scores, -1.0), "scores": scores, "votes": votes}


func _neighbours(model: Dictionary, cells: Array) -> Dictionary:
	_model = model
	_query = []
	_near = []
	_squares = []
	for measure: Dictionary in model.measures:
		_query.append(_scaled(measure, cells[measure.column] * 1.0))
	_least = _filled(_query.size(), 0.0)
	var is_paper: bool = model.distance == "paper"
	var closest: Array = []
	if is_paper:
		_scan_as_the_paper()
	for root: int in [] if is_paper else model.index.roots:
		_closest = INF
		_bound = INF
		_search(root, 0.0)
		closest.append(_closest)
	# Neighbours that were learned in the game have one index for all their actions.
	closest += _filled(_output.codes.size() - closest.size(), INF)

	var votes: Array = []
	for place: int in range(_near.size()):
		if is_paper:
			votes.append(1.0 if place == 0 else 0.0)
			continue
		var closeness: float = 1.0 if _squares[place] == 0.0 else sqrt(_squares[0]) / sqrt(_squares[place])
		votes.append(closeness * model.boost[model.action[_near[place]]])
	var total: float = _total(votes)
	for place: int in range(votes.size()):
		votes[place] /= total
	if model.has("amounts"):
		return _average(model, votes)
	var scores: Array = _output.zeros.duplicate()
	var found: Dictionary = {}
	for place: int in range(_near.size()):
		scores[model.action[_near[place]]] += votes[place]
		found[model.action[_near[place]]] = true
	var order: Array = _sorted(found.keys(), scores, -1.0)
	for code: int in [] if is_paper else _sorted(_output.codes, closest, 1.0):
		if not found.has(code):
			order.append(code)
	return {"order": order, "scores": scores, "near": _near, "model": model}


func _scaled(measure: Dictionary, cell: float) -> float:
	var scale: Variant = measure.get("scale")
	return cell if scale == null else _within((cell - scale[0]) / scale[1], 1000.0) * scale[2]


# For an axis: one number from the neighbours' own, and the ranges in order.
func _average(model: Dictionary, weights: Array) -> Dictionary:
	var values: Array = []
	for row: int in _near:
		values.append(model.amounts[row])
	var kept: Array = _pooled(values, weights)
	var amount: float = values[kept[0]]
	for place: int in kept:
		if values[place] != values[kept[0]]:
			amount = _mean(kept, values, weights)
			break
	amount = _rounded(amount)
	var own: int = _output.axis.edges.bsearch(amount, false)
	var scores: Array = _output.zeros.duplicate()
	var played: Array = _output.zeros.duplicate()
	for place: int in range(values.size()):
		scores[own if kept.has(place) else model.action[_near[place]]] += weights[place]
		played[model.action[_near[place]]] += weights[place]
	var gaps: Array = []
	for code: int in _output.codes:
		gaps.append(absi(code - own))
	var order: Array = _sorted(_sorted(_sorted(_output.codes, gaps, 1.0), played, -1.0), scores, -1.0)
	order.erase(own)
	return {"order": [own] + order, "scores": scores, "amount": amount, "near": _near, "model": model}


# The places of the values to average. Of two ways of playing, only the heavier counts.
func _pooled(values: Array, weights: Array) -> Array:
	var kept: Array = []
	for place: int in range(values.size()):
		if weights[place] > 0.0:
			kept.append(place)
	var fewer: Array = _heavier_way(kept, values, weights)
	while fewer.size() < kept.size():
		kept = fewer
		fewer = _heavier_way(kept, values, weights)
	return kept


func _heavier_way(kept: Array, values: Array, weights: Array) -> Array:
	var whole: float = _weight(kept, weights)
	var mean: float = _mean(kept, values, weights)
	var low: Array = []
	var high: Array = []
	var heaviest: Array = []
	for place: int in _sorted(kept, values, 1.0):
		var same: Array = _close_to(values[place], 0.0, kept, values)
		if _weight(same, weights) > _weight(heaviest, weights):
			heaviest = same
	if _weight(heaviest, weights) > whole / 2.0:
		return heaviest
	for place: int in kept:
		if values[place] < mean:
			low.append(place)
		else:
			high.append(place)
	if low.size() == 0 or high.size() == 0:
		return kept
	var below: float = _mean(low, values, weights)
	var above: float = _mean(high, values, weights)
	var near: Array = []
	for centre: float in [below / 2.0 + above / 2.0, below, above]:
		near.append(_weight(_close_to(centre, (above - below) / 4.0, kept, values), weights))
	var lesser: float = near[1] if near[1] < near[2] else near[2]
	if above - below < _output.axis.scale[0] / 8.0 or near[0] > 6.0 / _tens[1] * lesser:
		return kept
	if _weight(low, weights) == _weight(high, weights):
		return low if low[0] == kept[0] else high
	return low if _weight(low, weights) > _weight(high, weights) else high


func _close_to(centre: float, reach: float, places: Array, values: Array) -> Array:
	var close: Array = []
	for place: int in places:
		if absf(values[place] - centre) <= reach:
			close.append(place)
	return close


func _weight(places: Array, weights: Array) -> float:
	var total: float = 0.0
	for place: int in places:
		total += weights[place]
	return total


func _mean(places: Array, values: Array, weights: Array) -> float:
	var total: float = 0.0
	for place: int in places:
		total += values[place] * weights[place]
	return total / _weight(places, weights)


# To the axis's decimal places, but not past the least or the greatest that the player gave.
func _rounded(number: float) -> float:
	var scale: Array = _output.axis.scale
	if absf(number) >= _tens[15]:
		return number
	var steps: float = floorf(number * scale[1] + 0.5)
	if steps / scale[1] < scale[2] and scale[2] <= number:
		steps += 1.0
	elif number <= scale[3] and scale[3] < steps / scale[1]:
		steps -= 1.0
	return steps / scale[1] + 0.0


# `floor_so_far` is the least that any pair under this node can be from the state.
func _search(node: int, floor_so_far: float) -> void:
	var index: Dictionary = _model.index
	var measure: int = index.measure[node]
	var children: Array = [index.first[node], index.second[node]]
	if measure < 0:
		_scan(children[0], children[1])
		return
	var terms: Array = [_least_term(children[0], measure), _least_term(children[1], measure)]
	var before: float = _least[measure]
	for side: int in [0, 1] if terms[0] <= terms[1] else [1, 0]:
		var raised: float = floor_so_far + (terms[side] - before)
		if raised <= _bound:
			_least[measure] = terms[side]
			_search(children[side], raised)
	_least[measure] = before


func _least_term(node: int, measure: int) -> float:
	var index: Dictionary = _model.index
	var cell: float = _query[measure]
	var mismatch: float = _model.mismatch[measure]
	if is_nan(cell):
		return 0.0 if index.gaps[node] > 0 else mismatch
	var gap: float = index.low[node] - cell
	if gap <= 0.0:
		gap = cell - index.high[node]
		if gap <= 0.0:
			return 0.0
	if not _model.is_number[measure] or (index.gaps[node] > 0 and gap * gap > mismatch):
		return mismatch
	return gap * gap


# Most pairs are ruled out by their heaviest features. The rest are measured again, in order.
func _scan(first: int, end: int) -> void:
	var query: Array = _query
	var mismatch: Array = _model.mismatch
	var is_number: Array = _model.is_number
	var orders: Array = [_model.heaviest_first, _model.in_order]
	var rows: Array = _model.rows
	for row: int in range(first, end):
		var cells: Array = rows[row]
		var bound: float = _bound
		var total: float = 0.0
		for order: Array in orders:
			total = 0.0
			for measure: int in order:
				var gap: float = cells[measure] - query[measure]
				# Only NAN differs from itself.
				if is_number[measure] and gap == gap:
					total += gap * gap
				elif gap != 0.0 and not (is_nan(cells[measure]) and is_nan(query[measure])):
					total += mismatch[measure]
				if total > bound:
					break
			if total > bound:
				break
		if total <= bound:
			_offer(row, total)
			if total < _closest:
				_closest = total
			# A pair beyond this is no neighbour, and is not its action's closest.
			if _near.size() == _model.k:
				_bound = SLACK * (_closest if _closest > _squares.back() else _squares.back())


# The cells that the paper takes as numbers, with NAN for those that it compares as text.
func _comparable(model: Dictionary, cells: Array) -> Array:
	var numbers: Array = []
	for measure: int in range(cells.size()):
		var kind: String = model.measures[measure]["as"]
		var cell: float = cells[measure]
		var is_number: bool = absf(cell) < INF if kind == "number" else kind == "position" and cell >= 0.0
		numbers.append(cell if is_number else NAN)
	return numbers


func _scan_as_the_paper() -> void:
	var own: Array = _comparable(_model, _query)
	var measures: Array = _model.in_order
	var count: float = measures.size() * 1.0
	var greatest: float = 1e300
	for row: int in range(_model.rows.size()):
		var numbers: Array = _model.comparable[row]
		var largest: float = -INF
		for measure: int in measures:
			var a: float = numbers[measure]
			var b: float = own[measure]
			var larger: float = a if a > b else b if b >= a else 0.0
			if larger > largest:
				largest = larger
		if largest == 0.0:
			largest = 1.0
		var bound: float = _squares.back() if _near.size() == _model.k else INF
		var total: float = 0.0
		for measure: int in measures:
			var gap: float = (numbers[measure] - own[measure]) / largest
			if gap == gap:
				total += (gap * gap if gap * gap < greatest else greatest) / count
			else:
				var cell: float = _model.rows[row][measure]
				if cell != _query[measure] and not (is_nan(cell) and is_nan(_query[measure])):
					total += 1.0 / count
			if total > bound:
				break
		if total <= bound:
			_offer(row, total)


func _offer(row: int, square: float) -> void:
	var place: int = _squares.bsearch(square, false)
	var rank: Array = _model.rank
	while place > 0 and _squares[place - 1] == square and rank[row] < rank[_near[place - 1]]:
		place -= 1
	if place == _model.k:
		return
	# It takes the place of its own stretch's pair, or else of the last.
	var stretch: Array = _model.stretch
	var leaving: int = 0
	for other: int in _near:
		if stretch[other] == stretch[row]:
			break
		leaving += 1
	if leaving < place:
		return
	if leaving == _model.k:
		leaving -= 1
	if leaving < _near.size():
		_near.remove_at(leaving)
		_squares.remove_at(leaving)
	_near.insert(place, row)
	_squares.insert(place, square)


# Reading the engine's values. The client and the runtime must each stand alone, so both have this
# section, and a test holds the two alike.


# What a node gives as a state: where it is and how it moves, and then its script's variables.
func _node_state(node: Node) -> Dictionary:
	var members: Dictionary = {}
	if node is Node2D or node is Node3D:
		members["position"] = node.get("position")
		members["rotation"] = node.get("rotation")
	if node is CharacterBody2D or node is CharacterBody3D:
		members["velocity"] = node.get("velocity")
		members["is_on_floor"] = node.call("is_on_floor")
		members["is_on_wall"] = node.call("is_on_wall")
	elif node is RigidBody2D or node is RigidBody3D:
		members["linear_velocity"] = node.get("linear_velocity")
		members["angular_velocity"] = node.get("angular_velocity")
	var variables: Dictionary = _members(node)
	for variable: String in variables:
		members[variable] = variables[variable]
	return members


# The named parts of a dictionary, an object, a transform or a shape. Anything else has none.
func _members(value: Variant) -> Dictionary:
	match typeof(value):
		TYPE_DICTIONARY:
			return value
		TYPE_OBJECT:
			return _variables(value) if is_instance_valid(value) else {}
		TYPE_TRANSFORM2D:
			return {"x": value.x, "y": value.y, "origin": value.origin}
		TYPE_TRANSFORM3D:
			return {"basis": value.basis, "origin": value.origin}
		TYPE_BASIS:
			return {"x": value.x, "y": value.y, "z": value.z}
		TYPE_PROJECTION:
			return {"x": value.x, "y": value.y, "z": value.z, "w": value.w}
		TYPE_RECT2, TYPE_RECT2I, TYPE_AABB:
			return {"position": value.position, "size": value.size}
		TYPE_PLANE:
			return {"normal": value.normal, "d": value.d}
	return {}


# An answer or a runtime that the game keeps in a variable is no part of its state.
func _variables(object: Object) -> Dictionary:
	var variables: Dictionary = {}
	if "IS_MIMICS_OWN" in object:
		return variables
	for property: Dictionary in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and not property.name.begins_with("_"):
			variables[property.name] = object.get(property.name)
	return variables


func _is_node(value: Variant) -> bool:
	return is_instance_valid(value) and value is Node


func _is_name(value: Variant) -> bool:
	return typeof(value) == TYPE_STRING_NAME or typeof(value) == TYPE_NODE_PATH


# A vector's or a colour's numbers, or null.
func _components(value: Variant) -> Variant:
	match typeof(value):
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return [value.x, value.y]
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return [value.x, value.y, value.z]
		TYPE_QUATERNION, TYPE_VECTOR4, TYPE_VECTOR4I:
			return [value.x, value.y, value.z, value.w]
		TYPE_COLOR:
			return [value.r, value.g, value.b, value.a]
	return null


func _vector_of(names: String, n: Array) -> Variant:
	if names == "rgba":
		return Color(n[0], n[1], n[2], n[3])
	if names == "xyzw":
		return Vector4(n[0], n[1], n[2], n[3])
	if names == "xyz":
		return Vector3(n[0], n[1], n[2])
	return Vector2(n[0], n[1])


# An object keeps one name for its life, which no other gets in this run. The names are kept on
# Engine, so that every client and runtime agrees, and by instance id, which keeps nothing alive.
func _agent_name(agent: Variant) -> String:
	if not is_instance_valid(agent):
		return "A freed object"
	if not Engine.has_meta(AGENT_NAMES):
		Engine.set_meta(AGENT_NAMES, {"by_id": {}, "uses": {}})
	var names: Dictionary = Engine.get_meta(AGENT_NAMES)
	var id: int = agent.get_instance_id()
	if not names.by_id.has(id):
		var stem: String = str(agent.name) if agent is Node else ""
		if stem == "" or stem.begins_with("@"):
			stem = _class_of(agent)
		var title: String = stem
		while names.uses.has(title):
			names.uses[stem] += 1
			title = "%s %d" % [stem, names.uses[stem]]
		names.uses[title] = 1
		names.by_id[id] = title
	return names.by_id[id]


func _class_of(object: Object) -> String:
	var script: Script = object.get_script()
	var path: String = "" if script == null else script.resource_path
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry.path == path:
			return str(entry["class"])
	if path.get_extension() in ["gd", "cs"]:
		return path.get_file().get_basename().capitalize()
	return object.get_class()


func _now() -> float:
	return Time.get_ticks_usec() / 1000000.0


# Files and text.


func _read(path: String) -> Variant:
	var file: FileAccess = FileAccess.open(path, FileAccess.READ)
	if file == null:
		return null
	return file.get_as_text()


func _parse(text: String) -> Variant:
	var json: JSON = JSON.new()
	return json.data if json.parse(text) == OK else null


func _join(texts: Array, between: String) -> String:
	return between.join(PackedStringArray(texts))

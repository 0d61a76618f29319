# Says why a shipped companion acted in Godot 4, from the very ruling and evidence that it acted on.
extends RefCounted

const Numbers := preload("mimic_numbers.gd")

const MOST_REASONS: int = 4


static func of(runtime: Variant, steps: Array) -> String:
	var sentences: Array = []
	for step: Variant in steps:
		runtime._output = step.output
		if steps.size() == 1 or step.action == null or not is_only_numbers(step.action):
			sentences.append(_sentence(runtime, step))
		var is_choice: bool = step.action != null and not step.output.has("axis")
		if is_choice and (runtime._is_word(step.action) or not "#" in step.action):
			break
	return runtime._join(sentences, " ")


# Whether an action of the choices and buttons has none.
static func is_only_numbers(action: String) -> bool:
	return "#" in action and action.lstrip("#|") == ""


static func _sentence(runtime: Variant, step: Variant) -> String:
	var advice: Dictionary = step.advice
	if step.action == null and advice.ranked.is_empty():
		return "No action, because it has learned nothing that fits this state."
	if step.action == null:
		return "No action, because every one that it knows is ruled out or not allowed."
	var action: String = _named(runtime, step.action)
	if step.output.has("axis"):
		action = (_name_of(runtime, step.output.axis.cell) + " " + _shown(runtime, step.amount)).strip_edges()
	var cause: String = _intervention(runtime, step)
	if cause != "":
		return "%s, because %s." % [action, cause]
	var why: String = _reasons(runtime, advice.model, advice.evidence, advice, advice.evidence.order[0])
	return "%s, %sbecause %s." % [action, "as it learned in this game, " if advice.is_learned else "", why]


static func _name_of(runtime: Variant, cell: int) -> String:
	var fields: Array = runtime._layout.fields
	var names: Array = []
	for step: Variant in fields[cell].path if cell < fields.size() else []:
		names.append(str(step))
	return "part %d" % (cell + 1) if names.is_empty() and runtime._layout.width > 1 else runtime._join(names, ".")


# An action of choices and buttons, with the name of each part.
static func _named(runtime: Variant, action: String) -> String:
	var cells: Array = Array(action.split("|"))
	if runtime._layout.has("is_key_set"):
		return runtime._join(cells, " + ")
	var is_alone: bool = cells.size() == 1 and (_name_of(runtime, 1) == "" or action == runtime.NO_KEY)
	if is_alone or runtime._is_word(action) or _name_of(runtime, 0) == "":
		return action
	var named: Array = []
	for at: int in cells.size():
		if cells[at] != "#" and cells[at] != "":
			named.append(_name_of(runtime, at) + " " + cells[at])
	return runtime.NO_KEY if named.is_empty() else runtime._join(named, ", ")


# What came between the learner's first choice and the answer, or "".
static func _intervention(runtime: Variant, step: Variant) -> String:
	var advice: Dictionary = step.advice
	var ruling: Variant = step.ruling
	var source: String = ", and it goes by what it learned in this game" if advice.is_learned else ""
	if step.is_limited:
		for place: int in range(step.speakers.size() - 1, ruling.winner.named_by, -1):
			if step.output.settings.get(step.speakers[place][0].action, {}).get("limit", []).has(step.amount):
				return _says(step.speakers[place][0])
		return "that is the nearest number that the game allows"
	if ruling.habit != "":
		return ruling.habit + source
	# The strongest rule or verdict that changed the answer.
	var speakers: Array = step.speakers.duplicate()
	while not speakers.is_empty():
		var last: Array = speakers.pop_back()
		var without: Variant = runtime._ruling(advice, speakers, advice.state, step.permitted)
		var agrees: bool = without.winner.source == ruling.winner.source and without.winner.amount == ruling.winner.amount
		if without.first != ruling.first or not agrees:
			return _says(last[0])
	if advice.ranked[0] == step.action:
		return ""
	return "its first choice, %s, is not allowed%s" % [_named(runtime, advice.ranked[0]), source]


static func _says(directive: Dictionary) -> String:
	if directive.has("because"):
		return directive.because
	return "of the designer's %s: %s" % ["rule" if directive.has("when") else "verdict", directive.says]


static func _reasons(runtime: Variant, model: Dictionary, evidence: Dictionary, advice: Dictionary, action: int) -> String:
	var share: String = "%d%%" % int(evidence.scores[action] * 100.0 + 0.5)
	if model.kind == "tree":
		return _path_in(runtime, model, advice)
	if model.kind == "bayes":
		return _strongest_terms(runtime, model, evidence, advice)
	if model.kind == "network":
		return "its network scores that highest, at " + share
	if model.kind == "neighbours":
		var moments: String = "the %d most similar moments" % evidence.near.size()
		if evidence.has("amount"):
			return "that is what the player did, on the whole, in " + moments
		var times: int = Numbers.picked(model.action, evidence.near).count(action)
		return "the player did that in %d of %s, which gives it %s of their vote" % [times, moments, share]
	var keenest: int = 0
	for at: int in evidence.votes.size():
		if evidence.votes[at].scores[action] > evidence.votes[keenest].scores[action]:
			keenest = at
	var vote: String = "its learners together give that " + share
	if evidence.votes[keenest].order.find(action) != 0:
		return vote
	var why: String = _reasons(runtime, model.voters[keenest], evidence.votes[keenest], advice, action)
	return "%s, and for the surest of them %s" % [vote, why]


static func _path_in(runtime: Variant, tree: Dictionary, advice: Dictionary) -> String:
	var path: Array = []
	runtime._stop(tree, advice.cells, path)
	var bounds: Dictionary = {}
	for node: Dictionary in path:
		var own: Array = bounds.get(node.column, [-INF, INF])
		bounds[node.column] = own
		for cut: float in node.get("cuts", []):
			if advice.cells[node.column] >= cut and cut > own[0]:
				own[0] = cut
			if advice.cells[node.column] < cut and cut < own[1]:
				own[1] = cut
	var tests: Array = []
	for column: int in bounds:
		var low: float = bounds[column][0]
		var high: float = bounds[column][1]
		var title: String = _title(runtime, advice, column)
		var own: Variant = advice.columns[column]
		var is_whole: bool = not own.has_fractions if advice.is_learned else own.has("whole")
		is_whole = is_whole and advice.cells[column] == floorf(advice.cells[column])
		if is_whole:
			low = ceilf(low)
			high = ceilf(high)
		if is_inf(low):
			tests.append(_fact(runtime, advice, column) if is_inf(high) else title + " is under " + _shown(runtime, high))
		elif is_inf(high):
			tests.append(title + " is at least " + _shown(runtime, low))
		elif not is_whole:
			tests.append("%s is from %s to under %s" % [title, _shown(runtime, low), _shown(runtime, high)])
		elif low == high - 1.0:
			tests.append(title + " is " + _shown(runtime, low))
		else:
			tests.append("%s is from %s to %s" % [title, _shown(runtime, low), _shown(runtime, high - 1.0)])
	var more: int = tests.size() - MOST_REASONS
	if more > 1:
		tests.resize(MOST_REASONS)
		tests.append("%d more features fit" % more)
	return "that is what the player usually did" if tests.is_empty() else _listed(runtime, tests)


# The features that do most to put the first action above the second.
static func _strongest_terms(runtime: Variant, bayes: Dictionary, evidence: Dictionary, advice: Dictionary) -> String:
	if evidence.order.size() < 2:
		return "that is the only action that the player took with such values"
	var leads: Array = []
	for table: Dictionary in bayes.tables:
		var cell: Variant = advice.cells[table.column]
		var first: float = _term(runtime, table, cell, evidence.order[0], bayes.prior.size())
		leads.append(first - _term(runtime, table, cell, evidence.order[1], bayes.prior.size()))
	var facts: Array = []
	for place: int in Numbers.falling(range(leads.size()), leads):
		if leads[place] > 0.0 and facts.size() < 2:
			facts.append(_fact(runtime, advice, bayes.tables[place].column))
	if facts.is_empty():
		return "the player did that more often than the next most likely action"
	return "%s, which %s most to make it the likeliest" % [_listed(runtime, facts), "does" if facts.size() == 1 else "do"]


static func _term(runtime: Variant, table: Dictionary, cell: Variant, action: int, actions: int) -> float:
	var values: Variant = table.get("values")
	var slot: int = runtime._slot(table.get("cuts", values), cell)
	if slot >= 0 and values == null:
		return table.terms[slot * actions + action]
	for line: int in [] if slot < 0 else range(values.bsearch(cell, true), slot):
		if table.actions[line] == action:
			return table.terms[line]
	return 0.0


static func _title(runtime: Variant, advice: Dictionary, place: int) -> String:
	var column: Variant = advice.columns[place]
	return column.title if advice.is_learned else runtime._file.features[column.feature].name


static func _fact(runtime: Variant, advice: Dictionary, place: int) -> String:
	var column: Variant = advice.columns[place]
	var value: Variant = column.value(advice.state) if advice.is_learned else advice.state[column.feature]
	return _title(runtime, advice, place) + " is " + _shown(runtime, value)


static func _shown(runtime: Variant, value: Variant) -> String:
	if value is float:
		return str(value) if is_inf(value) else runtime._number_text(Numbers.rounded(value, 7))
	return "missing" if value == null else runtime._action_text(value, 0)


static func _listed(runtime: Variant, items: Array) -> String:
	var others: Array = items.duplicate()
	var last: String = others.pop_back()
	return last if others.is_empty() else runtime._join(others, ", ") + " and " + last

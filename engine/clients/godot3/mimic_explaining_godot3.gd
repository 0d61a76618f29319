# Says why a shipped companion acted in Godot 3, from the very ruling and evidence that it acted on.
# Generated from mimic_explaining.gd by tools/make_godot3.py.
extends Reference

const Numbers = preload("mimic_numbers_godot3.gd")

const MOST_REASONS = 4


static func of(runtime, steps):
	var sentences = []
	for step in steps:
		runtime._output = step.output
		if steps.size() == 1 or step.action == null or not is_only_numbers(step.action):
			sentences.append(_sentence(runtime, step))
		var is_choice = step.action != null and not step.output.has("axis")
		if is_choice and (runtime._is_word(step.action) or not "#" in step.action):
			break
	return runtime._join(sentences, " ")


# Whether an action of the choices and buttons has none.
static func is_only_numbers(action):
	return "#" in action and action.lstrip("#|") == ""


static func _sentence(runtime, step):
	var advice = step.advice
	if step.action == null and advice.ranked.empty():
		return "No action, because it has learned nothing that fits this state."
	if step.action == null:
		return "No action, because every one that it knows is ruled out or not allowed."
	var action = _named(runtime, step.action)
	if step.output.has("axis"):
		action = (_name_of(runtime, step.output.axis.cell) + " " + _shown(runtime, step.amount)).strip_edges()
	var cause = _intervention(runtime, step)
	if cause != "":
		return "%s, because %s." % [action, cause]
	var why = _reasons(runtime, advice.model, advice.evidence, advice, advice.evidence.order[0])
	return "%s, %sbecause %s." % [action, "as it learned in this game, " if advice.is_learned else "", why]


static func _name_of(runtime, cell):
	var fields = runtime._layout.fields
	var names = []
	for step in fields[cell].path if cell < fields.size() else []:
		names.append(str(step))
	return "part %d" % (cell + 1) if names.empty() and runtime._layout.width > 1 else runtime._join(names, ".")


# An action of choices and buttons, with the name of each part.
static func _named(runtime, action):
	var cells = Array(action.split("|"))
	if runtime._layout.has("is_key_set"):
		return runtime._join(cells, " + ")
	var is_alone = cells.size() == 1 and (_name_of(runtime, 1) == "" or action == runtime.NO_KEY)
	if is_alone or runtime._is_word(action) or _name_of(runtime, 0) == "":
		return action
	var named = []
	for at in cells.size():
		if cells[at] != "#" and cells[at] != "":
			named.append(_name_of(runtime, at) + " " + cells[at])
	return runtime.NO_KEY if named.empty() else runtime._join(named, ", ")


# What came between the learner's first choice and the answer, or "".
static func _intervention(runtime, step):
	var advice = step.advice
	var ruling = step.ruling
	var source = ", and it goes by what it learned in this game" if advice.is_learned else ""
	if step.is_limited:
		for place in range(step.speakers.size() - 1, ruling.winner.named_by, -1):
			if step.output.settings.get(step.speakers[place][0].action, {}).get("limit", []).has(step.amount):
				return _says(step.speakers[place][0])
		return "that is the nearest number that the game allows"
	if ruling.habit != "":
		return ruling.habit + source
	# The strongest rule or verdict that changed the answer.
	var speakers = step.speakers.duplicate()
	while not speakers.empty():
		var last = speakers.pop_back()
		var without = runtime._ruling(advice, speakers, advice.state, step.permitted)
		var agrees = without.winner.source == ruling.winner.source and without.winner.amount == ruling.winner.amount
		if without.first != ruling.first or not agrees:
			return _says(last[0])
	if advice.ranked[0] == step.action:
		return ""
	return "its first choice, %s, is not allowed%s" % [_named(runtime, advice.ranked[0]), source]


static func _says(directive):
	if directive.has("because"):
		return directive.because
	return "of the designer's %s: %s" % ["rule" if directive.has("when") else "verdict", directive.says]


static func _reasons(runtime, model, evidence, advice, action):
	var share = "%d%%" % int(evidence.scores[action] * 100.0 + 0.5)
	if model.kind == "tree":
		return _path_in(runtime, model, advice)
	if model.kind == "bayes":
		return _strongest_terms(runtime, model, evidence, advice)
	if model.kind == "network":
		return "its network scores that highest, at " + share
	if model.kind == "neighbours":
		var moments = "the %d most similar moments" % evidence.near.size()
		if evidence.has("amount"):
			return "that is what the player did, on the whole, in " + moments
		var times = Numbers.picked(model.action, evidence.near).count(action)
		return "the player did that in %d of %s, which gives it %s of their vote" % [times, moments, share]
	var keenest = 0
	for at in evidence.votes.size():
		if evidence.votes[at].scores[action] > evidence.votes[keenest].scores[action]:
			keenest = at
	var vote = "its learners together give that " + share
	if evidence.votes[keenest].order.find(action) != 0:
		return vote
	var why = _reasons(runtime, model.voters[keenest], evidence.votes[keenest], advice, action)
	return "%s, and for the surest of them %s" % [vote, why]


static func _path_in(runtime, tree, advice):
	var path = []
	runtime._stop(tree, advice.cells, path)
	var bounds = {}
	for node in path:
		var own = bounds.get(node.column, [-INF, INF])
		bounds[node.column] = own
		for cut in node.get("cuts", []):
			if advice.cells[node.column] >= cut and cut > own[0]:
				own[0] = cut
			if advice.cells[node.column] < cut and cut < own[1]:
				own[1] = cut
	var tests = []
	for column in bounds:
		var low = bounds[column][0]
		var high = bounds[column][1]
		var title = _title(runtime, advice, column)
		var own = advice.columns[column]
		var is_whole = not own.has_fractions if advice.is_learned else own.has("whole")
		is_whole = is_whole and advice.cells[column] == floor(advice.cells[column])
		if is_whole:
			low = ceil(low)
			high = ceil(high)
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
	var more = tests.size() - MOST_REASONS
	if more > 1:
		tests.resize(MOST_REASONS)
		tests.append("%d more features fit" % more)
	return "that is what the player usually did" if tests.empty() else _listed(runtime, tests)


# The features that do most to put the first action above the second.
static func _strongest_terms(runtime, bayes, evidence, advice):
	if evidence.order.size() < 2:
		return "that is the only action that the player took with such values"
	var leads = []
	for table in bayes.tables:
		var cell = advice.cells[table.column]
		var first = _term(runtime, table, cell, evidence.order[0], bayes.prior.size())
		leads.append(first - _term(runtime, table, cell, evidence.order[1], bayes.prior.size()))
	var facts = []
	for place in Numbers.falling(range(leads.size()), leads):
		if leads[place] > 0.0 and facts.size() < 2:
			facts.append(_fact(runtime, advice, bayes.tables[place].column))
	if facts.empty():
		return "the player did that more often than the next most likely action"
	return "%s, which %s most to make it the likeliest" % [_listed(runtime, facts), "does" if facts.size() == 1 else "do"]


static func _term(runtime, table, cell, action, actions):
	var values = table.get("values")
	var slot = runtime._slot(table.get("cuts", values), cell)
	if slot >= 0 and values == null:
		return table.terms[slot * actions + action]
	for line in [] if slot < 0 else range(values.bsearch(cell, true), slot):
		if table.actions[line] == action:
			return table.terms[line]
	return 0.0


static func _title(runtime, advice, place):
	var column = advice.columns[place]
	return column.title if advice.is_learned else runtime._file.features[column.feature].name


static func _fact(runtime, advice, place):
	var column = advice.columns[place]
	var value = column.value(advice.state) if advice.is_learned else advice.state[column.feature]
	return _title(runtime, advice, place) + " is " + _shown(runtime, value)


static func _shown(runtime, value):
	if value is float:
		return str(value) if is_inf(value) else runtime._number_text(Numbers.rounded(value, 7))
	return "missing" if value == null else runtime._action_text(value, 0)


static func _listed(runtime, items):
	var others = items.duplicate()
	var last = others.pop_back()
	return last if others.empty() else runtime._join(others, ", ") + " and " + last

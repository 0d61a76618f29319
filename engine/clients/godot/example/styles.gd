extends RefCounted
## Two scripted ways to play. The companion never sees these rules, only what the player does.

const NAMES: Array[String] = ["gatherer", "guard"]


static func action_of(style: String, state: Dictionary) -> String:
	if style == "gatherer":
		return "Go home" if state.carrying >= 3 else "Gather"
	if state.crow_distance < 220.0:
		return "Chase the crow"
	return "Go home" if state.carrying >= 1 else "Gather"

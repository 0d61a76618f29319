class_name MimicAnswer
extends RefCounted
## What a companion should do, from [method MimicController.ask].
##
## Once it is [member done], it has an [member action], or else a [member reason] for having none.

## Emitted once, and never before the call has returned. Await or connect it in the call's frame.
signal answered(answer: MimicAnswer)

## It is left out of a state.
const IS_MIMICS_OWN: bool = true

## Whether the reply has come. Without Mimic, it has by the time that the call returns.
var done: bool = false
## The action as text, or null.
var action: Variant = null
## The action in the shape that the game taught it in, with vectors as vectors.
var value: Variant = null
## The action, and then the others that are allowed and not barred. Each has an action and a score.
var ranked: Array = []
## The commonest context among the pairs behind the action, or null.
var context: Variant = null
## Why there is no action.
var reason: String = ""
## Why it chose the action. Mimic gives this only while [member MimicController.explains] is on.
var explanation: String:
	get = _get_explanation
## The agent that the ask named, or null.
var agent: Variant = null
## Whether Mimic answered. If not, the game's own copy of the companion did.
var is_live: bool = false

# The client's answer, the runtime's decision, and the state as the client wrote it. Any may be null.
# These, and the functions below, are for the controller.
var _reply: RefCounted = null
var _decision: RefCounted = null
var _state: RefCounted = null
# For a verdict on an answer with no action: what the companion did, and the state's values.
var _done_instead: Variant = null
var _members: Dictionary = {}


func _fill(source: RefCounted) -> void:
	for field: String in ["action", "value", "ranked", "context"]:
		set(field, source.get(field))
	done = true


# The argument keeps the answer alive while the call waits for a frame.
func _announce(itself: MimicAnswer) -> void:
	answered.emit(itself)


func _judged_action() -> Variant:
	return _done_instead if action == null else value


# Godot warns of the exponent that the client writes for INF. The other overflows quietly.
func _asked_state() -> Variant:
	return _members if _state == null else JSON.parse_string(str(_state.get("text")).replace("1e999", "1e309"))


func _get_explanation() -> String:
	var source: RefCounted = _reply if is_live else _decision
	var sentence: Variant = null if source == null else source.get("explanation")
	return sentence if sentence is String else ""

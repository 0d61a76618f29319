"""Translating actions between their recorded names and the designer's, which a game may use and is answered with."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from mimica.protocol.messages import Action, AskMessage, DidMessage, HelloMessage, PairMessage, VerdictMessage

_Message = TypeVar("_Message")


def as_recorded(message: _Message, meant: Mapping[str, str], spellings: dict[str, str]) -> Any:
    """The message with the recorded action for each given name in `meant`. Notes in `spellings` how it had them."""

    def recorded(action: Action) -> Action:
        if not isinstance(action, str):
            return action
        spellings[meant.get(action, action)] = action
        return meant.get(action, action)

    match message:
        case PairMessage() | DidMessage():
            return replace(message, action=recorded(message.action))
        case AskMessage() if message.allowed:
            return replace(message, allowed=tuple(map(recorded, message.allowed)))
        case HelloMessage():
            return replace(message, actions=tuple(map(recorded, message.actions)))
        case VerdictMessage():
            action, instead = (each if each is None else recorded(each) for each in (message.action, message.instead))
            return replace(message, action=action, instead=instead)
    return message


def as_spelled(reply: dict[str, Any], spellings: Mapping[str, str]) -> dict[str, Any]:
    """A decision, with its actions as that game last spelled them."""
    ranked = [entry | {"action": spellings.get(entry["action"], entry["action"])} for entry in reply["ranked"]]
    spelled = spellings.get(reply["action"], reply["action"])
    return reply | {
        "action": spelled,
        "value": reply["value"] if spelled == reply["action"] else spelled,
        "ranked": ranked,
    }

"""The features that a runtime reads, and conditions on them.

Languages spell numbers differently, so no runtime is asked to. Where the engine would turn a number into text, the file
lists the numbers whose text matters, and any other stays a number.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

from mimica.companion import Companion
from mimica.data.action_layout import OFF, ON, Output, Setting
from mimica.data.action_shape import PartKind
from mimica.data.actions import Action, ActionSchema
from mimica.data.conditions import Condition, Range
from mimica.data.derived import ACTIONS, DerivedFeature
from mimica.data.schema import Feature, Kind
from mimica.data.values import Value, as_text, parse_boolean, parse_number
from mimica.export.companion_file.packing import Json, packed, table

MAX_COMBINATIONS = 4096


class FeatureTable:
    """The file's table of features. Each is numbered when first needed, so the file holds nothing of the others."""

    def __init__(self, companion: Companion) -> None:
        self._companion = companion
        ignored = set(companion.settings.ignore)
        self._known = {f.name: _without_values(f) if f.name in ignored else f for f in companion.trained.features}
        self._places: dict[str, int] = {}
        self._labels_tested: dict[str, None] = {}

    def place(self, name: str) -> int:
        if name not in self._places:
            for part in derived.of if (derived := self._derived(name)) else ():
                self.place(part)
            self._places[name] = len(self._places)
        return self._places[name]

    def _derived(self, name: str) -> DerivedFeature | None:
        return next(iter(self._companion.derived_among([name])), None)

    def condition(self, condition: Condition) -> Json:
        if isinstance(condition, Range):
            bounds = {"range": packed([condition.low, condition.high]), "closed": condition.closed}
            return {"feature": self.place(condition.feature), **bounds, "missing": condition.missing}
        listed = self._listed(condition.feature, condition.values, lambda v: condition.holds(v) != condition.negated)
        return listed | {"negated": condition.negated, "missing": condition.missing}

    def equal_to(self, name: str, own: Value) -> Json:
        listed = self._listed(name, [] if own is None else [as_text(own)], lambda value: value == own)
        return listed | {"negated": False, "missing": own is None}

    def _listed(self, name: str, texts: Iterable[str], is_listed: Callable[[Value], bool]) -> Json:
        texts = list(texts)
        if name in ACTIONS:
            self._labels_tested |= dict.fromkeys(texts)
        holds_text = name in self._known and self._known[name].kind is not Kind.NUMBER
        numbers = dict.fromkeys([*_numbers_in(texts), 0.0, 1.0])
        return {
            "feature": self.place(name),
            "texts": list(filter(is_listed, texts)),
            "numbers": packed([number for number in numbers if is_listed(as_text(number) if holds_text else number)]),
            "booleans": list(filter(is_listed, (False, True))),
        }

    def column(self, feature: Feature) -> Json:
        """Describe a learner's input, which may have more values than the feature, from reinforcement pairs."""
        if feature.name in ACTIONS:
            self._labels_tested |= dict.fromkeys(feature.values)
        return {"feature": self.place(feature.name)} | _kind(feature)

    def as_json(self) -> list[Json]:
        sent, mapping = self._companion.as_sent.by_name, self._companion.config.mapping
        described: list[Json] = []
        for name in self._places:
            if derived := self._derived(name):
                entry: Json = {"name": name, "derived": derived.kind, "of": list(map(self.place, derived.of))}
                if derived.kind == "sum":
                    entry |= (
                        {"derived": "difference"} if derived.is_difference else {"weights": packed(derived.weights)}
                    )
                described.append(entry | ({"back": ACTIONS.index(name) + 1} if derived.kind == "action" else {}))
                continue
            column, kind = sent.get(own_name := mapping.column_of(name)), _kind(self._known.get(name))
            # A host knows no kind for a feature that has never had a value.
            sent_as = _kind(None) if column is None or column.missing().all() else kind
            entry = {"name": name, "sent_name": own_name, "sent_as": sent_as}
            given = dict(mapping.names)
            if merged := [each for old in mapping.columns_of(name)[1:] for each in (old, given.get(old)) if each]:
                entry["merged"] = merged
            described.append(entry | ({} if kind == sent_as else {"read_as": kind}))
        return described

    def for_learning(self, inputs: Iterable[str]) -> Json:
        """What a runtime needs to learn from these inputs too. Call it last, since it adds them to the table.

        Those that the file does not already use get no table of their values, which would be recorded play.
        """
        used, lists = len(self._places), self.lists()
        places = list(map(self.place, inputs))
        added = self.as_json()[used:]
        for entry in (each for each in added if "derived" not in each):
            is_number = entry.pop("read_as", entry["sent_as"])["kind"] == Kind.NUMBER.value
            entry["sent_as"] = {"kind": Kind.NUMBER.value if is_number else "any"}
        return {"inputs": places, "features": added, "lists": [name for name in self.lists() if name not in lists]}

    def lists(self) -> list[str]:
        """The recorded names of the lists of varying length that any of its features comes from."""
        stems = {self._companion.config.mapping.column_of(name).rpartition(".")[0] for name in self._places}
        return [name for name in self._companion.lists if name in stems]

    def labels(self, companion: Companion, taught: Iterable[str]) -> dict[str, str]:
        """What "previous action" and its like hold after each of an output's actions, if not the action's own text."""
        name = next((name for name in self._places if name in ACTIONS and self._derived(name)), None)
        if name is None:
            return {}

        def label_of(action: str) -> str:
            return str(companion.prepare_state({name: companion.label(action)})[name])

        output, tested = companion.output, self._labels_tested
        if output.part:
            actions = list(output.part.ranges)
        else:
            renamed = (action for action, _ in companion.label.names if label_of(action) in tested)
            untaught = (each for label in tested for each in _labelled(label, companion.label.columns))
            played = companion.as_sent.actions if output.layout.is_plain else companion.recorded.actions
            combined = (action for action in _combinations(output) if companion.label(action) in tested)
            actions = [*taught, *played, *companion.actions_named, *renamed, *untaught, *combined]
        return {action: label for action in actions if (label := label_of(action)) != action}


def _without_values(feature: Feature) -> Feature:
    """The feature with only its kind, for an ignored column that a rule tests."""
    return Feature.boolean(feature.name) if feature.kind is Kind.BOOLEAN else Feature(feature.name, feature.kind)


def _kind(feature: Feature | None) -> Json:
    """`Feature.coerce` as tables."""
    if feature is None or feature.kind is Kind.NUMBER:
        return {"kind": feature.kind.value if feature else "any"}
    spelled = feature.values[::-1] if feature.kind is Kind.CATEGORY else ()
    texts, values = {number: feature.coerce(number) for number in _numbers_in(feature.values)}, set(feature.values)
    return {
        "kind": feature.kind.value,
        "values": list(feature.values),
        "by_number": table({number: text for number, text in texts.items() if text in values}),
        "by_spelling": table({number: text for text in spelled for number in _numbers_in([text])}),
        "by_word": {text.lower(): text for text in spelled if parse_boolean(text) is not None},
    }


def _numbers_in(texts: Iterable[str]) -> list[float]:
    numbers = (parse_number(text) for text in texts)
    return list(dict.fromkeys(number + 0.0 for number in numbers if number is not None and not math.isnan(number)))


def _labelled(label: str, columns: str) -> Iterator[str]:
    """Actions that may have this label, since a game can say that a companion did one that nobody taught."""
    yield label.removeprefix("Action ")
    names, held = ActionSchema.parse(columns).names, label.split(" + ")
    if len(names) > 1:
        buttons = Action.of(as_text(any(_is_button(name, each) for each in held)) for name in names).text
        yield from (buttons, buttons.title(), buttons.upper())


def _combinations(output: Output) -> Iterator[str]:
    """Actions made of the choices' and buttons' values, since a verdict on a part can make one that nobody taught."""
    layout = output.layout
    if layout.is_plain:
        return
    values = [(OFF, ON) if part.kind is PartKind.BUTTON else (*part.values, "") for part in output.parts]
    for chosen in itertools.islice(itertools.product(*values), MAX_COMBINATIONS):
        yield str(output.action_of(layout.with_settings(None, map(Setting, output.parts, chosen))))


def _is_button(column: str, button: str) -> bool:
    return column.endswith(button) and column.removesuffix(button)[-1:] in "_. "

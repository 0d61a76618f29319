"""JSON Lines: the wire protocol's messages in a file, or one flat record a line."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.errors import MimicError, Progress
from mimica.core.events import Skipped
from mimica.core.inference import columns_of, settle, typed_column
from mimica.core.lenient_json import parse_json
from mimica.core.schema import BOOLEAN_VALUES, Column, Feature, Kind, join_tables
from mimica.core.values import action_text, as_number, flatten, parse_vector
from mimica.core.wording import count, listing
from mimica.readers.cells import CUT_OFF
from mimica.readers.table import BLOCK, Table, stray_warning

FLAGS = {"reinforcement": Mark.REINFORCEMENT, "muted": Mark.MUTED, "starts_episode": Mark.STARTS_EPISODE}
"""Optional fields of a pair that are true or absent."""
WITHOUT_PAIRS = ("ask", "did", "scene", "sync")


def recognises(suffix: str, head: str) -> bool:
    return suffix in (".jsonl", ".ndjson", ".json") or bool(re.search(r'^\s*\{\s*"', head, re.MULTILINE))


def read(text: str, name: str, progress: Progress) -> Table:
    if re.match(r"\s*\[\s*[\[{]|\s*\{\s*\n", text):
        raise MimicError(
            f"{name} is one JSON document, not JSON Lines. Save it with one pair on each line, such as "
            '{"state": {"health": 82}, "action": "Repair"}.'
        )
    lines = text.split("\n")
    reader = _Reader(has_states=bool(re.search(r'"state"\s*:\s*[\[{]', text)))
    for start in range(0, len(lines), BLOCK):
        progress("Reading the log", start / len(lines))
        reader.read_block(lines[start : start + BLOCK], start + 1, len(lines))
    return reader.table()


class _Reader:
    def __init__(self, has_states: bool) -> None:
        self.has_states = has_states
        self.tables: list[tuple[int, list[Column]]] = []
        self.lines: list[int] = []
        self.envelopes: list[dict[str, Any]] = []
        """Each pair's message, once its state has been taken out."""
        self.skipped: list[Skipped] = []
        self.episode_ends: list[tuple[int, dict[str, Any]]] = []
        self.declared: dict[str, Feature] = {}
        self.others: Counter[str] = Counter()
        self.vectors: dict[str, int] = {}
        self.has_numbers: set[str] = set()

    def read_block(self, texts: list[str], first_line: int, last_line: int) -> None:
        rows: list[tuple[int, dict[str, Any], dict[str, Any]]] = []
        for line, text in enumerate(texts, first_line):
            if not text or text.isspace():
                continue
            try:
                message = parse_json(text)
                if (state := self._state_of(message, line)) is not None:
                    rows.append((line, state, message))
            except MimicError as error:
                torn = line == last_line and text.lstrip().startswith("{") and not text.rstrip().endswith("}")
                self.skipped.append(Skipped(line, CUT_OFF if torn else str(error)))
        columns = self._columns([state for _, state, _ in rows], is_flat=False)
        if columns is None:
            rows = [(line, flat, message) for line, s, message in rows if (flat := self._flat(s, line)) is not None]
            columns = self._columns([state for _, state, _ in rows], is_flat=True) or []
        self.tables.append((len(rows), columns))
        self.lines += [line for line, _, _ in rows]
        self.envelopes += [message for _, _, message in rows]

    def _state_of(self, message: Any, line: int) -> dict[str, Any] | None:
        if type(message) is not dict:
            raise MimicError("it is not a JSON object")
        if not self.has_states:
            record = dict(message)
            message.clear()
            if "action" in record:
                message["action"] = record.pop("action")
            return record
        kind = message.get("type", "pair")
        if kind != "pair":
            self._other_message(kind, message, line)
            return None
        if message.get("role") not in (None, "player", "companion"):
            raise MimicError("its role is neither “player” nor “companion”")
        state = message.pop("state", None)
        if isinstance(state, list):
            return {"state": state}
        if not isinstance(state, dict):
            raise MimicError("it has no “state” object")
        return state

    def _other_message(self, kind: Any, message: dict[str, Any], line: int) -> None:
        if kind == "hello":
            self.declared |= {feature.name: feature for feature in _declared(message.get("features") or [])}
        elif kind == "episode":
            self.episode_ends.append((line, message))
        elif kind in WITHOUT_PAIRS:
            self.others[kind] += 1
        elif kind == "verdict":
            raise MimicError("a verdict in a log is not applied; give it again in the session")
        else:
            raise MimicError(f"“{kind}” is not a type of message that Mimic knows")

    def _flat(self, state: dict[str, Any], line: int) -> dict[str, Any] | None:
        try:
            return flatten(state, self.vectors)
        except MimicError as error:
            self.skipped.append(Skipped(line, str(error)))
            return None

    def _columns(self, states: list[dict[str, Any]], is_flat: bool) -> list[Column] | None:
        """None if the states need flattening first. Most do not, and are spared a visit to each value."""
        columns = []
        for name, cells in columns_of(states).items():
            types = set(map(type, cells))
            if types & {dict, list}:
                return None
            try:
                column = typed_column(name, cells, types)
            except OverflowError:
                return None
            if not is_flat and any(map(parse_vector, column.feature.values)):
                return None
            if types & {int, float}:
                self.has_numbers.add(name)
            columns.append(column)
        return columns

    def table(self) -> Table:
        lines, warnings, columns = np.array(self.lines, int), {}, []
        joined = join_tables(self.tables)
        stems = {c.name[: dot.start()] for c in joined for dot in re.finditer(r"\.", c.name)}
        for column in joined:
            if column.name in stems and column.missing().all():
                continue  # A nested value that was null on some lines.
            if column.name in self.declared:
                column = column.conformed(self.declared[column.name])
            elif column.name in self.has_numbers and column.feature.kind is Kind.CATEGORY:
                mixed, (column, strays) = column, settle(column)
                if strays:
                    warnings[column.name] = stray_warning(mixed, strays, lines)
                elif column.feature.kind is Kind.CATEGORY:
                    warnings[column.name] = (
                        f"“{column.name}” holds both numbers and other values, so it was read as a category. "
                        "If it is a measurement, send null where it is unknown."
                    )
            columns.append(column)
        cases = self._cases(columns, lines)
        has_action = self.has_states or bool(cases.actions)
        table = Table(cases, lines, has_own_action=has_action, skipped=self.skipped, column_warnings=warnings)
        if self.others:
            kinds = listing([count(n, f"“{kind}” line") for kind, n in self.others.items()])
            table.warnings.append(f"Left out, since they hold no pair: {kinds}.")
        return table

    def _cases(self, columns: list[Column], lines: Any) -> Cases:
        fields = columns_of(self.envelopes)

        def texts(name: str) -> Column:
            cells = fields.get(name, [None] * len(lines))
            return Column.of_texts(name, [cell if cell is None else action_text(cell) for cell in cells])

        cases = replace(Cases.of(columns, texts("action")), agent=texts("agent"), context=texts("context"))
        if "t" in fields:
            cases.t[:] = [t if type(t) is float else as_number(action_text(t)) for t in fields["t"]]
        flags = [(name, True, mark) for name, mark in FLAGS.items()] + [("role", "companion", Mark.COMPANION)]
        for name, wanted, mark in flags:
            if name in fields:
                cases.marks[[cell == wanted for cell in fields[name]]] |= mark.value
        self._mark_episodes(cases, lines)
        return cases

    def _mark_episodes(self, cases: Cases, lines: Any) -> None:
        """An `episode` line ends one agent's episode, or everyone's if it names none."""
        agents = {code: np.flatnonzero(cases.agent.data == code) for code in np.unique(cases.agent.data).tolist()}
        began = dict.fromkeys(agents, 0)
        for line, message in self.episode_ends:
            agent = action_text(message.get("agent"))
            row = np.searchsorted(lines, line)
            for code in agents if agent is None else agents.keys() & {cases.agent.feature.code(agent)}:
                rows, end = agents[code], int(np.searchsorted(agents[code], row))
                if message.get("discard") is True:
                    cases.marks[rows[began[code] : end]] |= Mark.MUTED.value
                cases.marks[rows[end : end + 1]] |= Mark.STARTS_EPISODE.value
                began[code] = end


def _declared(entries: Any) -> list[Feature]:
    try:
        features = []
        for entry in entries:
            kind = Kind(entry["kind"])
            values = tuple(dict.fromkeys(filter(None, map(action_text, entry.get("values") or []))))
            if kind is Kind.CATEGORY:
                features.append(Feature(str(entry["name"]), kind, values, enumerated=bool(values)))
            else:
                features.append(Feature(str(entry["name"]), kind, BOOLEAN_VALUES if kind is Kind.BOOLEAN else ()))
    except (KeyError, TypeError, ValueError):
        raise MimicError("each of its features needs a name and a kind: number, boolean or category") from None
    return features

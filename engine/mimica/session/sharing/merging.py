"""Working out the one change that merges a file of teaching into a session.

The file's verdicts come after the session's, with their exact reaches. Its names and settings are taken wherever the
session has made no choice of its own, and a note is added to an item that has none. What the file lacks is never taken
away. With the same logs in another order the teaching is the same, but a learner may break a tie differently.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mimica.companion.companion import Companion
from mimica.data.characters import character_counts
from mimica.data.derived import comes_from
from mimica.data.events import (
    DRAFT,
    Directive,
    Merge,
    Mute,
    Removal,
    Retrain,
    Rule,
    SettingsChange,
    Teaching,
    Verdict,
    features_tested,
    numbered,
)
from mimica.data.wording import quoted_listing
from mimica.readers.teaching_file import Choices, TeachingFile, Topic
from mimica.session import default_ignores, drafts
from mimica.session.history import History
from mimica.session.sharing import choices
from mimica.session.sharing.clashes import Clash, Keep, Side, Unsettled, side_kept, taught_words
from mimica.session.sharing.matching import REMOVED, Matching, effect, match
from mimica.session.sharing.muted_play import MuteFinder
from mimica.session.sharing.saving import amounts_words
from mimica.session.sharing.translating import Translator, mismatch_warnings
from mimica.teaching.muting import muted_rows
from mimica.teaching.small_scopes import was_exact
from mimica.util.errors import MimicError
from mimica.util.shell import quoted_column


class MergeResult(NamedTuple):
    """The change to store, if there is anything new, and what to tell the designer."""

    change: Merge | None
    verdicts: int
    """How many are new."""
    sentence: str
    warnings: list[str]


class _WithChoices:
    """The session as it would be with some of a file's names and settings. Nothing is stored."""

    def __init__(self, history: History, companion: Companion, wanted: Choices, dropped: Sequence[Topic]) -> None:
        """`dropped` are our own names and merges that must first make way."""
        self.history, self.companion, self.changes = history.copy(), companion, list[Teaching]()
        self.taken, self.warnings = dict(wanted), list[str]()
        self._add(
            choices.mapping_change({own: choices.unchosen(own) for own in dropped}, self.history, lambda *_: None)
        )
        if action := wanted.get(topic := Topic("action")):
            self._attempt(topic, lambda: choices.action_change(action, self.history))
        derived = {each.name for each in self.companion.derived_among(topic.of for topic in wanted)}
        settings = {
            topic: value
            for topic, value in wanted.items()
            if topic.about in ("setting", "derived") or (topic.about == "ignored" and topic.of in derived)
        }
        columns = {topic: value for topic, value in wanted.items() if topic not in settings}
        self._add(choices.mapping_change(columns, self.history, self._refuse))
        before, count = self.companion.settings, len(self.changes)
        for topic, value in settings.items():
            self._attempt(topic, partial(self._setting, topic, value))
        made = (each for each in self.changes[count:] if isinstance(each, SettingsChange))
        if names := [name for each in made for name in each.changes]:
            now = self.companion.settings
            self.changes[count:] = [SettingsChange(DRAFT, {name: getattr(now, name) for name in names})]
        self.freezes = self.companion.settings.frozen and not before.frozen

    def _setting(self, topic: Topic, value: object) -> SettingsChange | None:
        given = {topic.of: value}
        if field := {"derived": "derive", "ignored": "ignore"}.get(topic.about):
            name = self.companion.config.mapping.name_of(topic.of)
            given = {
                field: [each for each in getattr(self.companion.settings, field) if each != name] + [name] * bool(value)
            }
        # A setting that was put back to its default is a choice too, which the next save must not drop.
        changes = drafts.settings(self.companion, given) or ({} if field else given)
        return SettingsChange(DRAFT, changes) if changes else None

    def _attempt(self, topic: Topic, make: Callable[[], Teaching | None]) -> None:
        try:
            self._add(make())
        except MimicError as error:
            self._refuse(topic, error)

    def _refuse(self, topic: Topic, error: MimicError) -> None:
        self.warnings.append(f"Left out: {choices.choice_words(topic, self.taken.pop(topic))}. {error}")

    def _add(self, change: Teaching | None) -> None:
        if change:
            self.changes.append(change)
            self.history.apply([numbered(change, self.history.change_log.next_id)])
            self.companion = self.companion.with_change(change)


def plan_merge(file: TeachingFile, history: History, companion: Companion, keep: Keep) -> MergeResult:
    """Plan a merge into the session whose acting companion this is. Raises `Unsettled` unless `keep` settles all."""
    return _Plan(file, history, companion, keep).result()


class _Plan:
    """Compares a file with a session, notes each clash, and makes the changes for the sides that are kept."""

    def __init__(self, file: TeachingFile, history: History, companion: Companion, keep: Keep) -> None:
        self._file, self._keep, self._clashes = file, keep, list[Clash]()
        self._history, self._before, self._warnings = history, companion, list(file.warnings)
        self._by_character: dict[str | None, Companion] = {}
        agreed, settled, dropped = self._compare_choices()
        # What clashes must not depend on the sides that are chosen, so it is found with the agreed choices alone.
        self._use(agreed)
        self._matching: Matching = match(self._theirs, self._stage.companion)
        self._sides = [
            self._ask(each.about, each.mine, [self._theirs[place] for place in each.theirs], each.both)
            for each in self._matching.disputes
        ]
        self._mutes = list(self._new_mutes())
        if unknown := [key for key in keep if isinstance(key, int) and not 0 < key <= len(self._clashes)]:
            raise MimicError(f"There is no clash {unknown[0]} with {file.name}. Merge it with no choice to list them.")
        if not all(side_kept(clash, keep) for clash in self._clashes):
            raise Unsettled(file.name, self._clashes, keep)
        if settled:
            self._use(agreed | settled, dropped)

    def _use(self, wanted: Choices, dropped: Sequence[Topic] = ()) -> None:
        self._stage = _WithChoices(self._history, self._before, wanted, dropped)
        taught: list[Directive] = [*self._file.verdicts, *self._file.rules]
        self._theirs = list(map(Translator(self._file, self._stage.companion).directive, taught))

    def _ask(
        self, about: str, mine: Sequence[Directive | str], theirs: Sequence[Directive | Mute | str], both: str = ""
    ) -> Side | None:
        """Note a clash, and give the side that was chosen in it."""
        ours, its = (
            tuple(each if isinstance(each, str) else taught_words(each, self._stage.companion) for each in side)
            for side in (mine or ["Removed."], theirs)
        )
        self._clashes.append(clash := Clash(len(self._clashes) + 1, about, ours, its, both))
        return side_kept(clash, self._keep)

    def _compare_choices(self) -> tuple[Choices, Choices, list[Topic]]:
        """The file's choices on which we have had no say, those that are to replace ours, and ours that must go."""
        history, companion, config = self._history, self._before, self._before.config
        translated, ours = Translator(self._file, companion).action, choices.choices_in(history, companion)
        theirs = {
            topic._replace(of=translated(topic.of)) if topic.about in ("action name", "merged action") else topic: (
                translated(value) if topic.about == "merged action" else value
            )
            for topic, value in self._file.choices.items()
        }
        defaults = {Topic("ignored", config.mapping.column_of(name)) for name in self._ignored_by_default(companion)}
        defaults |= set() if config.mapping.action or config.directive_ids else {Topic("action")}
        ours.setdefault(Topic("action"), choices.action_in(history, companion))
        agreed, settled, dropped = Choices(), Choices(), list[Topic]()
        for topic, value in theirs.items():
            if topic in ours and choices.are_same(ours[topic], value):
                continue
            others = choices.rivals_of(topic, value, ours, theirs)
            rivals = [topic] * (topic in ours and topic not in defaults) + others
            if not rivals:
                agreed[topic] = value
                continue
            about = "Another name" if topic.about in (*choices.NAMES, *choices.MERGES) else "Another setting"
            mine = [f"{choices.choice_words(each, ours[each])}." for each in rivals]
            if self._ask(about, mine, [f"{choices.choice_words(topic, value)}."]) == "theirs":
                settled[topic] = value
                dropped += others
        return agreed, settled, dropped

    def _ignored_by_default(self, companion: Companion) -> list[str]:
        history = self._history
        found = default_ignores.ignored_by_default(
            history.change_log, companion.config, default_ignores.pending(history)
        )
        return [each.column for each in found]

    def _new_mutes(self) -> Iterator[Mute]:
        companion = self._stage.companion
        finder, config, pairs = MuteFinder(self._history, companion), companion.config, companion.whole

        def covers(mutes: Sequence[Mute], mute: Mute) -> bool:
            mutes = [each for each in mutes if each.character in ("", mute.character)]
            if mute.players:
                return set(mute.players) <= {player for each in mutes for player in each.players}
            muted = sum((muted_rows(each, pairs) for each in mutes), np.zeros(len(pairs), bool))
            return not (muted_rows(mute, pairs) & ~muted).any()

        removed, added = [each for each in config.removed if isinstance(each, Mute)], list[Mute]()
        for entry in self._file.mutes:
            mute, warning = finder.found(entry)
            self._warnings += filter(None, [warning])
            if mute is None or covers([*config.mutes, *(each for each in added if each == mute)], mute):
                continue
            if not covers(removed, mute) or self._ask(REMOVED, ["Not muted."], [mute]) == "theirs":
                added.append(mute)
                yield mute

    def result(self) -> MergeResult:
        file, stage, same = self._file, self._stage, self._matching.same
        self._warnings += [*stage.warnings, *mismatch_warnings(self._theirs, stage.companion, file.name)]
        playing = character_counts(self._history.recording.pairs(), stage.companion.config.mapping)
        characters = dict.fromkeys(each.character for each in self._theirs)
        if absent := [name for name in characters if name and name not in playing]:
            self._warnings.append(
                f"Some of it is for {quoted_listing(absent, most=5)}, and no pairs here are that character's. "
                "Add that play, or say whose the pairs are."
            )
        removals, left_out, edits, reordered = self._settle()
        new = {p: each for p, each in enumerate(self._theirs) if p not in same and p not in left_out}
        given: list[Directive] = [*file.verdicts, *file.rules]
        if unnamed := [each.character for p, each in new.items() if each.character != given[p].character]:
            self._warnings.append(
                f"What names no character in it went to “{unnamed[0]}”, your default character, and to no other."
            )
        verdicts = {p: self._with_row(each) for p, each in new.items() if isinstance(each, Verdict)}
        in_use = self._bringing_back(list(verdicts.values()))
        changes: list[Teaching | Retrain] = [*stage.changes, *in_use, *removals]
        changes += [each for each in edits.values() if isinstance(each, Verdict)]
        changes += [verdict for place, verdict in verdicts.items() if place < file.trained]
        changes += (retrain := self._retraining(verdicts))
        changes += [verdict for place, verdict in verdicts.items() if place >= file.trained]
        changes += [*self._rules(new, edits, {each.target for each in removals}, reordered), *self._mutes]
        added = amounts_words(
            len(verdicts), len(new) - len(verdicts), len(self._mutes), len(stage.taken) * bool(stage.changes)
        )
        if not changes:
            held = "You kept your side of each clash with" if self._clashes else "There is nothing new in"
            return MergeResult(None, 0, f"{held} {file.name}, so nothing was added.", self._warnings)
        words = [f"Added {added} from {file.name}." if added else f"Merged {file.name}."]
        edited = len(edits.keys() | reordered)
        words += [f"It changed {edited:,} of your verdicts and rules."] * bool(edited)
        words += [f"It removed {len(removals):,} of yours, as you chose."] * bool(removals)
        if in_use:
            back = [name for name in stage.companion.settings.ignore if name not in in_use[0].changes["ignore"]]
            words.append(f"It learns from {quoted_listing(back, most=5)} again, which they test.")
        words += ["It retrained."] * len(retrain)
        merge = Merge(DRAFT, file.name, tuple(changes))
        return MergeResult(merge, len(verdicts), " ".join([*words, "Undo takes it all back."]), self._warnings)

    def _settle(self) -> tuple[list[Removal], set[int], dict[int, Directive], set[int]]:
        """Ours to remove, and by their places in the file: theirs to leave out, edits of ours, and rules to move."""
        companion, same = self._stage.companion, self._matching.same
        removals, left_out, sides, reordered = list[Removal](), set[int](), dict[int, Side | None](), set[int]()
        for dispute, side in zip(self._matching.disputes, self._sides, strict=True):
            if dispute.is_order:
                reordered.update(dispute.theirs * (side == "theirs"))
            elif dispute.theirs[0] in same:
                sides[dispute.theirs[0]] = side
            elif side == "theirs":
                removals += [Removal(DRAFT, each.id) for each in dispute.mine]
            elif side == "mine":
                left_out.update(dispute.theirs)
        ours, edits, ignored = {each.id: each for each in companion.config.directives}, {}, companion.settings.ignore
        for place, each in same.items():
            if (own := ours.get(each.id)) is None or (side := sides.get(place)) == "mine":
                continue
            edited, its = own, self._theirs[place]
            if side == "theirs" and effect(each, ignored) != effect(its, ignored):
                edited = (
                    replace(its, id=own.id, row=own.row, decision=own.decision)
                    if isinstance(own, Verdict)
                    else replace(its, id=own.id)
                )
            note = f"{own.note} / {its.note}" if side == "both" else its.note or own.note
            if (edited := replace(edited, note=note)) != own:
                edits[place] = replace(edited, id=DRAFT, replaces=own.id)
        return removals, left_out, edits, reordered

    def _with_row(self, verdict: Verdict) -> Verdict:
        """A verdict with the first of its own character's pairs that has its state."""
        whole = self._stage.companion
        if (own := self._by_character.get(whose := verdict.character or None)) is None:
            own = self._by_character[whose] = whole.with_config(whole.config.for_character(whose))
        return replace(verdict, row=own.row_of(own.prepare_state(verdict.state)))

    def _retraining(self, new: dict[int, Verdict]) -> list[Retrain]:
        """A retraining, if the file's session had trained on a verdict's pair and this one has not."""
        config, first = self._before.config, range(self._file.trained)
        ours = (own for place in first if isinstance(own := self._matching.same.get(place), Verdict))
        is_due = any(new[place].wanted for place in first if place in new) or any(
            own.wanted and own.id not in config.trained_verdicts for own in ours
        )
        if is_due and config.settings.frozen:
            self._warnings.append(
                "Some had been trained on, but this session is frozen. Retrain it to have them count as much."
            )
            return []
        # A frozen companion learns nothing more, so it must first have the pairs that a last host had no time for.
        is_behind = self._stage.freezes and self._history.change_log.config().trained != config.trained
        # A sum with a title is learned from only after a training.
        has_sums = bool(self._stage.companion.config.mapping.titles.keys() - config.mapping.titles.keys())
        retrains = is_due or is_behind or (has_sums and not config.settings.frozen)
        return [Retrain(DRAFT, config.trained, tunes=True)] if retrains else []

    def _rules(
        self, new: dict[int, Directive], edits: dict[int, Directive], removed: set[int], reordered: set[int]
    ) -> Iterator[Rule]:
        """The new and changed rules. A new one goes before the next that both have, and else last."""
        ours = [rule for rule in self._stage.companion.config.rules if rule.id not in removed]
        order = [rule.id for rule in ours]
        shared = {p: own.id for p, own in sorted(self._matching.same.items()) if own.id in order}
        moved = iter(shared[place] for place in sorted(reordered))
        wanted = [next(moved) if any(shared[place] == id_ for place in reordered) else id_ for id_ in order]
        for place in (place for place, each in new.items() if isinstance(each, Rule)):
            following = next((id_ for later, id_ in shared.items() if later > place), None)
            wanted.insert(len(wanted) if following is None else wanted.index(following), -1 - place)
        changed = {edit.replaces: edit for edit in edits.values()}
        for place, id_ in enumerate(wanted):
            is_in_place = order[place : place + 1] == [id_]
            own = next((replace(rule, id=DRAFT, replaces=id_) for rule in ours if rule.id == id_), None)
            if id_ in changed or not is_in_place:
                rule = changed.get(id_) or own or new[-1 - id_]
                assert isinstance(rule, Rule)
                yield replace(rule, place=None if is_in_place or place == len(order) else place)
                order = [*order[:place], id_, *(each for each in order[place:] if each != id_)]

    def _bringing_back(self, verdicts: Sequence[Verdict]) -> list[SettingsChange]:
        """Use the columns that new verdicts test, if they are ignored only by default, and warn of the others.

        A verdict that holds in its own state alone does so without them, and does not count.
        """
        companion = self._stage.companion
        ignored = companion.settings.ignore
        wide = [v for v in verdicts if not was_exact(v, companion.features)]

        def tested(some: Sequence[Verdict]) -> list[str]:
            features = features_tested(some)
            return [name for name in ignored if any(comes_from(each, {name}) for each in features)]

        if not (columns := tested(wide)):
            return []
        by_default = self._ignored_by_default(companion)
        # A verdict from session formats 1 to 4 goes on testing an ignored column, and so keeps its reach.
        if lost := [name for name in tested([v for v in wide if v.ignored is not None]) if name not in by_default]:
            self._warnings.append(
                f"Some of these verdicts test {quoted_listing(lost, most=5)}, which you ignore, so they reach fewer "
                "states than they did. To restore their reach, run: "
                f"mimica columns SESSION --use {quoted_column(lost[0])}"
            )
        still_ignored = tuple(name for name in ignored if not (name in columns and name in by_default))
        return [SettingsChange(DRAFT, {"ignore": still_ignored})] * (still_ignored != ignored)

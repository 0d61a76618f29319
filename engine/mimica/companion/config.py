"""A companion's settings and teaching at one point in a session, and how each change alters them."""

import itertools
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import msgspec

from mimica.companion.naming import Naming
from mimica.data.action_layout import Output
from mimica.data.actions import Action
from mimica.data.characters import SHARED, character_in
from mimica.data.column_mapping import ColumnMapping, Names
from mimica.data.events import (
    DefaultIgnores,
    Directive,
    Extent,
    MappingChange,
    Merge,
    Mute,
    Removal,
    Rule,
    SettingsChange,
    Teaching,
    Verdict,
    VerdictScoped,
    actions_named,
    features_tested,
)
from mimica.data.settings import Settings
from mimica.data.values import parse_boolean, parse_number
from mimica.teaching.ignoring import without_absent, without_conditions_on
from mimica.teaching.parts import for_output

_Directive = TypeVar("_Directive", bound=Directive)
RECHOOSE_FACTOR = 1.5
"""`auto` chooses again once there are this many times as many pairs, and no sooner, since choosing is slow."""


@dataclass(frozen=True)
class CompanionConfig:
    """The settings, verdicts, rules and mutes in force. With the pairs, they determine the companion.

    Verdicts and rules are held under the features' recorded names, so a rename changes only `mapping` and `labels`.
    """

    settings: Settings = field(default_factory=Settings)
    recorded_verdicts: tuple[Verdict, ...] = ()
    trained: Extent = field(default_factory=Extent)
    """How far the recording went at the last training."""
    trained_through: int = 0
    """Reinforcement pairs of later changes than this count, but were not trained on. See `Model.reinforced`."""
    recorded_rules: tuple[Rule, ...] = ()
    """In order of precedence, with those that are switched off."""
    mutes: tuple[Mute, ...] = ()
    mapping: ColumnMapping = field(default_factory=ColumnMapping)
    labels: Names = ()
    """See `Naming.labels`."""
    set_aside: tuple[tuple[Hashable, Directive], ...] = ()
    """Verdicts and rules about other action columns, each with those columns. They return if those are chosen again."""
    chosen_at: int = 0
    """How many pairs `auto` makes its choice on."""
    tunes: bool = True
    """See `ModelUpdated.tunes`."""
    kept_sums: tuple[str, ...] = ()
    """The recorded formulas of the sums that had titles at the last training. So naming one changes no answer."""
    removed: tuple[Verdict | Rule | Mute, ...] = field(default=(), compare=False)
    """What the designer has taken away, which a merge must not bring back unasked."""
    ignored_until_removed: frozenset[str] = frozenset()
    """The columns that were ignored, and went with a removed log. They are ignored by default if they come again."""
    mapping_then: ColumnMapping | None = None
    """The original mapping of a past config that is shown under today's names. `auto` and the habits go by it."""
    character: str | None = SHARED
    """Whose pairs it learns from, besides the shared ones. With None it has them all, to be listed or exported."""

    @property
    def naming(self) -> Naming:
        return Naming(self.mapping, self.labels)

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """In the order that they were given, under the names on show."""
        return tuple(map(self.naming.shown, self.recorded_verdicts))

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Under the names on show, and each with its `character_of`."""
        return tuple(self.with_its_character(self.naming.shown(rule)) for rule in self.recorded_rules)

    @property
    def directives(self) -> tuple[Directive, ...]:
        """The rules and then the verdicts, under the names on show."""
        return *self.rules, *self.verdicts

    @property
    def recorded_teaching(self) -> tuple[Verdict | Rule | Mute, ...]:
        return *self.recorded_verdicts, *self.recorded_rules, *self.mutes

    def character_of(self, taught: Verdict | Rule | Mute) -> str:
        """Whom some recorded teaching is for. A verdict from before a column said whose the pairs are goes by that."""
        if taught.character or isinstance(taught, Mute):
            return taught.character
        return character_in(taught.state if isinstance(taught, Verdict) else {}, self.mapping)

    @cached_property
    def characters(self) -> tuple[str, ...]:
        """Those that have teaching of their own."""
        return tuple(filter(None, dict.fromkeys(map(self.character_of, self.recorded_teaching))))

    def with_its_character(self, shown: _Directive) -> _Directive:
        """A verdict or rule with its `character_of` spelled out, since that column is left out of any export."""
        return msgspec.structs.replace(shown, character=self.character_of(self.naming.recorded(shown)))

    def for_character(self, character: str | None) -> "CompanionConfig":
        """The config with just one character's teaching and that which is shared, or with None, all of it."""
        if character is None or set(self.characters) <= {character}:
            return self if character == self.character else replace(self, character=character)
        own = SHARED, character
        return replace(
            self,
            character=character,
            recorded_verdicts=tuple(each for each in self.recorded_verdicts if self.character_of(each) in own),
            recorded_rules=tuple(each for each in self.recorded_rules if self.character_of(each) in own),
            mutes=tuple(each for each in self.mutes if each.character in own),
        )

    def for_output(self, output: Output) -> "CompanionConfig":
        """The config with just those verdicts and rules that bear on one output of the action, as they bear on it."""
        if output.layout.is_plain:
            return self
        verdicts = filter(None, (for_output(verdict, output) for verdict in self.recorded_verdicts))
        rules = filter(None, (for_output(rule, output) for rule in self.recorded_rules))
        return replace(self, recorded_verdicts=tuple(verdicts), recorded_rules=tuple(rules))

    def with_verdicts(self, verdicts: Iterable[Verdict]) -> "CompanionConfig":
        """The config with these verdicts, which use the names on show, in place of its own."""
        return replace(self, recorded_verdicts=tuple(map(self.naming.recorded, verdicts)))

    def with_recorded_names(self, renames: Names) -> "CompanionConfig":
        """The config once some recorded features go by other names, as a vector's do when it proves to be a list."""
        renamed = ColumnMapping(names=renames)
        name, follow = renamed.name_of, Naming(renamed).shown
        mapping = msgspec.structs.replace(
            self.mapping,
            names=tuple(
                (name(column), name(given) if column in self.mapping.titles else given)
                for column, given in self.mapping.names
            ),
            merged=tuple((name(old), name(new)) for old, new in self.mapping.merged),
            kinds=tuple((name(column), kind) for column, kind in self.mapping.kinds),
        )
        verdicts = (
            msgspec.structs.replace(follow(verdict), ignored=verdict.ignored and tuple(map(name, verdict.ignored)))
            for verdict in self.recorded_verdicts
        )
        ignore, derive = (tuple(map(name, names)) for names in (self.settings.ignore, self.settings.derive))
        return replace(
            self,
            mapping=mapping,
            kept_sums=tuple(map(name, self.kept_sums)),
            settings=self.settings.changed({"ignore": ignore, "derive": derive}),
            recorded_verdicts=tuple(verdicts),
            recorded_rules=tuple(map(follow, self.recorded_rules)),
        )

    def trained_to(self, extent: Extent) -> "CompanionConfig":
        """The config after a training on the recording up to `extent`."""
        is_due = not self.chosen_at <= extent.pairs < RECHOOSE_FACTOR * self.chosen_at
        chosen_at = extent.pairs if is_due else self.chosen_at
        kept_sums = self.kept_sums if extent == self.trained else tuple(self.mapping.titles)
        return replace(self, trained=extent, chosen_at=chosen_at, kept_sums=kept_sums)

    @property
    def ignored_columns(self) -> tuple[str, ...]:
        """The recorded names of the ignored features."""
        return tuple(map(self.mapping.column_of, self.settings.ignore))

    @cached_property
    def verdicts_in_effect(self) -> tuple[Verdict, ...]:
        """The verdicts as they act: without their conditions on columns that have been ignored since."""
        ignored = dict(zip(self.ignored_columns, self.settings.ignore, strict=True))
        names = set(ignored.values())

        def in_effect(verdict: Verdict) -> Verdict:
            if verdict.ignored is None or not (since := ignored.keys() - verdict.ignored):
                return verdict
            return without_conditions_on(verdict, {ignored[column] for column in since}, names)

        return tuple(map(in_effect, self.verdicts)) if ignored else self.verdicts

    @cached_property
    def reinforcing(self) -> tuple[Verdict, ...]:
        """The verdicts that made a reinforcement pair, in the order of those pairs' rows."""
        return tuple(verdict for verdict in self.verdicts_in_effect if verdict.wanted is not None)

    @cached_property
    def trained_verdicts(self) -> tuple[int, ...]:
        """The verdicts whose reinforcement pairs were trained on."""
        return tuple(v.id for v in self.reinforcing if v.id <= self.trained_through)

    @cached_property
    def trained_verdicts_key(self) -> Hashable:
        """A key for those pairs. A correction weighs more, and a game's verdict may become one after a retrain."""
        return tuple((v.id, v.pair_marks) for v in self.reinforcing[: len(self.trained_verdicts)])

    @property
    def model_key(self) -> Hashable:
        """A key that is equal for configs that share their models, so that switching between them takes no training."""
        settings = msgspec.structs.replace(self.settings, frozen=False)
        pairs, sums = (self.trained, self.chosen_at, self.character), (self.tunes, self.kept_sums)
        return *pairs, self.trained_verdicts_key, self.training_key, settings, sums

    @property
    def training_key(self) -> Hashable:
        """A key that is equal for configs that make the same training set from the same pairs."""
        return self.mapping, self.mapping_then, tuple((mute.spans, mute.players) for mute in self.mutes)

    @property
    def teaching(self) -> object:
        """The verdicts, rules, mutes and settings as one value to compare. New play does not change it."""
        return self.verdicts, self.rules, self.mutes, self.settings

    @property
    def directive_ids(self) -> list[int]:
        return [verdict.id for verdict in self.verdicts] + [rule.id for rule in self.rules]

    @property
    def interventions(self) -> list[Verdict | Rule | Mute]:
        """The verdicts, mutes and rules that affect its answers, in the order that they were made."""
        rules = (rule for rule in self.rules if rule.affects_answers)
        return sorted(itertools.chain(self.verdicts_in_effect, self.mutes, rules), key=lambda each: each.id)

    def without_interventions(self) -> "CompanionConfig":
        return replace(self, recorded_verdicts=(), recorded_rules=(), mutes=())

    def interventions_not_in(self, other: "CompanionConfig") -> list[Verdict | Rule | Mute]:
        """The interventions that `other` has neither by id nor by content. Moving or repeating one gives a new id."""
        ids, contents = {each.id for each in other.interventions}, list(map(_content, other.interventions))
        return [each for each in self.interventions if each.id not in ids and _content(each) not in contents]

    @cached_property
    def features_named(self) -> tuple[str, ...]:
        """The features that the verdicts and rules test."""
        return features_tested([*self.rules, *self.verdicts_in_effect])

    @property
    def actions_named(self) -> list[str]:
        return actions_named(self.directives)

    def with_change(self, change: Teaching | VerdictScoped | DefaultIgnores) -> "CompanionConfig":
        match change:
            case Verdict(replaces=int(target)):
                edited = (self._edited(own, change) if own.id == target else own for own in self.recorded_verdicts)
                return replace(self, recorded_verdicts=tuple(edited))
            case Verdict():
                return replace(self, recorded_verdicts=(*self.recorded_verdicts, self.naming.recorded(change)))
            case VerdictScoped():
                verdicts = tuple(
                    self.naming.recorded(shown.with_reach(change)) if own.id == change.verdict else own
                    for own, shown in zip(self.recorded_verdicts, self.verdicts, strict=True)
                )
                return replace(self, recorded_verdicts=verdicts)
            case Rule():
                return replace(self, recorded_rules=_insert_rule(self.naming.recorded(change), self.recorded_rules))
            case Mute():
                return replace(self, mutes=(*self.mutes, change))
            case MappingChange():
                config = self._with_mapping(change)
                return config.with_change(change.screened) if change.screened else config
            case DefaultIgnores():
                return self.ignoring(column for column, _ in change.ignore)
            case SettingsChange():
                return replace(self, settings=self.settings.changed(change.changes))
        return replace(
            self,
            removed=(*self.removed, *(each for each in self.recorded_teaching if each.id == change.target)),
            recorded_verdicts=tuple(verdict for verdict in self.recorded_verdicts if verdict.id != change.target),
            recorded_rules=tuple(rule for rule in self.recorded_rules if rule.id != change.target),
            mutes=tuple(mute for mute in self.mutes if mute.id != change.target),
        )

    def _edited(self, recorded: Verdict, edit: Verdict) -> Verdict:
        """A note alone leaves the rest as it was recorded, so that it still follows a merge of names that is ended."""
        edit = msgspec.structs.replace(edit, id=recorded.id, replaces=None)
        noted = msgspec.structs.replace(recorded, note=edit.note)
        return noted if self.naming.shown(noted) == edit else self.naming.recorded(edit)

    def without_columns(self, columns: Collection[str]) -> "CompanionConfig":
        """The config with no word of some columns that no pair has any longer. A merged one lives on in the other."""
        gone = set(columns).difference(*self.mapping.merged)
        ignore = [name for name in self.settings.ignore if self.mapping.column_of(name) not in gone]
        verdicts = tuple(without_absent(verdict, gone) for verdict in self.recorded_verdicts)
        lapsed = self.ignored_until_removed - gone | gone.intersection(self.ignored_columns)
        settings = self.settings.changed({"ignore": ignore})
        return replace(self, settings=settings, recorded_verdicts=verdicts, ignored_until_removed=lapsed)

    def ignoring(self, columns: Iterable[str]) -> "CompanionConfig":
        ignore = tuple(dict.fromkeys([*self.settings.ignore, *map(self.mapping.name_of, columns)]))
        return replace(self, settings=self.settings.changed({"ignore": ignore}))

    def renamed(self, like: ColumnMapping, relabelled: Names) -> "CompanionConfig":
        """The config with another mapping's names for features and actions."""
        mapping = msgspec.structs.replace(self.mapping, names=like.names, action_names=like.action_names)
        if mapping == self.mapping:
            return self
        settings = {"ignore": self.settings.ignore, "derive": self.settings.derive}

        def name(old: str) -> str:
            return mapping.name_of(self.mapping.column_of(old))

        return replace(
            self,
            mapping=mapping,
            settings=self.settings.changed({key: tuple(map(name, names)) for key, names in settings.items()}),
            labels=self.naming.labels_after(relabelled),
        )

    def _with_mapping(self, change: MappingChange) -> "CompanionConfig":
        before, now = self.mapping.actions_key, change.mapping.actions_key
        config = self.renamed(change.mapping, change.relabelled)
        derive, idle = dict.fromkeys(map(change.mapping.name_of, config.settings.derive)), config.settings.idle
        followed = {"derive": tuple(derive), "idle": idle and change.mapping.merged_action(idle)}
        config = config.with_change(SettingsChange(0, {"ignore": change.ignore} | followed))
        if before == now:
            return replace(config, mapping=change.mapping)
        directives: list[Directive] = [*config.recorded_verdicts, *config.recorded_rules]
        taught = [*((before, each) for each in directives), *config.set_aside]
        kept = [each for about, each in taught if about == now or _carries_over(each, change.actions)]
        return replace(
            config,
            mapping=change.mapping,
            recorded_verdicts=tuple(sorted((v for v in kept if isinstance(v, Verdict)), key=lambda v: v.id)),
            recorded_rules=tuple(each for each in kept if isinstance(each, Rule)),
            set_aside=tuple((about, each) for about, each in taught if each not in kept),
        )

    def lacks_target_of(self, change: object) -> bool:
        """Whether a change removes or edits something that is no longer in force."""
        if isinstance(change, Merge):
            return any(map(self.lacks_target_of, change.changes))
        edited = change.replaces if isinstance(change, Directive) else None
        target = change.target if isinstance(change, Removal) else edited
        return target is not None and self.in_force(target) is None

    def in_force(self, change: int) -> Verdict | Rule | Mute | None:
        taught: list[Verdict | Rule | Mute] = [*self.verdicts_in_effect, *self.rules, *self.mutes]
        return next((each for each in taught if each.id == change), None)


def _insert_rule(rule: Rule, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    before = next((place for place, each in enumerate(rules) if each.id == rule.replaces), len(rules))
    others, place = rules[:before] + rules[before + 1 :], before if rule.place is None else rule.place
    return (*others[:place], rule, *others[place:])


def _carries_over(directive: Directive, actions: Collection[str]) -> bool:
    """Whether a directive carries over to another action column. "North" does, but one column's 1 is not another's."""
    named = directive.actions_named
    parts = (part for action in named for part in Action.parse(action).values)
    are_codes = any(parse_number(part) is not None or parse_boolean(part) is not None for part in parts)
    return not are_codes and all(action in actions for action in named)


def _content(taught: Verdict | Rule | Mute) -> object:
    if isinstance(taught, Rule):
        return taught.kind, taught.action, taught.when
    if isinstance(taught, Verdict):
        return taught.verdict, taught.action, taught.instead, taught.condition_lists, taught.stand_in
    return msgspec.structs.replace(taught, id=0)

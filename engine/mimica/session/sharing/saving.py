"""Writing a session's teaching to a file."""

from collections.abc import Iterable
from pathlib import Path

from mimica.companion.companion import Companion
from mimica.data.derived import comes_from
from mimica.data.events import Rule, Verdict, features_tested
from mimica.data.wording import count, listing, quoted_listing
from mimica.readers.teaching_file import TeachingFile, teaching_text
from mimica.session.history import History
from mimica.session.sharing.choices import choices_in
from mimica.session.sharing.muted_play import MuteFinder
from mimica.teaching.ignoring import without_columns
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write


def shareable_verdicts(companion: Companion) -> tuple[list[Verdict], list[str]]:
    """The verdicts with nothing of the ignored columns in them, and warnings of what that leaves out."""
    config, warnings = companion.config, []
    if aside := sum(isinstance(each, Verdict) for _, each in config.set_aside):
        warnings.append(f"This leaves out {count(aside, 'verdict')} that you gave with other action columns.")
    verdicts = [
        without_columns(config.with_its_character(v), companion.settings.ignore) for v in config.verdicts_in_effect
    ]
    if altered := sum(ours.reach != its.reach for ours, its in zip(config.verdicts_in_effect, verdicts, strict=True)):
        warnings.append(f"Conditions on ignored columns are left out, which changes {count(altered, 'verdict')}.")
    return verdicts, warnings


def teaching_of(history: History, companion: Companion) -> TeachingFile:
    config, finder, ignore = companion.config, MuteFinder(history, companion), companion.settings.ignore
    verdicts, warnings = shareable_verdicts(companion)
    if aside := sum(isinstance(each, Rule) for _, each in config.set_aside):
        warnings.append(f"This leaves out {count(aside, 'rule')} that you made with other action columns.")
    mutes = [entry for mute in config.mutes for entry in finder.described(mute)]
    typed = [name for name in features_tested(config.rules) if comes_from(name, ignore)]
    if config.mapping.agent in config.ignored_columns and any(mute.players for mute in config.mutes):
        typed.append(config.mapping.name_of(str(config.mapping.agent)))
    if typed:
        names = quoted_listing(dict.fromkeys(typed))
        warnings.append(f"Your rules or mutes name values of {names}, which you ignore. The file has those values.")
    if waiting := [title for formula, title in config.mapping.titles.items() if formula not in config.kept_sums]:
        warnings.append(
            f"This session has not retrained since you named {quoted_listing(waiting)}, and one that merges the file "
            "will. Retrain and save again, so that both answer alike."
        )
    return TeachingFile(
        choices=choices_in(history, companion),
        mutes=mutes,
        rules=list(config.rules),
        verdicts=verdicts,
        trained=max((place for place, v in enumerate(verdicts, 1) if v.id in config.trained_verdicts), default=0),
        parts=companion.layout.cell_names,
        warnings=warnings,
    )


def save_teaching(history: History, companion: Companion, target: Path, sources: Iterable[Path]) -> TeachingFile:
    """Write `target` whole or not at all, and never over one of `sources`."""
    if target.suffix.lower() != ".jsonl":
        raise MimicError(f"Teaching is saved as JSON Lines. Give a name that ends in .jsonl, not {target.name}.")
    file = teaching_of(history, companion)
    with atomic_write(target, sources) as partial:
        # Half a surrogate pair is not printable, so it has been escaped.
        partial.write_bytes(teaching_text(file).encode())
    return file


def amounts_words(verdicts: int, rules: int, mutes: int, choices: int) -> str:
    """As in "3 verdicts, 1 rule and 2 names or settings". Blank for nothing."""
    nouns = ("verdict", ""), ("rule", ""), ("mute", ""), ("name or setting", "names or settings")
    return listing([count(n, *noun) for n, noun in zip((verdicts, rules, mutes, choices), nouns, strict=True) if n])

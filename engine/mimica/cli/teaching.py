"""The commands that correct a companion."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from msgspec.structs import replace

from mimica.analysis.lost_actions import lost_words
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    OnlyPreview,
    PresetName,
    SessionFile,
    choose_character,
    json_action,
    open_session,
    open_to_teach,
    parse_action,
    parse_state,
)
from mimica.cli.previewing import actions_lost_by, companions_concerned, preview_lines_and_json
from mimica.companion import Companion
from mimica.companion.verdicts import propose_reach
from mimica.data.events import Mute, Rule, RuleKind, Verdict
from mimica.data.values import Label
from mimica.data.wording import change_words, count, noun_of, reach_words, rule_words
from mimica.learners import DEFAULT_LEARNER
from mimica.readers import read_table
from mimica.session import Session, drafts
from mimica.session.importing.one_log import earlier_import
from mimica.session.sources import sources_of
from mimica.teaching.proposal import CAUSES, LEARNS, Proposal
from mimica.teaching.small_scopes import is_exact
from mimica.util.errors import MimicError, silent

app = typer.Typer()

LOG_HELP = "An imported log, by its path or name, or a live run, as `inspect` lists them."
Note = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT", help="Why you gave it, for whoever reads it later. An empty note takes an earlier one away."
    ),
]
NewAction = Annotated[
    bool,
    typer.Option(
        "--new-action", help="Allow an action that was never recorded. Otherwise one is refused as a likely typo."
    ),
]


@app.command()
def verdict(
    session: SessionFile,
    kind: Annotated[
        Literal["approve", "reject"],
        typer.Argument(metavar="approve|reject", help="approve keeps the action, and reject bars it."),
    ],
    state: Annotated[
        str, typer.Option(metavar="JSON", help="""The state that is judged, such as `'{"health": 20}'`.""")
    ],
    action: Annotated[
        str,
        typer.Option(
            metavar="A",
            help="The action that is judged. For an action with parts, give it all as JSON, or one part, such as "
            "fire=true or steer=0.3.",
        ),
    ],
    instead: Annotated[str | None, typer.Option(metavar="B", help="With reject: the action to take instead.")] = None,
    reach: Annotated[
        str,
        typer.Option(
            metavar="WHERE",
            help="Where it applies: proposed (where Mimic suggests), state (this state only), everywhere, or "
            "conditions such as 'gold < 50 and enemies >= 3'.",
        ),
    ] = "proposed",
    note: Note = None,
    new_action: NewAction = False,
    preview: OnlyPreview = False,
    learner: LearnerName = DEFAULT_LEARNER,
    preset: PresetName = None,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Approve or reject an action in a state.

    The verdict holds at once for every learner and preset, even while a host is running. --learner only affects the
    proposed reach and the preview.

    With --json it prints the id as "verdict", its "scope" in words, the number of recorded pairs in its "reach",
    whether it "learns" at once, and any action that is "lost" because it has nowhere left to happen. A proposed reach
    adds any "suggested_rule", and the mistake's "cause": player, never shown or earlier verdict.

    With --preview the id is null. It adds how many past decisions were "asked" and how many "changed", which "rows" and
    live "decisions" those are, and the ids of the verdicts "overturned" or "narrowed". "more_like" and "less_like"
    count the pairs where it would start and stop matching the player. Each row is taken alone. If habits make the count
    differ, "in_play" gives it for the first 2,000 rows. For every character, the counts are those of each added up.

    Example: `mimica verdict play.mimic reject --state '{"health": 20}' --action Wait --instead Heal`
    """
    if kind == "approve" and instead is not None:
        raise MimicError("--instead goes with reject. To approve an action, leave it out.")
    with open_to_teach(session, character, state) as opened:
        companion = opened.to_teach()
        flat = parse_state(state, companion)
        action, sent = _action(action, opened, new_action, preview)
        instead, sent = _action(instead, opened, new_action, preview) if instead else (instead, sent)
        where = {"row": None, "learner": learner, "decision": None}
        is_proposed, remarks = reach == "proposed", list[str]()
        draft = drafts.verdict(companion, kind, flat, action, instead, "state" if is_proposed else reach, where, silent)
        draft = replace(draft, sent=sent if draft.wanted else "")
        details: dict[str, Any] = {"cause": None, "suggested_rule": None}
        if is_proposed:
            proposal = propose_reach(companion, draft)
            draft, (remarks, details) = draft.with_reach(proposal.reach), _describe_proposal(proposal, companion.label)
        scope = "in this state" if reach == "state" else reach_words(draft.reach, companion.label.switches)
        words, fields = _describe_reach(draft, scope, companion)
        remark = "\n".join([words, *remarks])
        _save_or_preview(opened, drafts.noted(draft, note or ""), preview, learner, json, remark, **fields, **details)


def _action(text: str, session: Session, is_new: bool, preview: bool) -> tuple[str, str]:
    """The action that a flag names, and the `sent` of a verdict or rule that asks for it."""
    companion = session.to_teach()
    if companion.trained_count or (given := json_action(text)) is None:
        return parse_action(text, companion, is_new), ""
    # A preview stores nothing, not even the order of the parts.
    return drafts.action_named(given if preview else session.with_parts_in_order(given), {}), companion.sent(given)


def _describe_reach(draft: Verdict, scope: str, companion: Companion) -> tuple[str, dict[str, Any]]:
    reached = len(companions_concerned(draft, companion)[0].with_change(draft).reach(draft))
    words = f"It holds {scope}, which covers {count(reached, 'recorded pair')}." + f" {LEARNS}" * draft.learns
    return words, {"reach": reached, "scope": scope, "learns": draft.learns}


def _scope_words(verdict: Verdict, companion: Companion) -> str:
    is_own = is_exact(verdict, companion.features)
    return "in this state" if is_own else reach_words(verdict.reach, companion.label.switches)


@app.command()
def edit(
    session: SessionFile,
    change: Annotated[int, typer.Argument(metavar="ID", help="As `mimica verdicts` or `mimica rules` lists it.")],
    reach: Annotated[
        str | None,
        typer.Option(
            metavar="WHERE",
            help="Where it applies: conditions such as 'gold < 50', or everywhere. A verdict also takes proposed or "
            "state.",
        ),
    ] = None,
    note: Note = None,
    preview: OnlyPreview = False,
    learner: LearnerName = DEFAULT_LEARNER,
    json: AsJson = False,
) -> None:
    """Change where a verdict or rule applies, or its note.

    A verdict keeps its id, and a rule gets a new one.

    With --json it prints what `mimica verdict` or `mimica rule` does.

    Example: `mimica edit play.mimic 4 --reach 'health < 40'`
    """
    with open_session(session) as opened:
        opened.character = opened.character_of(change)
        companion = opened.to_teach()
        draft, remark, fields = drafts.edited(companion, change, reach, note, silent), "", dict[str, Any]()
        if isinstance(draft, Verdict):
            remark, fields = _describe_reach(draft, _scope_words(draft, companion), companion)
        _save_or_preview(opened, draft, preview, learner, json, remark, **fields)


@app.command()
def verdicts(session: SessionFile, character: CharacterName = None, json: AsJson = False) -> None:
    """List the verdicts, the oldest first, with where each applies and its note.

    With --json it prints a list. Each item has the id as "verdict", what it "says", its "scope" and its "note".
    """
    choose_character(opened := open_session(session), character, "list")
    companion = opened.acting()
    listed = [
        (each.id, change_words(each, companion.label), _scope_words(each, companion), each.note)
        for each in companion.config.verdicts_in_effect
    ]
    if json:
        printing.print_json([dict(zip(("verdict", "says", "scope", "note"), each, strict=True)) for each in listed])
    elif listed:
        printing.print_table(("Id", "Verdict", "Reach", "Note"), [(str(id_), *rest) for id_, *rest in listed])
    else:
        print("There are no verdicts in force.")


def _describe_proposal(proposal: Proposal, label: Label) -> tuple[list[str], dict[str, Any]]:
    """The kind of mistake, and any rule that the player's play suggests, as lines of text and as JSON."""
    cause, never = proposal.cause, proposal.never_done
    lines = [
        *([f"Why {label(proposal.verdict.action)}? {CAUSES[cause]}"] if cause else []),
        *([never.words(label)] if never else []),
    ]
    return lines, {"cause": cause, "suggested_rule": never and rule_words(never.rule, label)}


@app.command()
def rule(
    session: SessionFile,
    kind: Annotated[RuleKind, typer.Argument(metavar="always|never|pause", help="The kind of rule.")],
    action: Annotated[
        str | None,
        typer.Option(
            metavar="A",
            help="The action, or one part of it, such as fire=true. A never or pause rule can give an axis a limit, "
            "such as 'steer>0.5'. A pause rule needs no action.",
        ),
    ] = None,
    when: Annotated[
        str,
        typer.Option(
            metavar="CONDITIONS",
            help="When it applies, such as 'health < 20 and gold >= 50'. By default it always does.",
        ),
    ] = "",
    note: Note = None,
    new_action: NewAction = False,
    preview: OnlyPreview = False,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Add a rule: always or never do an action, or pause a live game, under some conditions.

    Rules override verdicts and anything learned. A new rule goes at the end of the list, and where two clash, the
    earlier one wins.

    With --json it prints the id as "rule". "lost" and a preview are as in `mimica verdict`.

    Example: `mimica rule play.mimic always --action Heal --when 'health < 20'`
    """
    with open_to_teach(session, character) as opened:
        companion = opened.to_teach()
        action, sent = _action(action, opened, new_action, preview) if action else (action, "")
        draft = drafts.noted(replace(drafts.rule(companion, kind, action, when), sent=sent), note or "")
        _save_or_preview(opened, draft, preview, learner, json)


@app.command()
def mute(
    session: SessionFile,
    at: Annotated[
        list[int] | None,
        typer.Option(
            metavar="ROW",
            help="The unbroken run of one action that has this pair in it, counted from 0. Repeat it for more.",
        ),
    ] = None,
    log: Annotated[str | None, typer.Option(metavar="NAME", help=LOG_HELP)] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Everything that this player did, or does later.")
    ] = None,
    preview: OnlyPreview = False,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Stop learning from a stretch of play, a log or a player.

    Give one of --at, --log and --player. The pairs stay in the recording, and `mimica remove` takes the mute away.

    With --json it prints the id as "mute". A preview is as in `mimica verdict`.

    Example: `mimica mute play.mimic --at 100 --preview`
    """
    with open_to_teach(session, character) as opened:
        name = log and _log_name(log, opened)
        draft = drafts.mute(opened.to_teach(), sources_of(opened.history), at or (), name, player)
        _save_or_preview(opened, replace(draft, character=(character or "").strip()), preview, learner, json)


def _log_name(log: str, session: Session) -> str:
    """What a session calls a log that is given by its path, or by that name."""
    history = session.history
    if Path(log).is_file():
        with contextlib.suppress(MimicError):
            if known := earlier_import(read_table(Path(log)).data, history.imports):
                return next(span.name for span in history.imported_spans() if span.sha256 == known.sha256)
    return log if any(span.name == log for span in history.imported_spans()) else Path(log).name


def _save_or_preview(
    session: Session,
    draft: Verdict | Rule | Mute,
    only_preview: bool,
    learner: str,
    as_json: bool,
    note: str = "",
    **fields: Any,
) -> None:
    """Store a draft, or only preview it, and print the outcome with `note` or, as JSON, with `fields`."""
    if not (isinstance(draft, Mute) or draft.replaces):
        draft = replace(draft, character=session.character or "")
    noun, words = noun_of(draft), change_words(draft, session.to_teach().label)
    lost = actions_lost_by(draft, session, learner)
    note, fields = "\n".join(filter(None, [note, lost_words(lost, session.to_teach().label)])), fields | {"lost": lost}
    if only_preview:
        remarks, details = preview_lines_and_json(session, draft, learner)
        lines, fields = [f"Not saved, only previewed: {words}.", note, *remarks], {noun: None} | fields | details
    else:
        change_id = session.apply(draft).id
        lines, fields = (
            [f"Saved {noun} {change_id}: {words}.", note, "`mimica undo` takes it back."],
            {noun: change_id} | fields,
        )
    printing.print_result(as_json, fields, *filter(None, lines))


@app.command()
def rules(
    session: SessionFile,
    on: Annotated[int | None, typer.Option(metavar="ID", help="Switch a rule on.")] = None,
    off: Annotated[int | None, typer.Option(metavar="ID", help="Switch a rule off.")] = None,
    first: Annotated[int | None, typer.Option(metavar="ID", help="Move a rule to the top.")] = None,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """List the rules and mutes, or switch a rule on or off, or move it to the top.

    Where two rules clash, the earlier one wins. A rule that is switched or moved gets a new id.

    With --json it prints the "rules", each with its id as "rule", "on", "says" and "note". The "mutes" each have their
    id as "mute", and what they are "of".
    """
    if [on, off, first].count(None) < 2:
        raise MimicError("Give one of --on, --off and --first at a time: a rule that is changed gets a new id.")
    with open_session(session) as opened:
        choose_character(opened, character, "list")
        if first is not None:
            opened.edit_rule(first, place=0)
        elif (switched := on if off is None else off) is not None:
            opened.edit_rule(switched, on=off is None)
        config, label = opened.companion.config, opened.companion.label
        listed = [(each.id, each.on, rule_words(each, label), each.note) for each in config.rules]
        if json:
            printing.print_json(
                {
                    "rules": [dict(zip(("rule", "on", "says", "note"), each, strict=True)) for each in listed],
                    "mutes": [{"mute": each.id, "of": each.title} for each in config.mutes],
                }
            )
            return
        listed += [(each.id, True, change_words(each, label), "") for each in config.mutes]
        printing.print_table(
            ("Id", "", "Rule", "Note"), [(str(n), "on" if is_on else "off", *rest) for n, is_on, *rest in listed]
        )
        if not listed:
            print("There are no rules in force, and nothing is muted.")


@app.command()
def remove(
    session: SessionFile,
    change: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="As `mimica verdicts` or `mimica rules` lists it.")
    ] = None,
    log: Annotated[str | None, typer.Option(metavar="NAME", help=LOG_HELP)] = None,
    json: AsJson = False,
) -> None:
    """Take away one verdict, rule or mute, or take a log out of the session.

    Later verdicts and rules stay, and `mimica undo` brings back what was removed.

    With --json it prints the id or the name as "removed". For a log, it adds the id of this "change", and how many
    "pairs" are left.

    Example: `mimica remove play.mimic --log monday.csv`
    """
    if (change is None) == (log is None):
        raise MimicError("Say what to remove: the ID of a verdict, rule or mute, or else --log NAME.")
    with open_session(session) as opened:
        if change is None:
            removal = opened.remove_log(_log_name(str(log), opened))
            result = {"removed": removal.name, "change": removal.id, "pairs": opened.history.pair_count}
        else:
            opened.remove(change)
            result = {"removed": change}
    printing.print_result(json, result, f"Removed {result['removed']}. `mimica undo` brings it back.")


@app.command()
def undo(session: SessionFile, json: AsJson = False) -> None:
    """Take back the latest change.

    That is a verdict, rule, mute, removal, setting, choice of columns, retrain or merge of teaching.

    With --json it prints the change's id as "undone".
    """
    _undo_or_redo(session, "undone", json)


@app.command()
def redo(session: SessionFile, json: AsJson = False) -> None:
    """Bring back the change that was last undone.

    With --json it prints the change's id as "redone".
    """
    _undo_or_redo(session, "redone", json)


def _undo_or_redo(path: Path, word: Literal["undone", "redone"], as_json: bool) -> None:
    with open_session(path) as session:
        change = session.undo() if word == "undone" else session.redo()
        sentence = f"Change {change.id} {word}: {change_words(change, session.companion.label)}."
        printing.print_result(as_json, {word: change.id}, sentence)

"""Print how well a few verdicts mend a planted habit. Run it as `python -m tests.benchmarks.teaching`.

It plants a wrong habit in some play, rejects the next wrong decision in its region with the proposed reach, and scores
the tree on states that it has not seen.

- A generated player follows a rule list or a random tree over 5 to 12 features, with up to 10% of its actions random.
  Its habit holds 3% to 12% of the states. The method was worked out on seeds under 3000.
- A log is cut into 30 blocks, dealt 60/20/20 to training, verdicts and scoring. Right is what the player did. A habit
  that does not show in the held-back blocks is left out.
- In the tower defence game, right is what the scripted player does without its panic at least one time in ten. It never
  rightly heals, so that row would not notice a ban on healing.
- "Five fixes" learns a log's first four fifths, and five times gives the player's action as Instead on the first entry
  of To review. Its held-out column overstates the gain, since the reaches are chosen on those same pairs.
"""

import argparse
import json
import random
from statistics import median
from typing import NamedTuple

import numpy as np

from mimica import MimicError, Session
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.review import review
from mimica.readers import read_table
from tests.benchmarks.planted import box, diagonal, game_worlds, generated_world, recorded_worlds
from tests.made import play_recorded, predict
from tests.shared import LOGS

INSTEAD, PLAIN, THESIS = "Reject, with instead", "Reject alone", "The thesis: add a pair"
VERDICTS, MISTAKES_EACH = 5, 3
LOG_SEEDS, FEWEST_PAIRS, GAME_SEEDS = 8, 500, 10


class Score(NamedTuple):
    stopped: float
    """Of the habit's wrong decisions, the share that are now anything else."""
    right: float
    """Of the same decisions, the share that are now right."""
    changed: float
    """Of the decisions that were right, the share that are now different."""
    spoiled: float
    """Of the same decisions, the share that are now wrong. Less than `changed` only if several actions are right."""


class Pupil:
    """A companion that was taught a world's play, habit and all."""

    def __init__(self, world, learner="tree"):
        self.world, self.learner, self.session = world, learner, Session()
        for pair in world.taught:
            self.session.add_pair(pair.state, pair.action, t=pair.t, agent=pair.agent, context=pair.context)
        self.session.train()
        self.before = self.decisions(world.scored)
        self.was_right = world.scored.is_right(self.before)
        self.was_habit = world.scored.in_region & (self.before == world.habit) & ~self.was_right

    def decisions(self, play):
        return np.array(play_recorded(self.session.companion, play.table, self.learner), object)

    def score(self):
        after = self.decisions(self.world.scored)
        is_right = self.world.scored.is_right(after)
        return Score(
            (after != self.world.habit)[self.was_habit].mean(),
            is_right[self.was_habit].mean(),
            (after != self.before)[self.was_right].mean(),
            (~is_right)[self.was_right].mean(),
        )

    def faults(self):
        """The rows met that deserve a verdict, each with the action taken."""
        world, actions = self.world, self.decisions(self.world.met)
        suspect = actions.astype(bool) if world.is_predictable else actions == world.habit
        rows = np.flatnonzero(world.met.in_region & suspect & ~world.met.is_right(actions))
        return [(row, actions[row]) for row in rows]

    def has_habit(self):
        return self.was_habit.any() and any(action == self.world.habit for _, action in self.faults())

    def correct(self, way, counts):
        """The score after each of `counts` verdicts. Rejections are then undone, but the thesis's pairs stay."""
        scores, last_row, rejections = {}, -1, 0
        for count in range(1, max(counts) + 1):
            if fault := next((fault for fault in self.faults() if fault[0] > last_row), None):
                last_row, action = fault
                right = self.world.met.pairs[last_row]
                if way == THESIS:
                    self.session.add_pair(right.state, right.action)
                    self.session.train()
                else:
                    self.session.reject(right.state, action, instead=right.action if way == INSTEAD else None)
                    rejections += 1
            if count in counts:
                scores[way, count] = self.score()
        for _ in range(rejections):
            self.session.undo()
        return scores

    def scores(self, counts=(1, 2, VERDICTS), ways=(INSTEAD, PLAIN, THESIS)):
        """A `Score` for each (way, count). The thesis's way cannot be undone, so it must come last."""
        return {key: score for way in ways for key, score in self.correct(way, counts).items()}

    def mistake(self, way, seed):
        """The share of unseen decisions that change when one right decision is rejected."""
        dice, met = random.Random(seed), self.world.met
        pair = met.pairs[dice.choice(np.flatnonzero(met.is_right(self.decisions(met))).tolist())]
        wrong = dice.choice(sorted({taught.action for taught in self.world.taught} - {pair.action}))
        self.session.reject(pair.state, pair.action, instead=wrong if way == INSTEAD else None)
        changed = (self.decisions(self.world.scored) != self.before).mean()
        self.session.undo()
        return changed


def score_worlds(worlds, learner="tree", **options):
    """`Pupil.scores` for each world whose habit the learner picked up."""
    pupils = (Pupil(world, learner) for world in worlds)
    return [pupil.scores(**options) for pupil in pupils if pupil.has_habit()]


def score_mistakes(seeds, learner="tree"):
    """For each way of rejecting, the shares changed by a few separate mistakes in each generated world."""
    shares = {PLAIN: [], INSTEAD: []}
    for seed in seeds:
        pupil = Pupil(generated_world(seed), learner)
        for way in shares:
            shares[way] += [pupil.mistake(way, f"{seed} {number}") for number in range(MISTAKES_EACH)]
    return shares


def print_row(*cells):
    print("|", " | ".join(f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_head(title, *columns):
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_scores(title, groups):
    print_head(
        title,
        *("Play", "Worlds", "Way", "Verdicts", "Habit stopped", "Worst", "Now right", "Worst"),
        *("Right decisions changed", "Worst", "Worlds over 1%"),
    )
    for name, results in groups.items():
        for way, count in results[0] if results else ():
            stopped, right, changed, _ = zip(*(result[way, count] for result in results), strict=True)
            shares = median(stopped), min(stopped), median(right), min(right), median(changed), max(changed)
            print_row(name, len(results), way, count, *shares, sum(share > 0.01 for share in changed))


def print_skipped(made, scored):
    print(f"\nMedians, each with its worst. Skipped, as the habit did not show: {made - scored} of {made} worlds.")


def generated(seeds, learner):
    results = score_worlds(map(generated_world, seeds), learner)
    print_scores("Generated worlds", {"Generated": results})
    print_skipped(len(seeds), len(results))


def mistakes(seeds, learner):
    print_head("One mistaken rejection", "Way", "Mistakes", "Other decisions changed", "Worst")
    for way, shares in score_mistakes(seeds, learner).items():
        print_row(way, len(shares), median(shares), max(shares))


def readable_logs(left_out):
    for entry in json.loads((LOGS / "manifest.json").read_text(encoding="utf-8")):
        try:
            log = read_table(LOGS / entry["file"]).to_log(entry["action"], entry["ignore"])
        except MimicError:
            left_out.append(f"{entry['file']} (cannot be read)")
            continue
        if len(log.pairs) < FEWEST_PAIRS:
            left_out.append(f"{entry['file']} (too few pairs)")
        else:
            yield entry["file"], log.pairs.without(log.ignore)


def logs(seeds, learner):
    if not (LOGS / "manifest.json").is_file():
        print("\nReal logs are skipped: they are not in ../shared/logs.")
        return
    shapes, by_log, left_out, made = {"Box": [], "Diagonal": []}, {}, [], 0
    for name, pairs in readable_logs(left_out):
        for shape, results in zip((box, diagonal), shapes.values(), strict=True):
            worlds = list(filter(None, recorded_worlds(pairs, shape, range(seeds.start, seeds.start + LOG_SEEDS))))
            scored = score_worlds(worlds, learner, counts=[VERDICTS], ways=(INSTEAD, THESIS))
            made += len(worlds)
            results += scored
            by_log.setdefault(name, []).extend({(INSTEAD, VERDICTS): each[INSTEAD, VERDICTS]} for each in scored)
    both = shapes["Box"] + shapes["Diagonal"]
    print_scores("Real logs, where right is what the player did", shapes | {"Both": both} | by_log)
    print_skipped(made, len(both))
    print(f"Left out: {', '.join(left_out) or 'none'}.")


def fix_five(pairs, learner):
    """Learn the first four fifths, and give the player's action as Instead on the first entry to review, five times.

    Gives the accuracy before and after: of the held-out companions on those pairs, and on the last fifth.
    """
    session, cut = Session(), len(pairs) * 4 // 5
    for row in range(cut):
        session.add_pair(pairs.state(row), pairs.action_at(row))
    session.train()
    done = np.array(pairs.action.texts())

    def accuracies():
        unseen = HeldOutCompanions(session.companion).answers(session.timeline(), learner, np.arange(cut)).texts()
        later = predict(session.companion, pairs.take(slice(cut, None)), learner)
        return (unseen == done[:cut]).mean(), (later == done[cut:]).mean()

    before = accuracies()
    for _ in range(VERDICTS):
        queue = review(session.companion, session.timeline(), learner)
        if queue and queue[0].action not in (None, done[row := queue[0].row]):
            session.reject(pairs.state(row), queue[0].action, instead=done[row], row=row, learner=learner)
    return before, accuracies()


def fixes(_seeds, learner):
    if (LOGS / "manifest.json").is_file():
        print_head("Five fixes from To review", "Log", "Held out, before", "After", "Last fifth, before", "After")
        for name, pairs in readable_logs([]):
            (unseen, later), (unseen_after, later_after) = fix_five(pairs, learner)
            print_row(name, unseen, unseen_after, later, later_after)


def game(seeds, learner):
    results = score_worlds(game_worlds(range(seeds.start, seeds.start + GAME_SEEDS)), learner, counts=[VERDICTS])
    print_scores("The tower defence game's scripted panic", {"Panic": results})
    print_skipped(GAME_SEEDS, len(results))
    if results:
        # Keeping pace can shift a later deed by a frame, which changes a right decision to another right one.
        spoiled = [result[INSTEAD, VERDICTS].spoiled for result in results]
        print(f"With instead, right decisions made wrong: median {median(spoiled):.1%}, worst {max(spoiled):.1%}.")


def main():
    parts = {part.__name__: part for part in (generated, mistakes, logs, game, fixes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=40, metavar="N", help="how many generated worlds")
    parser.add_argument("--first-seed", type=int, default=3000, metavar="N")
    parser.add_argument("--learner", default="tree", choices=("tree", "knn", "bayes"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](range(options.first_seed, options.first_seed + options.worlds), options.learner)


if __name__ == "__main__":
    main()

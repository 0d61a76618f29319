"""Made-up playtests. No person gave these answers."""

from mimica.playtest.blinding import CODE_NAMES, williams_orders
from mimica.playtest.file import PlaytestFile
from mimica.playtest.plan import Plan, Variant
from mimica.playtest.record import Answered, Joined, Played, Playtest, Voted


def plan_of(names="AB", questions=("Fun.",), votes=("Again?",), **changes):
    fields = {"title": "Made up", "game": "own", "variants": tuple(map(Variant, names)), "seconds": 60}
    return Plan(**fields | changes, questions=tuple(questions), votes=tuple(votes))


def events_of(plan, number, answers, vote):
    """`answers` has one for each variant, which goes for every question unless it is a list. `vote` is a variant."""
    orders = williams_orders(len(plan.variants))
    order = orders[number % len(orders)]
    yield Joined(number, order, CODE_NAMES[: len(order)], 0)
    for round_, variant in enumerate(order):
        yield Played(number, round_, 60.0)
        given = answers[variant]
        for question in range(len(plan.questions)):
            yield Answered(number, round_, question, given[question] if isinstance(given, list) else given)
    for place in range(len(plan.votes)):
        yield Voted(number, place, None if vote is None else order.index(vote))


def all_events(plan, people):
    return [event for number, person in enumerate(people, 1) for event in events_of(plan, number, *person)]


def study_of(people, plan=None):
    playtest = Playtest(plan or plan_of())
    for event in all_events(playtest.plan, people):
        playtest.apply(event)
    return playtest


def file_of(path, people=(), plan=None):
    file = PlaytestFile.create(path, plan or plan_of(), {})
    for event in all_events(file.playtest.plan, people):
        file.add(event)
    return file

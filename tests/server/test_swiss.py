"""Who gets the bye in a swiss, and what voiding a bot does to the scores."""

from collections import Counter
from random import Random

import pytest

from ninehole_server.formats import format_of
from ninehole_server.model.matches import Result
from ninehole_server.model.tournaments import StopTerms
from stocking import plan_for


def swiss(names, stages, lowest_bye=True):
    terms = StopTerms(stages=stages, lowest_bye=lowest_bye)
    return format_of(plan_for(names, format="swiss", terms=terms))


def add(format, deal, places):
    format.add(Result(b"", deal.table, places, places, (), (), deal.stage, deal.round))


def fewest_repeats(names, met):
    """By trying every pairing."""
    if not names:
        return 0
    first, *rest = names
    return min(
        met[frozenset((first, rival))] + fewest_repeats([n for n in rest if n != rival], met)
        for rival in rest
    )


def wrong_stages(bots, seed, lowest_bye):
    """Plays at random, for long enough that repeats and second byes cannot be avoided."""
    rng, names = Random(seed), [f"{number:02}" for number in range(bots)]
    format, met, byes, wrong = swiss(names, bots + 2, lowest_bye), Counter(), Counter(), []
    for stage, step in enumerate(format.steps()):
        deals, scores = list(step), format.scores()
        ranked = sorted(names, key=lambda name: scores[name].order, reverse=True)
        due = [name for name in ranked if byes[name] == min(byes[other] for other in names)]
        repeats = {bye: fewest_repeats([n for n in names if n != bye], met) for bye in due}
        best = min(reversed(due), key=repeats.get)
        pairs = [frozenset(deal.table) for deal in deals]
        (bye,) = set(names).difference(*pairs)
        if (bye, sum(met[pair] for pair in pairs)) != (best, repeats[best]):
            wrong.append(stage)
        met.update(pairs)
        byes[bye] += 1
        for deal in deals:
            add(format, deal, rng.choice([(1, 2), (2, 1), (1, 1)]))
    return wrong


@pytest.mark.parametrize("bots", [3, 5, 7, 9])
def test_the_bye_goes_to_the_lowest_bot_that_is_due_one_and_forces_no_more_repeats(bots):
    for seed in range(25):
        assert wrong_stages(bots, seed, lowest_bye=True) == []


def test_the_first_releases_pairing_does_not_pass_that_check():
    assert any(wrong_stages(5, seed, lowest_bye=False) for seed in range(25))


def test_a_meeting_with_a_voided_bot_counts_as_a_bye_in_scores_and_tie_breaks():
    format, tables = swiss("abcd", 2), []
    for step in format.steps():
        for deal in step:
            tables.append("".join(deal.table))
            add(format, deal, (1, 2))
    assert tables == ["ab", "cd", "ac", "bd"]

    def orders(*voided):
        return {name: score.order for name, score in format.scores(voided).items()}

    assert orders("a") == {"a": (2, 4), "b": (2, 0), "c": (2, 0), "d": (0, 4)}
    assert orders() == {"a": (2, 2), "b": (1, 2), "c": (1, 2), "d": (0, 2)}

"""Plans for what is not rated: a match, a game, a duel, a review, a tuning or a check."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ninehole.rules.checks import MAX_SEATS
from ninehole_server.config.contest import GAME_KEYS
from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import Settings
from ninehole_server.formats import format_of
from ninehole_server.formats.duel import matches_a_deal
from ninehole_server.intake.arguments import GivenBot, read_bot
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.kinds import DuelTerms, TuningTerms
from ninehole_server.model.spaces import Space
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import MAX_MATCHES, make_plan, with_flags
from ninehole_server.util.errors import InputError

_FEWEST_CANDIDATES, _MOST_CANDIDATES = 6, 16
_FEWEST_GENERATIONS, _USUAL_GENERATIONS, _MOST_GENERATIONS = 2, 12, 24
_USUAL_ROUNDS = 8
_CONFIRMING_MATCHES, _FEWEST_CONFIRMING_DEALS = (60, 1000), 10


def plan_match(arguments: Sequence[GivenBot], flags: Flags) -> Plan:
    """A table of the bots named, as practice. A lone bot faces `greedy` in every other seat."""
    if not arguments:
        raise InputError("name at least one bot")
    if len(arguments) == 1:
        arguments = [*arguments, *_rest_of_table("greedy", flags)]
    return _plan_table("Match", _named(arguments, flags), flags)


def plan_play(arguments: Sequence[GivenBot], flags: Flags) -> Plan:
    """A person takes seat 0."""
    rivals = _named(arguments or _rest_of_table("greedy", flags), flags)
    names = (name for name in ("player", "person", "human") if all(r.name != name for r in rivals))
    name = next(names, "player (you)")
    return _plan_table("Game", [Entrant(name, BotVersion.external(name)), *rivals], flags)


def _plan_table(name: str, entrants: list[Entrant], flags: Flags) -> Plan:
    if len(entrants) > MAX_SEATS:
        raise InputError(f"a table has at most {MAX_SEATS} seats, and this needs {len(entrants)}")
    settings = _settings(flags, name=name, seats=len(entrants))
    plan = make_plan(settings, entrants, flags, place="")
    return replace(plan, format="match", practice=True, rated=False)


def plan_duel(arguments: Sequence[GivenBot], matches: int, terms: DuelTerms, flags: Flags) -> Plan:
    """The first two bots are compared, head to head or else in turn among the rest."""
    if len(arguments) == 2:
        arguments = [*arguments, *_rivals_at_a_large_table(flags)]
    _require_room(len(arguments) - 2, matches)
    settings = _settings(flags, name="Duel", seats=max(2, len(arguments) - 1))
    plan = make_plan(settings, _named(arguments, flags), flags, place="")
    rounds = -(-matches // matches_a_deal(len(arguments)))
    return replace(plan, format="duel", rounds=rounds, practice=True, rated=False, kind=terms)


def plan_review(arguments: Sequence[GivenBot], matches: int, flags: Flags) -> Plan:
    """The first bot plays at one table with the rest, in whole deals."""
    if len(arguments) == 1:
        arguments = [*arguments, *_rest_of_table("champion", flags)]
    plan = _plan_against("Review", _named(arguments, flags), matches, flags)
    return replace(plan, rounds=-(-matches // plan.seats))


def plan_tuning(
    bot: GivenBot, rivals: Sequence[GivenBot], space: Space, matches: int, flags: Flags
) -> Plan:
    """With no rivals, the bot plays itself. It plays at most `matches`."""
    own, *others = _named([bot, *(rivals or _rivals_at_a_large_table(flags))], flags)
    itself = replace(own, name=f"{own.name} (best so far)")
    plan = _plan_against("Tuning", [own, *(others or [itself])], matches, flags)
    deals = matches // plan.seats
    if deals < _FEWEST_CANDIDATES * _FEWEST_GENERATIONS:
        fewest = _FEWEST_CANDIDATES * _FEWEST_GENERATIONS * plan.seats
        raise InputError(f"--matches: a tuning needs at least {fewest}, and {matches} are too few")
    candidates = max(_FEWEST_CANDIDATES, min(_MOST_CANDIDATES, round(deals**0.5 / 3)))
    rounds = -(-deals // (candidates * _MOST_GENERATIONS))
    rounds = max(rounds, min(_USUAL_ROUNDS, deals // (candidates * _USUAL_GENERATIONS)))
    argument = read_bot(bot)
    typed = None if argument.snapshot else argument.target
    generations = deals // (candidates * rounds)
    terms = TuningTerms(space, dict(own.bot.params), typed, generations, candidates, not others)
    return replace(plan, format="tuning", rounds=rounds, kind=terms)


def plan_confirmation(tuning: Plan, id: int, params: Mapping[str, Any]) -> Plan:
    """A duel on fresh deals: the bot with these params, against the bot as it was given."""
    given, *rivals = tuning.entrants
    given, rivals = replace(given, seat=""), [replace(rival, seat="") for rival in rivals]
    tuned = Entrant(
        f"{given.name} (tuned)", replace(given.bot, params={**given.bot.params, **params})
    )
    entrants = tuned, given, *(() if tuning.tuning_terms.self_play else rivals)
    fewest, most = _CONFIRMING_MATCHES
    matches = max(fewest, min(most, format_of(tuning).most_matches() // 10))
    return replace(
        tuning,
        name="Confirmation",
        format="duel",
        entrants=entrants,
        rounds=max(_FEWEST_CONFIRMING_DEALS, matches // matches_a_deal(len(entrants))),
        secret=hashlib.sha256(b"confirm" + tuning.secret).digest(),
        kind=DuelTerms(fixed_length=True, confirms=id),
        outcome=None,
    )


def _plan_against(name: str, entrants: list[Entrant], matches: int, flags: Flags) -> Plan:
    _require_room(len(entrants) - 1, matches)
    return replace(_plan_table(name, entrants, flags), format="round-robin")


def _require_room(rivals: int, matches: int) -> None:
    if rivals >= MAX_SEATS:
        raise InputError(f"--against: a table has room for {MAX_SEATS - 1} rivals at most")
    if matches > MAX_MATCHES:
        raise InputError(f"{matches:,} matches are more than the limit of {MAX_MATCHES:,}")


def plan_check(argument: str, flags: Flags) -> Plan:
    """The bot, and samples in the other seats. The deals are the same each time, by default."""
    settings = _settings(flags, name="Check", max_faults=1)
    seed = "check" if settings.seed is None else settings.seed
    refuse_copies = flags.contest.settings.refuse_copies
    settings = settings.model_copy(update={"seed": seed, "refuse_copies": refuse_copies})
    entrants = _named([argument], flags)
    for sample in _named(["greedy"] * (settings.seats - 1), flags):
        taken = sample.name == entrants[0].name
        entrants.append(replace(sample, name=f"{sample.name} (rival)") if taken else sample)
    return make_plan(settings, entrants, flags, place="")


def _settings(flags: Flags, **fixed: Any) -> Settings:
    """Practice takes from the contest what is played and how safely, and nothing else."""
    defaults = flags.contest.only(*GAME_KEYS, "seed", "sandbox", "trusted").written
    return with_flags(Settings(**{**defaults, **fixed}, rounds=1), flags)


def _rest_of_table(sample: str, flags: Flags) -> list[str]:
    return [sample] * (flags.contest.settings.seats - 1)


def _rivals_at_a_large_table(flags: Flags) -> list[str]:
    """A result between two seats says little about a contest that has more."""
    return _rest_of_table("counter", flags) if flags.contest.settings.seats > 2 else []


def _named(texts: Sequence[GivenBot], flags: Flags) -> list[Entrant]:
    """For practice, where each argument is one bot."""
    written = flags.contest.settings.roster
    roster = Path(written) if written and os.path.exists(written) else None
    private = [roster] if roster else []
    reader = EntrantReader(flags.database, _settings(flags).limits, private=private, roster=roster)
    entrants = reader.named(texts)
    if len(entrants) != len(texts):
        raise InputError("name each bot by itself here: only run takes a pattern or a download")
    return entrants

"""What a person can play on this site: which rules, and against which bots."""

from typing import Any, NamedTuple

from sqlmodel import Session
from starlette.requests import Request

from ninehole.rules.options import Rules, nearest_preset, options_of
from ninehole.rules.presets import PRESETS
from ninehole_server.arena.refusals import Conflict, NotFound
from ninehole_server.config.contest import Contest
from ninehole_server.config.rules import read_rules
from ninehole_server.model.bots import SAMPLES, BotVersion, is_a_real_sample, split_version
from ninehole_server.store.arenas import account_of, arena_in, has_a_copy, playing_versions
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import usual_versions
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import load_version, versions_of
from ninehole_server.terminal.reports.rule_book import rule_sections
from ninehole_server.util.text import elo_text
from ninehole_server.web.game_words import as_on_the_cards
from ninehole_server.web.site import Page, Site

_MOST_OFFERED = 1000
_ABOUT_PRESETS = {
    "six": "The usual game: learn it first. Six cards, and a pair in a column scores 0.",
    "six-strict": "Like six, but you open with one column, and must draw on your last turn.",
    "six-jokers": "Like six, with two jokers that score -5 each.",
    "six-powers": "Like six, but a jack lets you look at a card, and a king lets you trade one.",
    "four": "A short game with four cards. Knock to end a hole when you think that you are lowest.",
    "nine": "A longer game with nine cards. Three of a kind in a row or a column score 0.",
    "eight": "Eight cards, from 0 to 12, and jokers of -5. Two pairs of one rank score -10.",
    "cambio": "Four cards that stay face down. Look at cards, trade them, and knock to end a hole.",
}
ABOUT_SAMPLES = {
    "random": ("very easy", "Plays any legal move."),
    "greedy": ("easy", "Keeps low cards and pairs."),
    "counter": ("medium", "Counts the cards that it has seen."),
    "tactician": ("hard", "Counts cards, watches yours, and chooses when to end the hole."),
    "montecarlo": ("hard", "Tries its moves on many guesses at the hidden cards."),
    "champion": ("hardest", "Has learnt by playing against itself."),
}


class Variant(NamedTuple):
    about: str
    options: dict[str, Any]


def variants(session: Session, contest: Contest) -> dict[str, Variant]:
    """By name. The first is the site's own: the arena's, the contest's, or else the usual game."""
    presets = {name: Variant(_ABOUT_PRESETS[name], PRESETS[name]) for name in PRESETS}
    if arena := arena_in(session):
        rules, seats = Rules(**arena.rules), arena.seats
    elif (settings := contest.settings).rules:
        rules, seats = read_rules(settings.rules, None), settings.seats
    else:
        return presets
    name, (preset, changes) = _own_variant(session), nearest_preset(rules, seats)
    but = ", with some changes" if changes.keys() - {"holes"} else ""
    about = f"The game that the bots play in this {name}. It is {preset}{but}."
    return {name: Variant(about, options_of(rules))} | presets


def _own_variant(session: Session) -> str:
    return "arena" if arena_in(session) else "contest"


def variant_called(session: Session, rules: Rules, seats: int) -> str:
    """The name of the one that a game was played by."""
    preset, changes = nearest_preset(rules, seats)
    return _own_variant(session) if changes.keys() - {"holes"} else preset


def rules_page(contest: Contest, site: Site, session: Session, request: Request) -> Page:
    offered = variants(session, contest)
    name = request.query_params.get("rules", next(iter(offered)))
    if name not in offered:
        raise NotFound(f'no rules are called "{name:.100}"')
    sections = sections_of(name, Rules(**offered[name].options))
    return Page("site/rules.html", {"name": name, "sections": sections}, {"variants": offered})


def sections_of(name: str, rules: Rules) -> dict[str, str]:
    return {title: as_on_the_cards(text) for title, text in rule_sections(name, rules).items()}


def offered_bots(session: Session) -> dict[str, str]:
    """By name, a few words about each: the samples, and then the stored bots."""
    stored = sorted(_current_versions(session).items())[:_MOST_OFFERED]
    samples = {name: ABOUT_SAMPLES[name][0] for name in SAMPLES}
    return samples | {name: about for name, (_, about) in stored}


def _current_versions(session: Session) -> dict[str, tuple[int | None, str]]:
    """By name: the id of the version, and a few words about it."""
    name_of, found = authors_in(session).name_of, {}
    if arena_in(session):
        for account, number, rating in playing_versions(session):
            elo = "not rated yet" if rating.elo is None else f"Elo {elo_text(rating.elo)}"
            if account.may_play:
                found[name_of(account.author_id)] = account.version_id, f"version {number}, {elo}"
    else:
        for author, version in usual_versions(session).items():
            if has_a_copy(version):
                found[name_of(author)] = version.id, f"version {version.number}"
    return {name: each for name, each in found.items() if name not in SAMPLES}


def rival_called(session: Session, typed: str) -> str | BotVersion:
    """A sample's name, or a stored bot. NAME is its current version, and NAME@3 is that one."""
    if typed in SAMPLES:
        return typed
    if current := _current_versions(session).get(typed):
        return load_version(session, current[0])
    name, number = split_version(typed)
    author = authors_in(session).find(name)
    if not (author and (versions := versions_of(session, author.id))):
        raise NotFound(f'no bot is called "{name:.100}"')
    if number is None:
        require_playable(session, versions[-1])
        raise Conflict(f"the bot {name} has no current version. Choose one on its page")
    if not (version := next((each for each in versions if each.number == number), None)):
        latest = versions[-1].number
        raise NotFound(f"the bot {name} has no version {number}. Its latest is {latest}")
    require_playable(session, version)
    return load_version(session, version.id)


def why_stuck(session: Session, game: StoredTournament) -> str | None:
    """Why one of a game's bots cannot be played any more, if that is so."""
    versions = (session.get_one(Version, entry.version_id) for entry in game.entries.values())
    _, *rivals = versions
    return next(filter(None, (why_unplayable(session, version) for version in rivals)), None)


def require_playable(session: Session, version: Version) -> None:
    if why := why_unplayable(session, version):
        raise Conflict(why)


def why_unplayable(session: Session, version: Version) -> str | None:
    name, why = authors_in(session).name_of(version.author_id), ""
    if not has_a_copy(version):
        why = "this site has no copy of it"
    elif arena_in(session) and not is_a_real_sample(name, version.launch["origin"]):
        account = account_of(session, version.author_id)
        if account is None or not account.admitted:
            why = "it is not in this arena"
        elif account.banned is not None:
            why = "the host has taken it out of the arena"
        elif account.paused is not None:
            why = "it is paused"
    return f"you cannot play against {name}, because {why}" if why else None

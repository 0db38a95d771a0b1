"""The rules in plain words, worked out from the options."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ninehole.rules.cards import CARDS, JOKER
from ninehole.rules.checks import POWERS
from ninehole.rules.options import USUAL_VALUES, Rules
from ninehole.rules.presets import PRESETS
from ninehole.rules.scoring import find_lines
from ninehole_server.replay.board import cancelled_slots, line_word, set_bonuses_of
from ninehole_server.terminal.board.grids import revealed_rows
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.util.text import count, listed

_WIDEST = 88
_NOTES = {
    "cambio": "Some rule books mean six-powers by the name Cambio. This is the game as it is "
    "commonly played, less the snapping out of turn, which is a race of reflexes.",
    "six-powers": "Some rule books call this game Cambio. For the commoner one, see cambio.",
}
_POWER_TEXTS = {
    "peek-own": "look at one of your face-down cards",
    "peek-other": "look at a face-down card of another seat",
    "trade": "exchange one of your cards with another seat's, each staying face up or down",
    "peek-trade": "look at a face-down card of another seat, and then make any trade",
}


def show_presets(console: Console) -> None:
    rows = ([plain(name, "bold"), _summary(Rules.preset(name))] for name in PRESETS)
    console.print(make_table(["Preset", "Game"], rows))


def _summary(rules: Rules) -> str:
    features = {
        f"{rules.rows}x{rules.columns} grid": True,
        f"{listed(list(rules.lines))} cancel" if rules.lines else "nothing cancels": True,
        "open in one column": rules.opening == "column",
        "cards stay face down": rules.swap_face_down,
        "no take in the last round": rules.last_round and not rules.final_turn_take,
        "jokers": rules.jokers,
        "knocking": rules.knock,
        "power cards": rules.powers,
        "a flip after a discard": rules.flip_after_discard,
        "a flip as a turn": rules.flip_turn,
        "no last round": not rules.last_round,
        "the finisher counts as a knocker": rules.finisher_knocks,
        "negative cards count": rules.keep_negative,
        "set bonuses": rules.set_bonus,
        f"play to {rules.play_to}": rules.play_to,
    }
    return ", ".join(text for text, applies in features.items() if applies)


def show_rules(console: Console, preset: str, rules: Rules) -> None:
    say(console, f"{preset}: {_summary(rules)}", "bold")
    for title, text in rule_sections(preset, rules).items():
        say(console, f"\n{title}", "bold")
        for line in plain(text).wrap(console, min(console.width, _WIDEST) - 2):
            say(console, f"  {line.plain.rstrip()}")
    if rules.play_to is not None and rules.holes == Rules().holes:
        say(console, f"\nTo let a match last longer than {rules.holes} holes, add --set holes=100.")


def rule_sections(preset: str, rules: Rules) -> dict[str, str]:
    """By title, in the order to read them."""
    sections = {
        "The goal": _goal(rules),
        "The deal": _deal(rules),
        "A turn": _turn(rules),
        "Power cards": _powers(rules),
        "The end of a hole": _ending(rules),
        "Scoring": _scoring(rules),
        "The name": filter(None, [_NOTES.get(preset)]),
    }
    return {title: text for title, sentences in sections.items() if (text := " ".join(sentences))}


def rules_summary(rules: Rules) -> str:
    """What a person needs in order to choose a move."""
    return " ".join([*_scoring(rules), *_powers(rules)])


def _goal(rules: Rules) -> Iterator[str]:
    yield "Score as few points as you can. Your cards are your points, so swap high cards for low"
    yield "ones, or match them so that they cancel." if rules.lines else "ones."
    yield "Each deal of the cards is called a hole, and each player's place is called a seat."


def _deal(rules: Rules) -> Iterator[str]:
    decks = count(rules.decks, "deck") if rules.decks else "one deck (two for 4 seats or more)"
    jokers = f" and {count(rules.jokers, 'joker')}" if rules.jokers else ""
    grid = f"{count(rules.rows, 'row')} of {rules.columns}"
    yield f"Each seat gets {count(rules.rows * rules.columns, 'card')} face down, in {grid},"
    yield f"from {decks}{jokers}. One card starts the discard pile, and the rest are the stock."
    if rules.opening == "peek":
        yield "Nothing is turned up: each seat privately sees its bottom row."
    elif rules.opening_cards:
        where = ", all in one column" if rules.opening == "column" else ""
        yield f"Each seat turns up {rules.opening_cards} of its cards{where}."
    else:
        yield "No card is turned up before play."


def _turn(rules: Rules) -> Iterator[str]:
    face = "face down, known to whoever saw it" if rules.swap_face_down else "face up"
    yield "Take the top discard and swap it for any of your cards, or draw from the stock and"
    yield f"either swap or discard. The new card lies {face}; the old one goes on the pile."
    if rules.flip_after_discard:
        may = "you may " if rules.skip_flip == "always" else ""
        yield f"After discarding a drawn card, {may}turn up one of your face-down cards."
    if rules.skip_flip == "last-card":
        yield "If just one is left, you may pass instead."
    if rules.flip_turn:
        yield "You may also spend your whole turn on turning up a face-down card."
    if rules.knock:
        yield "Or knock, as your whole turn, at any time until a seat has finished."
    yield "When the stock runs out, all discards but the top one are reshuffled."


def _powers(rules: Rules) -> Iterator[str]:
    named = defaultdict(list)
    for name, power in rules.powers.items():
        named[power].append(name)
    if not named.keys() - {"none"}:
        return
    yield "A power card that is drawn and discarded at once gives its power, which may be passed."
    for power in POWERS:
        if power in named:
            yield f"{listed(named[power], 'or')}: {_POWER_TEXTS[power]}."
    if exceptions := [name for name in named["none"] if name[:1] != name]:
        yield f"There is no power on {listed(exceptions, 'or')}."
    if named.keys() & {"trade", "peek-trade"}:
        yield "The finisher's cards cannot be traded."


def _ending(rules: Rules) -> Iterator[str]:
    knocks = "knocks or " if rules.knock else ""
    yield f"The first seat that {knocks}has all its cards face up is the finisher, and"
    yield "every other seat has one more turn." if rules.last_round else "play stops at once."
    yield "Then all cards are turned up and scored."
    if rules.last_round and not rules.final_turn_take:
        yield "In that last round the top discard cannot be taken."
    yield f"If nobody finishes in {count(rules.turn_limit, 'turn')} each, it is scored as it lies."
    yield from knock_stakes(rules)


def knock_stakes(rules: Rules) -> Iterator[str]:
    penalty = {
        "add": f"adds {count(rules.penalty_points, 'point')}",
        "double": "has its score doubled, if that is above 0",
        "highest": "takes the hole's highest score",
    }.get(rules.knock_penalty)
    subtracts = f"subtracts {count(rules.bonus_points, 'point')}"
    bonus = {
        "zero": "scores 0, if that is lower",
        "subtract": subtracts,
        "steal": f"{subtracts}, which go to the highest scorer",
    }.get(rules.knock_bonus)
    who = "finisher" if rules.finisher_knocks else "knocker"
    if penalty:
        yield f"If another seat scores lower than the {who}, the {who} {penalty}."
    if bonus:
        yield f"If the {who} alone is lowest, it {bonus}."


def _scoring(rules: Rules) -> Iterator[str]:
    values = USUAL_VALUES | dict(rules.values)
    joker = values.pop("X")
    own_number = [name for name, value in values.items() if name == str(value)]
    others = [f"{name} = {value}" for name, value in values.items() if name not in own_number]
    others += [f"joker = {joker}"] * bool(rules.jokers)
    yield ", ".join(others) + ("; other cards score their number." if own_number else ".")
    if rules.lines:
        lines = listed([line.removesuffix("s") for line in rules.lines], "or")
        yield f"A {lines} whose cards all have one rank scores 0."
        if rules.keep_negative:
            yield "But a negative card in it keeps its value."
        if rules.jokers and rules.joker_line:
            yield f"One made only of jokers scores {rules.joker_line}."
        if rules.wild_jacks:
            yield "JS and JH stand for any rank but a joker, in each line, where that helps."
        yield from _set_bonus(rules)
    else:
        yield "Matching cards do not cancel."
    holes = count(rules.holes, "hole")
    if rules.play_to is None:
        yield f"The lowest total after {holes} wins."
    else:
        yield f"The match ends when a hole leaves any total at {rules.play_to} or more,"
        yield f"or else after {holes}. The lowest total wins."


def _set_bonus(rules: Rules) -> Iterator[str]:
    if not rules.set_bonus:
        return
    bonuses = [f"{points} for {lines}" for lines, points in rules.set_bonus.items()]
    more = " or more" if max(rules.set_bonus) < len(rules.line_slots) else ""
    yield f"Matched {line_word(rules)}s of the same rank add points: {listed(bonuses)}{more}."
    if rules.wild_jacks:
        yield "One that needs a wild jack does not count for that."


def show_score(console: Console, names: list[str], rules: Rules) -> None:
    codes = rules._codes(names)
    cancelled = cancelled_slots(rules, codes)
    points = [str(rules.value(CARDS[card])) for card in codes]
    width = max(map(len, points))
    cells = [("-" if slot in cancelled else text).rjust(width) for slot, text in enumerate(points)]
    for row, cards in enumerate(revealed_rows(names, rules.columns, cancelled)):
        worth = " ".join(cells[row * rules.columns : (row + 1) * rules.columns])
        console.print(Padding(Text.assemble(cards, "     ", worth), (0, 0, 0, 2), expand=False))
    say(console)
    *about_lines, total = score_working(names, rules)
    for sentence in about_lines:
        say(console, sentence)
    say(console, total, "bold")


def score_working(names: Sequence[str], rules: Rules) -> Iterator[str]:
    """Which lines of a grid match, any bonuses, and then the sum."""
    scorer, codes = rules._scorer, rules._codes(names)
    lines, cancelled = scorer.cancelled(codes), cancelled_slots(rules, codes)
    terms = [str(scorer.values[card]) for slot, card in enumerate(codes) if slot not in cancelled]
    for line in lines:
        jokers = codes[line[0]] == JOKER and rules.joker_line
        terms += [str(rules.joker_line)] * bool(jokers)
        outcome = f"is all jokers, and scores {rules.joker_line}" if jokers else "cancels"
        if not cancelled.issuperset(line):
            outcome = "matches, but negative cards keep their value"
        cards_in_line = " ".join(names[slot] for slot in line)
        yield f"{_line_name(rules, line)} ({cards_in_line}) {outcome}."
    if not lines:
        yield "Nothing cancels."
    for words, points in set_bonuses_of(rules, codes):
        terms.append(str(points))
        yield f"{words} add {points}."
    working = " + ".join(terms).replace("+ -", "- ") + " = " if len(terms) > 1 else ""
    yield f"Score: {working}{scorer.score(codes)}"


def _line_name(rules: Rules, line: tuple[int, ...]) -> str:
    for kind in rules.lines:
        if line in (of_kind := find_lines(rules.rows, rules.columns, [kind])):
            return f"{kind.removesuffix('s').capitalize()} {of_kind.index(line) + 1}"
    raise ValueError(f"{line} is no line of these rules")

"""Moves as a person types them, and why one is refused."""

from ninehole import Action, Discard, Draw, Flip, Knock, Pass, Peek, Swap, Take, Trade, View

_KINDS = (Flip, Draw, Take, Swap, Discard, Knock, Peek, Trade, Pass)
_LETTERS = dict(zip((Flip, Draw, Take, Swap, Discard, Knock, Pass), "fdtsxkp", strict=True))
_WORDS: dict[str, type[Action]] = {kind.__name__.lower(): kind for kind in _KINDS}
_WORDS |= {letter: kind for kind, letter in _LETTERS.items()}
_FIELDS: dict[type[Action], str] = {
    Flip: "SLOT",
    Swap: "SLOT",
    Peek: "SEAT SLOT",
    Trade: "SLOT SEAT SLOT",
}
_TASKS = {
    "opening": "Turn up one of your cards",
    "flip": "Turn up one of your cards",
    "turn": "Your turn",
    "drawn": "You drew {drawn}",
    "taken": "You took {drawn}",
    "peek-own": "You may look at a face-down card of your own",
    "peek-other": "You may look at a rival's face-down card",
    "peek-trade": "You may look at a rival's face-down card, and then trade",
    "trade": "You may trade one of your cards for a rival's",
}


class Refused(ValueError):
    """The typed move cannot be played. The message says why."""


def task(view: View) -> str:
    if view.phase == "flip" and Pass() in view.legal_actions:
        return "You may turn up one of your cards"
    return _TASKS[view.phase].format(drawn=view.drawn)


def question_for(view: View, more: str = "") -> str:
    question = f"{task(view)}: {choices(view)}{more}"
    if view.phase != "turn":
        return question
    take = f", take is {view.top_discard} from the pile" * (Take() in view.legal_actions)
    return f"{question}\ndraw is a card from the stock{take}"


def choices(view: View) -> str:
    """Every legal move, in brief."""
    parts = []
    for kind in dict.fromkeys(map(type, view.legal_actions)):
        word = kind.__name__.lower()
        if kind in (Flip, Swap):
            slots = (str(move).split()[1] for move in view.legal_actions if type(move) is kind)
            parts.append(f"{word} {'/'.join(slots)}")
        else:
            parts.append(f"{word} {_FIELDS.get(kind) or f'({_LETTERS[kind]})'}")
    return ", ".join(parts)


def read_move(text: str, view: View) -> Action:
    """The verb may be a letter, or be left out before numbers."""
    words = text.lower().replace(",", " ").split()
    if not words:
        raise Refused("Type a move first.")
    numbered = [type(action) for action in view.legal_actions if type(action) in _FIELDS]
    if words[0].isdecimal() and (view.phase == "turn" or not numbered):
        # Someone who forgot to draw must not lose their turn to a flip.
        flip = ", or write: flip SLOT" if numbered else "."
        raise Refused(f"First choose where your card comes from{flip}")
    kind = numbered[0] if words[0].isdecimal() else _WORDS.get(words.pop(0))
    if kind is None:
        raise Refused(f'"{text.strip()}" is no move.')
    fields = _FIELDS.get(kind, "").split()
    if len(words) != len(fields) or not all(word.isdecimal() and len(word) < 4 for word in words):
        raise Refused(f"Write it as: {' '.join([kind.__name__.lower(), *fields])}")
    action = kind(*map(int, words))
    if action not in view.legal_actions:
        raise Refused(_why_not(action, view))
    return action


def _why_not(action: Action, view: View) -> str:
    size, offered = len(view.grid), type(action) in map(type, view.legal_actions)
    if max(getattr(action, "slot", 0), getattr(action, "their_slot", 0)) >= size:
        return f"The slots are 0 to {size - 1}."
    if getattr(action, "seat", 0) >= view.seats:
        return f"The seats are 0 to {view.seats - 1}."
    match action:
        case Flip(slot) if offered and view.face_up[view.seat][slot]:
            return "That card is already face up."
        case Flip() if offered:
            return "Your opening cards must share a column."
        case Peek(seat, slot) if offered and view.face_up[seat][slot]:
            return "That card is already face up."
        case Peek() if offered:
            return f"{task(view)}, and no other."
        case Trade(_, view.seat) if view.phase == "trade":
            return "Name a rival's seat."
        case Trade() if view.phase == "trade":
            return "The finisher's cards cannot be traded."
        case Discard() if view.phase == "taken":
            return "A card that was taken cannot be thrown back."
        case Take() if view.phase == "turn":
            return "These rules allow no take in the last round."
        case Knock() if view.phase == "turn":
            return "The last round has begun." if view.rules.knock else "These rules have no knock."
        case Swap() | Discard() if view.phase == "turn":
            return "You have no card in hand yet: draw or take one."
        case Pass() if view.phase == "flip" and view.rules.skip_flip == "last-card":
            return "You may pass only when just one of your cards is face down."
        case Pass() if view.phase == "flip":
            return "After a discard, you must turn up a card."
        case Pass() if view.rules.skip_flip != "never":
            return f"There is nothing to pass now. {task(view)}."
        case Peek() | Trade() | Pass() if Pass() not in view.legal_actions:
            return "That needs a power card, drawn and then discarded."
        case _:
            return f"That is not possible now. {task(view)}."

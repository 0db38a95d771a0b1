"""A match as plain text, for `render`."""

from ninehole.rules.match import Match


def draw(match: Match, viewer: int) -> str:
    """What a seat knows. An unknown card is `?`, and a known face-down card is in brackets."""
    rules, view = match.rules, match.hole.view_of(viewer)
    state = "the match is over" if match.over else f"seat {match.hole.seat} to move ({view.phase})"
    if view.last_round and not match.over:
        state += ", last round"
    piles = f"stock {view.stock_size}, discard {view.top_discard or 'none'}"
    if view.drawn:
        piles += f", in hand {view.drawn}"
    most = "" if rules.play_to is None else "at most "
    lines = [f"hole {view.hole + 1} of {most}{rules.holes}: {state}", piles]
    for seat, (grid, face_up) in enumerate(zip(view.grids, view.face_up, strict=True)):
        lines.append(f"seat {seat}, total {match.totals[seat]}")
        names = [
            f"[{card}]" if card and not up else f" {card or '?'}"
            for card, up in zip(grid, face_up, strict=True)
        ]
        for start in range(0, len(names), rules.columns):
            row = "".join(name.ljust(5) for name in names[start : start + rules.columns])
            lines.append(f"  {row}".rstrip())
    return "\n".join(lines) + "\n"

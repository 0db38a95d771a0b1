"""What `verify` prints about an export that has passed."""

from rich.console import Console

from ninehole_server.terminal.console import say
from ninehole_server.util.text import count, listed, one_line
from ninehole_server.verify.verifier import Verifier


def show_verified(console: Console, verifier: Verifier) -> None:
    def show(line: str, style: str = "") -> None:
        say(console, one_line(line), style)

    matches, moves = count(verifier.matches, "match"), count(verifier.moves, "move")
    what = "round of an arena" if verifier.schedule == "arena" else verifier.schedule
    show(f"Verified {matches} of a {what}, {moves}.", "bold")
    show("Every seating, deal and draw follows from the secret, and every score from the rules.")
    for commitment in verifier.commitments:
        show(f"Commitment {commitment}")
    if len(verifier.commitments) > 1:
        show("Matches were added after it was over, and each addition has its own commitment.")
    show("Compare with what the host announced before play.")
    if verifier.withdrawn:
        show(f"Withdrawn, and so excused from later matches: {listed(verifier.withdrawn)}.")
    if verifier.deleted:
        show(f"Deleted, and so excused from later matches: {listed(verifier.deleted)}.")
    if verifier.remote:
        who, sessions = listed(sorted(verifier.remote)), count(verifier.sessions, "session")
        show(f"Remote, and so dealt afresh in each of the host's {sessions}: {who}.")
    if verifier.seeded:
        show("The deals came from a seed, so anyone who guessed it could have known the cards.")

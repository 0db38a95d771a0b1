"""What `verify` found in an export that is sound."""

from rich.console import Console

from ninehole_server.export.verifying import Audit
from ninehole_server.terminal.screen import say
from ninehole_server.text import count, listed, one_line


def show_audit(console: Console, audit: Audit) -> None:
    def tell(line: str, style: str = "") -> None:
        say(console, one_line(line), style)

    played = f"{count(audit.matches, 'match')} of a {audit.schedule}, {count(audit.moves, 'move')}"
    tell(f"Verified {played}.", "bold")
    tell("Every seating, deal and draw follows from the secret, and every score from the rules.")
    for commitment in audit.commitments:
        tell(f"Commitment {commitment}")
    if len(audit.commitments) > 1:
        tell("Matches were added after it was over, and each addition has its own commitment.")
    tell("Compare with what the host announced before play.")
    if audit.withdrawn:
        tell(f"Withdrawn, and so excused from later matches: {listed(audit.withdrawn)}.")
    if audit.remote:
        who, sessions = listed(sorted(audit.remote)), count(audit.sessions, "session")
        tell(f"Remote, and so dealt afresh in each of the host's {sessions}: {who}.")
    if audit.seeded:
        tell("The deals came from a seed, so anyone who guessed it could have known the cards.")

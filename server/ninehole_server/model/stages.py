"""Who met whom in each stage of a knockout or a swiss, and how it went."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Tie:
    """The meeting of two bots. A place is "" if it is empty, or if it is not yet known."""

    bots: tuple[str, str]
    wins: tuple[int, int] = (0, 0)
    points: tuple[int, int] = (0, 0)
    winner: str = ""
    decided_by: str = ""
    """`matches`, `tie-break`, `points`, `seed`, `withdrawal`, `void`, `bye` or `level`.
    It is "" until the tie is over."""
    tiebreak_rounds: int = 0

    @property
    def score(self) -> str:
        return "{}-{}".format(*self.wins)

    @property
    def explanation(self) -> str:
        """Why it went as it did, if the score does not show that."""
        winner, loser = self.winner, self.bots[self.bots[0] == self.winner]
        rounds = f"{self.tiebreak_rounds} tie-break round{'s' * (self.tiebreak_rounds > 1)}"
        level = f"{winner} and {loser} were level"
        after = f" after {rounds}" if self.tiebreak_rounds else ""
        low, high = sorted(self.points)
        if self.decided_by == "withdrawal" and not winner:
            return "{} and {} were both withdrawn.".format(*self.bots)
        return {
            "tie-break": f"{level}, and {winner} won{after}.",
            "points": f"{level}{after}. {winner} won with fewer points: {low} to {high}.",
            "seed": f"{level}{after}, and on points too. {winner} won as the higher seed.",
            "withdrawal": f"{winner} won, as {loser} was withdrawn.",
            "void": f"{winner} won, as {loser} was voided.",
        }.get(self.decided_by, "")

    def seen_by(self, bot: str) -> "Tie":
        """With that bot first."""
        if self.bots[0] == bot:
            return self
        sides = self.bots[::-1], self.wins[::-1], self.points[::-1]
        return Tie(*sides, self.winner, self.decided_by, self.tiebreak_rounds)


class Stage(NamedTuple):
    title: str
    ties: tuple[Tie, ...]

    def tie_of(self, bot: str) -> Tie | None:
        return next((tie.seen_by(bot) for tie in self.ties if bot in tie.bots), None)


def explanations(stages: list[Stage]) -> list[str]:
    return [f"{s.title}: {tie.explanation}" for s in stages for tie in s.ties if tie.explanation]


def result_word(tie: Tie) -> str:
    """For its first bot: `won`, `lost`, `level` or `bye`, or "" until it is over."""
    if tie.decided_by in ("", "bye", "level"):
        return tie.decided_by
    return "won" if tie.winner == tie.bots[0] else "lost"


def tie_line(tie: Tie) -> str:
    if not all(tie.bots):
        return f"{max(tie.bots)} has a bye"
    return f"{tie.bots[0]} {tie.score} {tie.bots[1]}"

"""What a bot earns by beating each sample."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Marks:
    by_sample: dict[str, float]
    """A bot's mark is the highest of those of the samples that it beats."""
    file: str
    """The name of the file that has this `[marks]` table, without its folder."""

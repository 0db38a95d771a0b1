"""What a Python bot's process tells the host as it joins. It travels as gRPC metadata."""

from collections.abc import Iterable
from dataclasses import dataclass

_KEYS = "ninehole-class-bin", "ninehole-refusal-bin", "ninehole-warning-bin"
_FLOATS_KEY, _LONGEST_FLOATS = "ninehole-floats-bin", 600
_MOST_TEXTS, _LONGEST_TEXT = 8, 300  # gRPC limits metadata to 8 KiB.


@dataclass(frozen=True)
class Greeting:
    class_name: str = ""
    refusals: tuple[str, ...] = ()
    """Reasons not to begin a run with this bot. A run that has already begun goes on."""
    warnings: tuple[str, ...] = ()
    float_params: tuple[str, ...] = ()
    """The params that are annotated as floats, or else have a float as their default."""

    def to_metadata(self) -> tuple[tuple[str, bytes], ...]:
        groups = zip(_KEYS, ([self.class_name], self.refusals, self.warnings), strict=True)
        floats = _FLOATS_KEY, " ".join(self.float_params).encode()[:_LONGEST_FLOATS]
        return floats, *(
            (key, text.encode(errors="replace")[:_LONGEST_TEXT])
            for key, texts in groups
            for text in texts[:_MOST_TEXTS]
        )

    @classmethod
    def from_metadata(cls, metadata: Iterable[tuple[str, str | bytes]]) -> "Greeting":
        texts = [(k, v.decode(errors="replace")) for k, v in metadata if isinstance(v, bytes)]
        names, refusals, warnings = (tuple(v for k, v in texts if k == key) for key in _KEYS)
        floats = tuple(dict(texts).get(_FLOATS_KEY, "").split())
        return cls("".join(names[:1]), refusals[:_MOST_TEXTS], warnings[:_MOST_TEXTS], floats)


NO_GREETING = Greeting()

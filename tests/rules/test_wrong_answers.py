"""Whatever a bot returns, it is legal or it raises IllegalMove."""

import pytest

from ninehole import IllegalMove, Swap
from ninehole.rules import menus

DRAWN = menus.swaps(2, True)


def raising(method):
    return type("Odd", (), {method: lambda *_: 1 / 0})()


@pytest.mark.parametrize(
    "answer",
    [raising("__hash__"), raising("__repr__"), Swap(raising("__repr__")), Swap(10**5000), 10**5000],
    ids=["hash", "repr", "repr of a slot", "huge slot", "huge number"],
)
def test_an_answer_that_cannot_be_hashed_or_shown_is_illegal(answer):
    with pytest.raises(IllegalMove, match="act returned a"):
        DRAWN.find(answer)


def test_text_is_answered_with_the_actions_as_they_are_written():
    with pytest.raises(IllegalMove) as raised:
        DRAWN.find("discard")
    assert str(raised.value).endswith("the legal actions are Swap(0), Swap(1), Discard()")

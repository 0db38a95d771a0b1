"""Check the deals of an export by the method in docs/methods.md, without using Ninehole.

python scripts/check_deals.py matches.jsonl

It checks the seating, the grids and the first draw of each hole, in a finished tournament with no
remote bots. It is an example to read and to adapt: `ninehole verify` checks much more.
"""

import hashlib
import hmac
import json
import sys
from pathlib import Path
from typing import Any

DECK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]


def lines(*parts: object) -> bytes:
    return "\n".join(map(str, parts)).encode()


def shuffle(items: list[str], key: bytes, label: bytes) -> list[str]:
    stream = hashlib.shake_256(key + label).digest(8 * len(items))
    return [items[i] for i in sorted(range(len(items)), key=lambda i: stream[8 * i : 8 * i + 8])]


def require(is_right: bool, match: dict[str, Any], what: str) -> None:
    if not is_right:
        sys.exit(f"Match {match['id']} has the wrong {what}.")


def check(match: dict[str, Any]) -> None:
    names = [match.get("seat_names", {}).get(name, name) for name in match["seats"]]
    secret, bots, rules = bytes.fromhex(match["secret"]), sorted(names), match["rules"]
    require(hashlib.sha256(secret).hexdigest() == match["commitment"], match, "secret")
    key = hmac.digest(secret, lines("deal", match["stage"], match["round"], *bots), "sha256")
    order, rotation = shuffle(bots, key, b"seating"), match["rotation"]
    require(order[rotation:] + order[:rotation] == names, match, "seating")

    pack = DECK * rules["decks"] + ["X"] * rules["jokers"]
    for number, hole in enumerate(match["holes"]):
        cards = shuffle(pack, key, lines("hole", number, 0))
        dealt = [card for grid in hole["grids"] for card in grid] + [hole["upcard"]]
        require(cards[: len(dealt)] == dealt, match, "cards")
        first = next(move for move in hole["moves"] if not move["action"].startswith("flip"))
        if first["action"] == "draw":
            require(first["card"] == cards[len(dealt) + first["seat"]], match, "first draw")


if __name__ == "__main__":
    export = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    for line in export:
        check(json.loads(line))
    print(f"Checked {len(export)} matches.")

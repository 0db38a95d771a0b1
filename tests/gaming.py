"""Play a game on the site, through its JSON."""

from ninehole_server.plans.practice import plan_play
from ninehole_server.web import games


def seed_games(monkeypatch, seed):
    """For a site in this process: every new game has the cards of this seed."""
    monkeypatch.setattr(games, "plan_play", lambda b, flags: plan_play(b, flags.setting(seed=seed)))


class Game:
    def __init__(self, site, bot1="greedy", **fields):
        answer = site.http.post("/api/games", data={"bot1": bot1, "holes": 1} | fields)
        assert answer.is_success, answer.text
        self.site, self.path = site, f"games/{answer.json()['id']}"

    def table(self):
        return self.site.get(self.path)

    def page(self, query=""):
        return self.site.http.get(f"/{self.path}{query}").raise_for_status().text

    def send(self, move, **fields):
        return self.site.http.post(f"/api/{self.path}", data={"move": move} | fields)

    def play(self, *moves):
        for move in moves:
            assert (answer := self.send(move)).is_success, answer.text
        return self.table()

    def play_out(self):
        table = self.table()
        while not table["match"]:
            table = self.play(quickest_move(table))
        return table


def quickest_move(table):
    """It brings the end of the game nearer."""
    swaps = [f"swap {slot}" for slot, up in enumerate(table["face_up"][0]) if not up]
    wanted = [move for move in ("knock", *swaps) if move in table["moves"]]
    return next(iter(wanted or table["moves"]), "")

"""Which player the referee asks next, and what a request holds."""

import pytest

from ninehole import Rules
from ninehole._greeting import NO_GREETING
from ninehole.rules import events
from ninehole.rules.dealing import Deal
from ninehole.rules.options import for_seats
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause, Limits, MatchSpec
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee


class Link:
    greeting, answers_together, max_tables = NO_GREETING, False, 8

    def __init__(self):
        self.requests = []

    def send(self, message):
        self.requests.append(message.requests)

    def close(self, why):
        pass


class Club:
    """Two players on one core, whose clock stands still."""

    def __init__(self, listens=(True, True), external=False):
        self.referee = Referee(for_seats(Rules(holes=1), 2), Limits(), cores=1)
        self.referee.clock.now = lambda: self.now
        self.now = 0.0
        self.a, self.b = (Player(1.0, lambda: 0, lambda _: 0, external=external) for _ in "ab")
        for player, its_own in zip((self.a, self.b), listens, strict=True):
            self.referee.register(player)
            player.attach(Link(), its_own)

    def open_tables(self, *first_movers):
        for round, first in enumerate(first_movers):
            players = [first, self.b if first is self.a else self.a]
            self.referee.open_table(MatchSpec.of(Deal.of(b"", 0, round, "ab"), 0), players)
        self.referee.dispatch()

    def answer(self, player):
        requests = player.link.requests[-1]
        actions = [legal[:4] for legal in requests.legal_actions]
        self.referee.receive(player, pb.Answers(ids=requests.ids, actions=actions))


def test_the_player_that_most_tables_wait_for_is_asked_first():
    club = Club()
    club.open_tables(club.a, club.b, club.b, club.b)
    club.answer(club.b)
    assert [len(requests.ids) for requests in club.b.link.requests] == [3, 3]
    assert not club.a.link.requests
    club.answer(club.b)
    assert [len(requests.ids) for requests in club.a.link.requests] == [4]


def test_a_player_that_few_tables_wait_for_is_not_passed_over_for_long():
    club = Club()
    club.open_tables(club.a, club.b, club.b, club.b)
    club.now = 0.2
    club.answer(club.b)
    assert club.a.awaiting_answer
    assert not club.b.awaiting_answer


@pytest.mark.parametrize(
    "listens, external, told",
    [((True, False), False, True), ((False, False), True, True), ((False, False), False, False)],
)
def test_events_are_sent_unless_every_seat_is_local_and_ignores_them(listens, external, told):
    club = Club(listens, external)
    club.open_tables(club.a)
    kinds = [type(event) for event in events.decode(club.a.link.requests[0].events[0])]
    assert kinds == ([events.HoleStarted] if told else [])


def test_a_request_that_is_sent_again_has_the_same_view():
    club = Club()
    club.open_tables(club.a, club.a)
    club.answer(club.a)
    first = club.a.link.requests[-1]
    club.a.drop(None)
    club.a.charge(FaultCause("crash", "gone"))
    club.a.attach(Link())
    club.referee.dispatch()
    club.answer(club.a)
    assert [requests.views[0] for requests in club.a.link.requests] == first.views

"""A bot that answers many tables at once. The referee's tests cover its clock."""

import pytest

from ninehole import Bot, Knock, Rules, play_match
from ninehole._bot import answers_together
from ninehole._tables import Progress, Tables
from ninehole.rules.dealing import Deal
from ninehole.rules.options import for_seats
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import Limits, MatchSpec
from ninehole_server.referee.messages import match_start
from ninehole_server.referee.table import Table, requests_for
from support import FIRST_TO, bot_source, faults_in


class Batched(Bot):
    def act(self, view):
        return view.legal_actions[0]

    @classmethod
    def act_many(cls, bots, views):
        return [view.legal_actions[0] for view in views]


def faults_of(kind, count=3):
    """What fails in one list of first moves, by the number of its table. Those count from 1."""
    tables, seats = Tables(kind, {}), []
    for number in range(1, count + 1):
        spec = MatchSpec.of(Deal.of(b"", 0, number, "ab"), 0)
        table = Table(spec, for_seats(Rules(holes=number), 2), Limits())
        table.prompt()
        seats.append(seat := table.seats[0])
        seat.number = number
        tables.start(match_start(seat, 1.0))
    requests = requests_for(seats, first_id=1).requests
    tables.answer_together(requests, progress := Progress(requests.ids[:]), lambda: None)
    answers = progress.take_unsent(count)
    faults = {failure.id: (failure.kind, failure.detail) for failure in answers.failures}
    assert [not code for code in answers.actions] == [id in faults for id in requests.ids]
    return faults


def test_a_subclass_with_its_own_act_is_asked_by_that():
    class Tuned(Batched):
        pass

    class Changed(Batched):
        def act(self, view):
            return view.legal_actions[-1]

    kinds = [Bot, Batched, Tuned, Changed]
    assert list(filter(answers_together, kinds)) == [Batched, Tuned]


def test_a_static_method_is_called():
    class Static(Batched):
        @staticmethod
        def act_many(bots, views):
            return [Knock()] * len(views)

    assert answers_together(Static)
    assert {kind for kind, _ in faults_of(Static).values()} == {pb.FAILURE_KIND_ILLEGAL}


@pytest.mark.parametrize("name", ["act_many", "action_values_many"])
def test_a_plain_method_is_refused_before_play(name):
    methods = {name: lambda self, bots, views: []}
    for bases, own in ((Bot,), methods), ((type("Mixin", (), methods), Bot), {}):
        with pytest.raises(TypeError, match=f"Mine.{name} .*@classmethod"):
            play_match([type("Mine", bases, own)] * 2)


def test_a_command_names_the_missing_decorator_with_no_traceback(here):
    here.write("bot.py", bot_source(methods="def act_many(self, bots, views): pass"))
    errors = here.run("match", "bot.py", code=2).stderr
    assert "@classmethod" in errors and "Traceback" not in errors


def test_an_exception_is_charged_only_to_the_table_that_causes_it():
    class Fussy(Batched):
        @classmethod
        def act_many(cls, bots, views):
            if any(view.rules.holes == 2 for view in views):
                raise KeyError("two holes")
            return super().act_many(bots, views)

    ((table, (kind, detail)),) = faults_of(Fussy).items()
    assert (table, kind) == (2, pb.FAILURE_KIND_ERROR) and "two holes" in detail


def test_an_illegal_action_or_a_failed_hook_costs_its_own_table_alone():
    class Careless(Batched):
        def on_match_start(self, info):
            assert info.rules.holes != 1

        @classmethod
        def act_many(cls, bots, views):
            return [Knock() if v.rules.holes == 3 else v.legal_actions[0] for v in views]

    kinds = {table: kind for table, (kind, _) in faults_of(Careless).items()}
    assert kinds == {1: pb.FAILURE_KIND_ERROR, 3: pb.FAILURE_KIND_ILLEGAL}


def test_too_few_actions_are_named():
    class Silent(Batched):
        @classmethod
        def act_many(cls, bots, views):
            return []

    details = {detail for _, detail in faults_of(Silent).values()}
    assert details == {"ValueError: act_many must return an action for each view: 0 for 1"}


def test_a_forgotten_return_is_named():
    class Forgetful(Batched):
        @classmethod
        def act_many(cls, bots, views):
            pass

    details = {detail for _, detail in faults_of(Forgetful).values()}
    assert details == {"TypeError: act_many must return a list of actions, not None"}


def test_a_bot_that_fails_only_on_lists_plays_on_and_is_told(capsys):
    class OneOnly(Batched):
        @classmethod
        def act_many(cls, bots, views):
            return [views[0].legal_actions[0]]

    assert faults_of(OneOnly) == {}
    assert "act_many failed on a list" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.main_path
def test_a_run_gives_it_lists_and_the_same_matches_as_act(here):
    hook = """
    def on_match_start(self, info):
        self.seat = info.seat
    """
    many = """
    @classmethod
    def act_many(cls, bots, views):
        assert len(set(map(id, bots))) == len(views)
        print(len(views))
        return super().act_many(bots, views)
    """
    played = []
    for methods in "", many:
        here.write("mine.py", bot_source("assert view.seat == self.seat", methods=hook + methods))
        here.run("run", "mine.py", "random", "--rounds", 40, "--holes", 2, "--seed", 1)
        played.append([match["holes"] for match in here.export()])
        assert faults_in(here.export()) == []
    assert played[0] == played[1]
    (log,) = here.json("logs", "mine")["bots"]
    assert max(int(line) for line in log["output"].split() if line.isdigit()) > 1


@pytest.mark.slow
def test_after_an_exception_each_view_has_its_own_clock_however_long_the_list(here):
    """The views alone take longer, in all, than a list may before its process counts as hung."""
    many = f"""
    @classmethod
    def act_many(cls, bots, views):
        if len(views) >= 40 and first_to({str(here.path / "failed")!r}):
            LEFT.extend(views)
            raise MemoryError
        if LEFT and LEFT.pop():
            assert views[0].time_left > 0
            time.sleep(0.08 if len(LEFT) < 40 else 0)
        return super().act_many(bots, views)
    """
    here.write("mine.py", bot_source(top=f"LEFT = []{FIRST_TO}", methods=many))
    clock = "--move-time", 0.15, "--time-bank", 0.3
    here.run("run", "mine.py", "random", "--rounds", 200, "--holes", 2, "--jobs", 1, *clock)
    assert (here.path / "failed").exists() and faults_in(here.export()) == []

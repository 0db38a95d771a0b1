import re
from dataclasses import replace

import pytest

import ninehole_server as nh
from ninehole import Rules
from ninehole_server.store.database import reading
from ninehole_server.store.match_ids import find_match
from ninehole_server.util.errors import InputError
from stocking import plan_for, played, scored, stock

PLAN = plan_for("ab", rules=Rules(holes=1))
# With this plan's secret, the ids of these two rounds' first matches really are the same.
COLLIDING_ROUNDS = 1_007_948, 2_231_153


def find(path, typed, tournament=None):
    with reading(path) as session:
        stored, record = find_match(session, typed, tournament)
    return stored.id, record


def choices_for(path, typed):
    with pytest.raises(InputError, match="more than one match") as refusal:
        find(path, typed)
    return re.findall(r"^  (\w+) --tournament (\d+) ", str(refusal.value), re.MULTILINE)


def test_matches_that_share_an_id_are_listed_and_each_can_be_chosen(tmp_path):
    path, records = tmp_path / "x.db", [played(PLAN, "ab", round) for round in COLLIDING_ROUNDS]
    stock(path, PLAN, records)
    (shared,) = {record.key.match_id for record in records}
    assert [find(path, *choice)[1] for choice in choices_for(path, shared)] == records[::-1]

    result = nh.load(path)
    with pytest.raises(InputError, match=records[0].key.long_id):
        result.match(shared)
    assert result.match(records[0].key.long_id).round == COLLIDING_ROUNDS[0]


def test_a_match_that_was_played_again_is_no_collision_unless_it_went_otherwise(tmp_path):
    path, record = tmp_path / "x.db", played(PLAN, "ab")
    for _ in range(2):
        stock(path, PLAN, [record])
    assert find(path, record.key.match_id) == (2, record)

    other = replace(record, moves=played(PLAN, "ab", round=1).moves)
    stock(path, PLAN, [other])
    choices = choices_for(path, record.key.match_id)
    assert [find(path, *choice) for choice in choices] == [(3, other), (2, record)]


def test_a_short_prefix_lists_only_the_first_few(tmp_path):
    path, like = tmp_path / "x.db", played(PLAN, "ab")
    stock(path, PLAN, [scored(PLAN, {"a": 1, "b": 2}, round, like=like) for round in range(300)])
    assert len(choices_for(path, "a")) == 10

"""Random histories, after each step of which every report must say the same."""

import csv
import html
import io
import json
import random
import re
from urllib.parse import quote

import pytest
from typer.testing import CliRunner

import ninehole_server as nh
from ninehole_server.cli import app
from serving import serving
from support import zipped

pytestmark = pytest.mark.forked_bots
STEPS = "run", "update", "void", "rename", "merge", "delete", "unvoid", "unmerge"
FIGURES = "elo", "elo_low", "elo_high", "matches"
BOT = """from sample_bots.greedy import Greedy
class Mine(Greedy):  # Number {}
    def __init__(self):
        super().__init__(threshold={})
"""


def command(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def as_json(*words):
    return json.loads(command(*words, "--json"))


def rating_text(row):
    if row["elo"] is None:
        return "-"
    return "{elo:.0f} {elo_low:.0f} to {elo_high:.0f}".format(**row)


def figures(row, keys=FIGURES):
    return [None if row[key] in (None, "") else float(row[key]) for key in keys]


def text_of(markup):
    """A line for each row of a table."""
    markup = re.sub(r"<wbr>|<small>.*?</small>|\n", "", markup).replace("<tr", "\n<tr")
    lines = html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("–", "-").split("\n")  # noqa: RUF001
    return "\n".join(" ".join(line.split()) for line in lines)


def squeezed(table):
    return "\n".join(" ".join(line.split()) for line in table.splitlines())


class History:
    """It keeps its own account of each person's names, to hold the reports to."""

    def __init__(self, here, seed):
        self.here, self.rng, self.sent, self.tournaments = here, random.Random(seed), 0, 0
        self.on_roster = {f"10{n}": f"Person {letter}" for n, letter in enumerate("ABCDE")}
        self.names = dict(self.on_roster)
        self.display_names = {id: f"Team {id[-1]}" for id in self.names}
        self.merged, self.voided = {}, set()

    def people(self):
        return sorted(self.names.keys() - self.merged.keys())

    def anyhow(self, id):
        return self.rng.choice([id, self.names[id], self.display_names[id]])

    def download(self, ids):
        rows = (f"{id},{name},{self.display_names[id]}\n" for id, name in self.on_roster.items())
        self.here.write("class.csv", "id,name,display name\n" + "".join(rows))
        self.sent += 1
        files = {
            f"x{id}_{id}_900_bot.py": BOT.format(f"{id} {self.sent}", self.rng.randrange(10))
            for id in ids
        }
        return self.here.write(f"sent{self.sent}.zip", zipped(files))

    def run(self):
        bots = [self.download(self.rng.sample(self.people(), min(3, len(self.people())))), "greedy"]
        terms = {"roster": "class.csv", "rounds": 2, "holes": 1, "move_time": 60}
        nh.run(bots, **terms, seed=self.sent, trust=True, progress=False)
        self.tournaments += 1

    def update(self):
        late, keep_both = self.download([self.rng.choice(self.people())]), self.rng.random() < 0.3
        nh.resume(late, update=True, keep_both=keep_both, progress=False)

    def void(self):
        played = [id for id in self.people() if self.names[id] in self.bots_in(self.tournaments)]
        words = [self.rng.choice(played)] if played and self.rng.random() < 0.7 else []
        command("void", *map(self.anyhow, words), "--tournament", self.tournaments)
        self.voided.add((*words, self.tournaments))

    def unvoid(self):
        for *who, tournament in sorted(self.voided, key=str):
            if all(
                id in self.people() and self.names[id] in self.bots_in(tournament) for id in who
            ):
                command("void", *who, "--tournament", tournament, "--undo")
        self.voided.clear()

    def rename(self):
        id = self.rng.choice(self.people())
        command("rename", self.anyhow(id), new := f"Renamed {self.rng.randrange(10**6)}")
        self.names[id] = new

    def merge(self):
        free = [id for id in self.people() if id not in self.merged.values()]
        if len(self.people()) > 3:
            id = self.rng.choice(free)
            self.merged[id] = self.rng.choice([other for other in self.people() if other != id])
            command("merge", self.anyhow(id), self.merged[id])

    def unmerge(self):
        for id in list(self.merged)[-1:]:
            command("merge", id, self.merged.pop(id), "--undo")

    def delete(self):
        if len(self.people()) > 2:
            id = self.rng.choice([id for id in self.people() if id not in self.merged.values()])
            command("delete", self.anyhow(id), "--yes")
            del self.names[id], self.on_roster[id]

    def bots_in(self, tournament):
        return {
            name.partition("@")[0]
            for name in as_json("standings", "--tournament", tournament)["bots"]
        }

    def in_public(self, name):
        """Fails for a name that is nobody's now."""
        bot, at, version = name.partition("@")
        if bot != "greedy" and not bot.startswith("Deleted "):
            (bot,) = (self.display_names[id] for id in self.people() if self.names[id] == bot)
        return bot + at + version


def check_tournament(history, site, id):
    rows = as_json("standings", "--tournament", id)["standings"]
    table = squeezed(command("standings", "--tournament", id))
    public = {row["name"]: row for row in site.get(f"tournaments/{id}")["standings"]}
    pages = [site.http.get(f"/tournaments/{id}").text]
    if id == history.tournaments:
        pages.append(command("export", "--format", "html"))
    grades = csv.DictReader(
        io.StringIO(command("standings", "--tournament", id, "--format", "csv"))
    )
    assert len(public) == len(rows)
    for row in rows:
        name, rank = history.in_public(row["name"]), "out" if row["withdrawn"] else row["rank"]
        keys = *FIGURES, "rank", "wins", "ties", "losses"
        assert figures(public[name], keys) == figures(row, keys)
        for text, shown in ((table, row["name"]), *((text_of(page), name) for page in pages)):
            assert re.search(rf"(?m)^{rank}~? {re.escape(shown)} {rating_text(row)} ", text), text
    for grade in (grade for grade in grades if grade["version"]):
        owner = grade["id"]
        while owner in history.merged:
            owner = history.merged[owner]
        bot = history.names[owner] if owner else grade["name"]
        own = [row for row in rows if row["name"].partition("@")[0] == bot]
        assert [*figures(grade), grade["rank"]] in [
            [*figures(row), "" if row["withdrawn"] else str(row["rank"])] for row in own
        ]
    return sorted([row["matches"], row["wins"], row["losses"], row["elo"] or 0] for row in rows)


def check_ladder(history, site):
    ladders = as_json("ratings", "--all-versions")["ladders"]
    rows = ladders[0]["ratings"] if ladders else []
    table, page = squeezed(command("ratings")), text_of(site.http.get("/ladder").text)
    public = {row["name"]: row for row in site.get("ladder")["ladder"]}
    assert len(public) == sum(row["current"] for row in rows)
    for row in rows:
        name = history.in_public(row["name"])
        bot = site.get(f"bots/{quote(name)}")
        (version,) = (each for each in bot["versions"] if each["version"] == row["version"])
        assert figures(version) == figures(row) and version["plays"] == row["current"]
        if row["current"]:
            assert figures(public[name]) == figures(row) and bot["version"] == row["version"]
            assert f"{row['name']} @{row['version']} {rating_text(row)}" in table
            assert re.search(rf"{name} @{row['version']} (provisional )?{rating_text(row)}", page)
            assert (
                0
                < sum(met["wins"] + met["ties"] + met["losses"] for met in bot["head_to_head"])
                <= row["matches"]
            )


@pytest.mark.timeout(300)
@pytest.mark.parametrize("seed", range(2))
def test_every_report_agrees_after_each_step_of_a_random_history(here, monkeypatch, seed):
    monkeypatch.setenv("COLUMNS", "200")
    history, before = History(here, seed), {}
    steps = [*STEPS, *history.rng.choices(STEPS[1:], k=4)]
    history.rng.shuffle(steps)
    history.run()
    with serving(here) as site:
        for step in ("nothing", *steps):
            getattr(history, step, lambda: None)()
            ids = range(1, history.tournaments + 1)
            now = {id: check_tournament(history, site, id) for id in ids}
            check_ladder(history, site)
            if step in ("rename", "merge", "unmerge", "delete"):
                assert now == before, step
            before = now

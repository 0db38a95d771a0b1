"""An arena that is played in this process, one step at a time, with no server."""

import threading
from contextlib import contextmanager
from dataclasses import replace

from ninehole_server.arena import accounts, loop, submissions
from ninehole_server.arena.checking import Checked
from ninehole_server.arena.setting_up import set_up
from ninehole_server.plans.arenas import read_arena, read_upload
from ninehole_server.store.arena_tables import Rating
from ninehole_server.store.arenas import submissions_of
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import open_database
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.views.bots import submission_document
from ninehole_server.views.ladders import arena_ladder
from ninehole_server.workers.jobs import ONE_JOB

KEY = 'join_key = "acorn"\n'


def spec_of(here, text):
    return read_arena(here.write("arena.toml", text), here.path / "ninehole.db")


class Host:
    """Takes the place of the server."""

    def __init__(self):
        self.gone, self.news = threading.Event(), []
        self.send = self.news.append


class Stepped:
    def __init__(self, here, spec, store, notes=()):
        self._here, self.spec, self.store, self.notes = here, spec, store, notes
        self.tokens = {}
        self.restart()

    def restart(self):
        self.host = Host()
        self.loop = loop._Loop(self.host, self.spec, self.store, ONE_JOB)

    def serve_again(self, reopen=False, **changes):
        """As after an edit to the keys of its file. Returns the notes for the host."""
        self.spec = replace(self.spec, settings=self.spec.settings.model_copy(update=changes))
        self.restart()
        with self.store.writing() as session:
            return set_up(session, self.spec, reopen=reopen)

    def play_on(self):
        """Until there is nothing to play. Returns the state that it is then in."""
        assert not all(self.step() for _ in range(60)), self.host.news[-5:]
        return self.ladder().arena["state"]

    def ladder(self):
        with self.store.reading() as session:
            return arena_ladder(session, running=True)

    def step(self):
        return self.loop.step(0)

    def play_round(self):
        assert self.step() and self.step()  # One plays it, and one counts it.

    def upload(self, name, source, seconds_a_match=0.001, at=0):
        """It is not checked."""
        bot = read_upload(self._here.write("upload/bot.py", source), name, self.store.path)
        with self.store.writing() as session:
            if not authors_in(session).find(name):
                self.tokens[name] = accounts.join(session, name)[1]
            checked = Checked(bot, seconds_a_match=seconds_a_match)
            submissions.record(session, accounts.find_account(session, name), checked, at)

    def choose_version(self, name, number):
        with self.store.writing() as session:
            account = accounts.find_account(session, name)
            submissions.choose_version(session, account, str(number), self.spec.settings)

    def account(self, name):
        with self.store.reading() as session:
            return accounts.find_account(session, name)

    def rating(self, name):
        with self.store.reading() as session:
            return session.get_one(Rating, self.account(name).version_id)

    def tournament(self, id):
        with self.store.reading() as session:
            return find_tournament(session, str(id))

    def verdict(self, name):
        with self.store.reading() as session:
            account = accounts.find_account(session, name)
            latest = submissions_of(session, account)[0]
            return submission_document(session, account, latest)["verdict"]


@contextmanager
def stepped_arena(here, settings="", anchors='"greedy", "counter"', who=KEY):
    text = f"{who}trusted = true\nanchors = [{anchors}]\n{settings}\n[rules]\nholes = 1"
    spec = spec_of(here, text)
    with open_database(here.path / "ninehole.db", "create") as store:
        with store.writing() as session:
            notes = set_up(session, spec)
        yield Stepped(here, spec, store, notes)

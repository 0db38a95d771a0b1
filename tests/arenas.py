"""An arena that is played in this process, one step at a time, with no server."""

import threading
from contextlib import contextmanager

from ninehole_server.arena import accounts, loop, submissions
from ninehole_server.arena.checking import Checked
from ninehole_server.arena.setting_up import set_up
from ninehole_server.plans.arenas import read_arena, read_upload
from ninehole_server.store.arena_tables import Rating
from ninehole_server.store.arenas import submissions_of
from ninehole_server.store.database import open_database
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.views.bots import submission_document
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
    def __init__(self, here, spec, store):
        self._here, self.spec, self.store = here, spec, store
        self.tokens = {}
        self.restart()

    def restart(self):
        self.host = Host()
        self.loop = loop._Loop(self.host, self.spec, self.store, ONE_JOB)

    def step(self):
        return self.loop.step(0)

    def play_round(self):
        assert self.step() and self.step()  # One plays it, and one counts it.

    def upload(self, name, source, seconds_a_match=0.001, at=0):
        """It is not checked."""
        bot = read_upload(self._here.write("upload/bot.py", source), name, self.store.path)
        with self.store.writing() as session:
            if name not in self.tokens:
                self.tokens[name] = accounts.join(session, name)[1]
            checked = Checked(bot, seconds_a_match=seconds_a_match)
            submissions.record(session, accounts.find_account(session, name), checked, at)

    def choose_version(self, name, number):
        with self.store.writing() as session:
            submissions.choose_version(session, accounts.find_account(session, name), str(number))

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
def stepped_arena(here, settings="", anchors='"greedy", "counter"'):
    text = f"{KEY}trusted = true\nanchors = [{anchors}]\n{settings}\n[rules]\nholes = 1"
    spec = spec_of(here, text)
    with open_database(here.path / "ninehole.db", "create") as store:
        with store.writing() as session:
            set_up(session, spec)
        yield Stepped(here, spec, store)

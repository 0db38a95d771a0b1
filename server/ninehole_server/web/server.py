"""Runs the web server, and keeps an arena's play going beside it."""

import contextlib
import ipaddress
import os
import socket
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread

from ninehole._arena_client import LOOPBACK_NAMES
from ninehole._kit_files import CONTEST_FILE
from ninehole_server.arena.accounts import without_tokens
from ninehole_server.arena.checking import CHECK_PROCESSES
from ninehole_server.arena.loop import News, play_on
from ninehole_server.arena.safekeeping import Keeper, keeping, require_no_rescue
from ninehole_server.arena.setting_up import anchors_without_weights, set_up
from ninehole_server.config.contest import Contest, read_contest
from ninehole_server.plans.arenas import ArenaSpec, read_arena
from ninehole_server.runner import sandbox
from ninehole_server.scheduler.endpoints import Listen, split_address
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.store import locks
from ninehole_server.store.arenas import arena_in
from ninehole_server.store.database import open_database
from ninehole_server.util.children import Child
from ninehole_server.util.errors import InputError, RunError, ungroup_errors
from ninehole_server.util.tasks import first_of
from ninehole_server.util.text import count
from ninehole_server.web.app import make_app
from ninehole_server.web.connections import USUAL_PORT, Server, bind, load_certificate
from ninehole_server.web.games import GamePages
from ninehole_server.web.live import LivePages
from ninehole_server.web.site import Site, SiteOptions
from ninehole_server.workers.jobs import Jobs

_RESTART_AFTER = 2.0  # Seconds.
# Every join key that the example arena, the manual, the help or a message shows.
_EXAMPLE_KEYS = ("acorn", "a word", "a word that you tell them", "join_key")

Tell = Callable[[str], None]


def serve(
    file: Path | None,
    db: Path,
    options: HostOptions,
    site: SiteOptions,
    tell: Tell,
    reopen: bool = False,
) -> None:
    """Until a signal stops it. The first thing that it tells is its address."""
    contest, listen = read_contest(quietly=True), options.listen
    file = file or (Path(CONTEST_FILE) if contest.describes_an_arena else None)
    spec = read_arena(file, db, site.trust, contest) if file else None
    if spec is None:  # An arena's settings have these already, and its own file may differ.
        defaults = contest.settings
        site = SiteOptions(site.trust or defaults.trusted, site.real_names or defaults.real_names)
    _require_what_it_needs(spec, options)
    refusals = anchors_without_weights(spec, db) if spec else {}
    if refusals and not os.path.exists(db):
        raise next(iter(refusals.values()))
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(bind(listen))
        host, port = listener.getsockname()[:2]
        is_local, scheme = ipaddress.ip_address(host).is_loopback, "https" if listen.key else "http"
        if spec:
            require_no_rescue(db)
        if spec and (listen.advertise or not is_local):
            _require_own_key(spec, file)
        only_read, keeper, changes = spec is None and os.path.exists(db), None, []
        store = stack.enter_context(open_database(db, "read" if only_read else "create"))
        if spec:
            stack.enter_context(locks.hold(db, locks.ARENA))
            with store.writing() as session:
                changes = set_up(session, spec, refusals, reopen)
            keeper = stack.enter_context(keeping(store))
        with store.reading() as session:
            arena = arena_in(session)
            no_token = len(without_tokens(session))
        name = socket.gethostname() if ipaddress.ip_address(host).is_unspecified else host
        tell(f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}")
        notes = contest.notice, *_notes(spec, is_local, listen, no_token), *changes
        for note in filter(None, notes):
            tell(note)
        public_name = split_address(listen.advertise or "", "--advertise")[0].strip("[]")
        hosts = {*LOOPBACK_NAMES, host, public_name or host} if is_local else None
        with ungroup_errors():
            anyio.run(
                _run,
                lambda: Site(store, spec, arena.name if arena else None, site),
                contest,
                keeper,
                listener,
                hosts,
                options,
                tell,
            )


def _require_what_it_needs(spec: ArenaSpec | None, options: HostOptions) -> None:
    listen = options.listen
    split_address(listen.advertise or "", "--advertise")
    if bool(listen.certificate) != bool(listen.key):
        raise InputError("give both --tls-cert and --tls-key")
    if listen.certificate and listen.key:
        load_certificate(listen.certificate, listen.key)
    if spec is None:
        return
    options.jobs.require_dask()
    if spec.limits.sandbox:
        sandbox.require("an arena runs other people's code")


def _require_own_key(spec: ArenaSpec, file: Path | None) -> None:
    if (key := spec.settings.join_key) and key.strip().lower() in _EXAMPLE_KEYS:
        raise InputError(
            f'{file}: the join key "{key}" is from an example, so anyone could guess it. '
            "Choose your own join_key before you let other machines in"
        )


def _notes(spec: ArenaSpec | None, is_local: bool, listen: Listen, no_token: int) -> Iterator[str]:
    if is_local and not listen.advertise:
        yield f"Only this machine can reach it. To let others in, add --listen 0.0.0.0:{USUAL_PORT}"
    elif not (is_local or listen.key):
        yield "Anyone who can reach it sees every tournament in the database, and it has no TLS."
    if spec:
        where = (
            "each in a sandbox" if spec.limits.sandbox else "with no sandbox, as they are trusted"
        )
        yield f"{spec.settings.name} is running. Bots run {where}. Ctrl-C stops it."
    if spec and no_token:
        yield f"Tokens are still to be given to {count(no_token, 'entrant')}: ninehole arena tokens"


async def _run(
    make_site: Callable[[], Site],
    contest: Contest,
    keeper: Keeper | None,
    listener: socket.socket,
    hosts: set[str] | None,
    options: HostOptions,
    tell: Tell,
) -> None:
    site = make_site()
    live, games = LivePages(site), GamePages(site, contest)
    server = Server(make_app(site, live, games, hosts), options.listen, tell)

    async def tidy() -> None:
        while not server.should_exit:
            await games.hosts.stop_idle()
            await anyio.sleep(0.2)
        live.closing = True

    async def run_arena(spec: ArenaSpec, keeper: Keeper) -> None:
        """The server stops if the database is lost."""
        play = partial(_keep_playing, spec, site.store.path, options.jobs, tell)
        await first_of(play, keeper.watch)
        server.should_exit = True

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(tidy)
        if site.spec and keeper:
            tasks.start_soon(run_arena, site.spec, keeper)
        await server.serve([listener])
        await games.hosts.stop_idle(seconds=0)
        tasks.cancel_scope.cancel()


async def _keep_playing(spec: ArenaSpec, db: Path, jobs: Jobs, tell: Tell) -> None:
    """When the process that plays dies, another takes its place."""
    while True:
        child = Child(play_on, spec, db, jobs)
        with contextlib.closing(child), CHECK_PROCESSES.keeping_spare():
            news: News | None
            while news := await anyio.to_thread.run_sync(child.receive, abandon_on_cancel=True):
                if news.fatal:
                    raise RunError(news.text)
                tell(news.text)
        tell("The process that plays has died, and is started again.")
        await anyio.sleep(_RESTART_AFTER)

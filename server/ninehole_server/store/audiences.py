"""A tournament as it may be shown to others: under display names, or with only its leaders."""

from dataclasses import replace

from sqlmodel import Session, func, select

from ninehole_server.model.bots import is_a_real_sample
from ninehole_server.model.intake import Audience, Intake
from ninehole_server.store.members import names_in
from ninehole_server.store.renaming import renamed
from ninehole_server.store.reports import report_on
from ninehole_server.store.tables import Version
from ninehole_server.store.tournaments import StoredEntry, StoredTournament
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import first_free


def display_names(session: Session) -> dict[str, str]:
    """By bot. A sample keeps its name, and any other bot that is nobody's gets a number."""
    if not (members := names_in(session).members.values()):
        raise InputError("--display-names: they come from a roster, and no tournament has had one")
    first_versions = select(Version.name, func.min(Version.id), Version.launch).group_by(
        Version.name
    )
    names = {
        bot: bot if is_a_real_sample(bot, launch["origin"]) else f"Bot {number}"
        for bot, number, launch in session.exec(first_versions)
    }
    return names | {member.bot: member.display_name for member in reversed(members)}


def shown_to(session: Session, stored: StoredTournament, audience: Audience) -> StoredTournament:
    if stored.practice and any(audience):
        raise InputError(
            f"--display-names and --top are for a tournament, and {stored.id} is practice"
        )
    stored = stored.shown
    if audience.display_names:
        stored = _anonymous(stored, display_names(session))
    if audience.top is None:
        return stored
    rows = report_on(session, stored).standings
    listed = {row.name for row in rows if row.rank <= audience.top and not row.withdrawn}
    in_order = enumerate([*(row.name for row in rows), *stored.replaced], start=1)
    labels = _distinct({name: name if name in listed else f"No. {n}" for n, name in in_order})
    hidden = frozenset(label for name, label in labels.items() if name not in listed)
    bots = {stored.entries[name].bot for name in listed}
    intake = Intake(tuple(member for member in stored.intake.members if member.bot in bots))
    return replace(stored.relabelled(labels), hidden=hidden, intake=intake)


def without_entrants_text(stored: StoredTournament) -> StoredTournament:
    """Without the reasons for withdrawing a bot or leaving it out, as they quote its errors."""
    entries = {
        name: replace(
            e, withdrawal=e.withdrawal and e.withdrawal._replace(reason="it was withdrawn")
        )
        for name, e in stored.entries.items()
    }
    left_out = tuple(
        each if each.missing else each._replace(cause="it could not be loaded")
        for each in stored.intake.left_out
    )
    intake = replace(stored.intake, left_out=left_out)
    return replace(stored, entries=entries, intake=intake, hides_faults=True)


def _anonymous(stored: StoredTournament, names: dict[str, str]) -> StoredTournament:
    def label(name: str, entry: StoredEntry) -> str:
        return renamed(name, entry.bot, names[entry.bot], entry.version)

    stored = without_entrants_text(stored).relabelled(
        _distinct({n: label(n, e) for n, e in stored.entries.items()})
    )
    entries = {
        name: replace(entry, name=name, bot=names[entry.bot], void_reason=None)
        for name, entry in stored.entries.items()
    }
    left_out = (e._replace(name=names.get(e.name, "Another entry")) for e in stored.intake.left_out)
    return replace(stored, entries=entries, intake=Intake(left_out=(*left_out,)), void_reason=None)


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    taken: dict[str, str] = {}
    for name, label in labels.items():
        taken[first_free(label, " ({})", taken.__contains__)] = name
    return {name: label for label, name in taken.items()}

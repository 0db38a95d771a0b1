"""A plan for a final, between the best bots of a stored tournament."""

from dataclasses import asdict, replace

from ninehole.rules.options import options_of
from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import MAX_NAME, Settings
from ninehole_server.model.bots import Entrant
from ninehole_server.model.people import Intake
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import make_plan, run_terms, with_flags
from ninehole_server.store.database import reading
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import load_version
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count

_ENDING = ": final"


def plan_final(tournament: str, top: int | None, flags: Flags) -> Plan:
    """The same versions play, seeded by rank, under the same rules and limits. Samples stay out."""
    with reading(flags.database) as session:
        stored = find_tournament(session, tournament)
        if stored.practice or not stored.finished:
            what = "practice" if stored.practice else "unfinished"
            raise InputError(f"--from-tournament: {stored.id} is {what}, so it has no final ranks")
        rows = (row for row in report_on(session, stored).graded if not row.withdrawn)
        ranked = ((row.name, stored.entries[row.name]) for row in rows)
        own = [(name, entry) for name, entry in ranked if not (entry.is_sample or entry.deleted)]
        if len(own) < (top or 2):
            raise InputError(
                f"tournament {stored.id} has {count(len(own), 'ranked bot')}, samples aside, "
                f"and the final needs {top or 2}"
            )
        entrants = [
            Entrant(name, load_version(session, entry.version_id, entry.launch))
            for name, entry in own[:top]
        ]
    settings = Settings(
        name=stored.name[: MAX_NAME - len(_ENDING)] + _ENDING,
        format="knockout",
        rules={} if flags.preset else options_of(stored.rules),
        **asdict(replace(stored.limits, trusted=False)),
    )
    members = (member for entrant in entrants for member in stored.members_of(entrant.bot.name))
    intake = Intake(tuple(replace(member, late=False) for member in members))
    kind = run_terms(None, settings, flags)
    return make_plan(with_flags(settings, flags), entrants, flags, "", kind=kind, intake=intake)

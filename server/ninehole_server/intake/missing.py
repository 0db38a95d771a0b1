"""Who sent nothing. That is in doubt while a submission fits no row of the roster."""

from collections.abc import Sequence, Set

from ninehole_server.intake.people import Members
from ninehole_server.model.people import NOTHING_SENT, LeftOut
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, listed_at_most

_MOST_NAMED = 5
_HOW_TO_MATCH = (
    "Each submission needs the id, the name or the group of a row. "
    'To have a column read, change its heading to "id", "name" or "group"'
)
_HOW_TO_GRADE_TEAMS = (
    "If those are teams, only one member of each is graded. To grade them all, "
    'give the roster a column "group", and run the tournament again.'
)


def find_missing(
    members: Members,
    entered: Set[str],
    broken: Sequence[LeftOut],
    guesses: Sequence[str],
    is_late_work: bool,
) -> list[LeftOut]:
    """Those on the roster who sent nothing. Any doubt is in their cause, and in the warnings of
    `members`. If the roster or a zip seems to be misread, it is refused.

    The `guesses` say how the files that are not Unicode were read.
    """
    sent = set(map(members.current, [*entered, *(each.name for each in broken)]))
    on_roster = [member for member in members.all if member.on_roster]
    missing = [member for member in on_roster if member.bot not in sent]
    if not missing:
        return []
    cause, columns = NOTHING_SENT, members.roster.about_columns
    if strays := [member.bot for member in members.strays]:
        names = [member.name for member in missing]
        mismatch = f"{listed_at_most(_MOST_NAMED, strays)} could not be matched to the roster"
        if not is_late_work:
            absent = listed_at_most(_MOST_NAMED, names, "or")
            mismatch += f", which has no submission from {absent}"
        # One that fits several rows is no sign of a misreading, and has a message of its own.
        unknown = set(strays) - {each.name for each in broken if each.names_others}
        if unknown and guesses and not "".join([*unknown, *names]).isascii():
            raise InputError("\n".join([f"{mismatch}. A name may have been misread.", *guesses]))
        matched = len(on_roster) - len(missing)
        if len(unknown) > matched and (members.roster.unread or not matched) and not is_late_work:
            raise InputError(f"{mismatch}.\n{columns}\n{_HOW_TO_MATCH}")
        cause += unmatched(len(strays))
        advice = "Before you grade anyone as missing, correct the roster or use merge."
        members.warnings.append(f"{mismatch}. {advice} {columns}".strip())
    elif members.maybe_teams:
        cause += ", but some may be from teams that the roster does not show"
        senders = listed_at_most(_MOST_NAMED, members.maybe_teams)
        doubt = f"{senders} came with the id of somebody who has another name"
        members.warnings.append(f"{doubt}. {_HOW_TO_GRADE_TEAMS} {columns}".strip())
    return [LeftOut(bot, cause, True) for bot in dict.fromkeys(member.bot for member in missing)]


def unmatched(strays: int) -> str:
    """Follows `NOTHING_SENT`, if one of these could be theirs."""
    return f", but {count(strays, 'submission')} could not be matched to the roster"

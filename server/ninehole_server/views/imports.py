"""The marks, as a file that Canvas or Moodle imports.

Both take an empty mark as an order to clear the grade, so somebody with no mark has no row.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TextIO

from ninehole_server.intake.rosters import MOODLES_NUMBER, RosterRow
from ninehole_server.model.people import Member, id_key
from ninehole_server.util.names import squashed
from ninehole_server.views.gradebook import Grade, Gradebook
from ninehole_server.views.spreadsheets import not_a_formula

# For each column that is written, the headings of a roster that can fill it.
_USERNAMES = "username", "login", "anmeldename"
_EMAILS = "email", "emailaddress", "emailadresse"
_ID_NUMBERS = "idnumber", "idnummer", "matrikelnummer"
_ANY_IDS = "id", "studentid", "studentnumber", "userid", "identifier"  # Of no known system.
_CANVAS = {
    "ID": ("canvasid", "canvasuserid"),
    "SIS User ID": ("sisuserid",),
    "SIS Login ID": ("sisloginid", "loginid"),
}
_MOODLE = {"ID number": _ID_NUMBERS, "Email address": _EMAILS, "Username": _USERNAMES}
_CANVAS_SKIPS = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)")
_HARMLESS_ID = re.compile(r"[\w.@+-]+")  # It cannot call a function, and a ' would spoil it.


class _Person(NamedTuple):
    grade: Grade
    name: str
    ids: dict[str, str]
    """By the roster's headings, squashed."""

    def first(self, headings: Sequence[str]) -> str:
        return next(filter(None, map(self.ids.get, headings)), "")


@dataclass(frozen=True)
class ImportFile:
    headings: list[str]
    """The first is for the name, and the last for the mark."""
    rows: list[list[str]]
    unknown: list[Grade]
    """They have a mark, but the system could not tell who they are."""
    is_a_guess: bool
    """The roster does not say that its ids are this system's."""

    def write(self, out: TextIO) -> None:
        """With no byte order mark, which Canvas could take for a part of the first heading."""
        writer = csv.writer(out)
        writer.writerow(map(not_a_formula, self.headings))
        for name, *cells in self.rows:
            safe = (cell if _HARMLESS_ID.fullmatch(cell) else not_a_formula(cell) for cell in cells)
            writer.writerow([not_a_formula(name), *safe])


def import_file(system: str, book: Gradebook, roster: Sequence[RosterRow]) -> ImportFile:
    """The `system` is `canvas` or `moodle`."""
    marked = [grade for grade in book.grades if grade.mark is not None]
    people = sorted(_people(marked, book, roster), key=lambda person: squashed(person.name))
    make_table = _for_canvas if system == "canvas" else _for_moodle
    headings, table, is_a_guess = make_table(people)
    # A number alone in brackets would be an assignment's id, and Canvas skips columns of totals.
    title = f"{book.name} ({book.title.removeprefix('the ')})"
    title = _CANVAS_SKIPS.sub(lambda found: found[0].capitalize(), title)
    rows = [[*cells, str(person.grade.mark)] for person, cells in table]
    written = {person.grade.member for person, _ in table}
    unknown = [grade for grade in marked if grade.member not in written]
    return ImportFile([*headings, title], rows, unknown, is_a_guess)


def _people(grades: list[Grade], book: Gradebook, roster: Sequence[RosterRow]) -> list[_Person]:
    """The roster may have changed since the play, so it only adds ids to those who are stored."""
    index: defaultdict[tuple[str, str], list[RosterRow]] = defaultdict(list)
    for row in roster:
        index["id", id_key(row.member.id)].append(row)
        index["name", squashed(row.member.name)].append(row)
        for key in set(map(id_key, row.ids)):
            index["any id", key].append(row)
    people, has_roster = [], any(grade.member and grade.member.on_roster for grade in book.grades)
    for grade in grades:
        member = grade.member
        if member is None or (has_roster and not member.on_roster):
            continue
        if not (member.id or book.tournament):  # They joined an arena, under any name they liked.
            continue
        rows = index["id", id_key(member.id)] or index["any id", id_key(member.id)]
        rows = [row for row in rows if _names_agree(member, row.member)]
        if not (rows or _stored_ids(member)):
            rows = index["name", squashed(member.name)]
        if len(rows) == 1:
            people.append(_Person(grade, rows[0].member.name, dict(rows[0].columns)))
        elif not roster:
            people.append(_Person(grade, member.name, _stored_ids(member)))
    return people


def _names_agree(stored: Member, listed: Member) -> bool:
    """The file may by now list another class, which has the same ids."""
    if stored.name == stored.id or listed.name == listed.id:
        return True
    names = squashed(" ".join([stored.name, *stored.former_names]))
    return any(word in names for word in map(squashed, listed.name.split()))


def _stored_ids(member: Member) -> dict[str, str]:
    is_moodles_number = member.id.startswith("Moodle ") or MOODLES_NUMBER.fullmatch(member.id)
    if member.id in ("", member.name) or is_moodles_number:
        return {}
    from_a_download = member.id.isdecimal() and not member.on_roster
    return {"canvasid" if from_a_download else "id": member.id}


_Table = tuple[list[str], list[tuple[_Person, list[str]]], bool]


def _for_canvas(people: list[_Person]) -> _Table:
    """Canvas (lib/gradebook_importer.rb) needs these headings in this order. It tries each id in
    turn, and then the name, and asks about anyone whom it does not find."""
    table, is_a_guess, names = [], False, Counter(person.name for person in people)
    for person in people:
        name, own_id = person.name, person.ids.get("id", "")
        id, sis_id, login = map(person.first, _CANVAS.values())
        if not (id or sis_id or login):
            is_a_guess = True
            sis_id = person.first([*_ID_NUMBERS, *_ANY_IDS])
            login = person.first([*_USERNAMES, *_EMAILS]) or sis_id
            if names[name] > 1:  # Or Canvas might give both marks to the first of that name.
                name = f"{name} ({sis_id or login})"
        if not id and re.fullmatch(r"[1-9][0-9]*", own_id):  # Canvas would read 12ab as 12.
            id = own_id
        table.append((person, [name, id, sis_id, login, ""]))
    return ["Student", *_CANVAS, "Section"], table, is_a_guess


def _for_moodle(people: list[_Person]) -> _Table:
    """Moodle (grade/import/csv) matches by the one column that the host picks. An id that it does
    not know stops the import, and with an empty one the mark can go to the row above. So a column
    is written only if it is complete."""

    def known_by(headings: Sequence[str]) -> list[_Person]:
        uses = Counter(person.first(headings) for person in people)
        uses.update(["", "0"])  # To PHP, both of these are empty.
        return [person for person in people if uses[person.first(headings)] == 1]

    columns: dict[str, Sequence[str]] = dict(_MOODLE)
    if is_a_guess := not any(map(known_by, columns.values())):
        columns = {"ID": _ANY_IDS}
    known = {heading: known_by(headings) for heading, headings in columns.items()}
    most = max(known.values(), key=len)
    complete = [heading for heading in columns if known[heading] == most]
    table = [(p, [p.name, *(p.first(columns[heading]) for heading in complete)]) for p in most]
    return ["Full name", *complete], table, is_a_guess

"""Reads a roster: a CSV file with a row for each person or team."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ninehole_server.config.schema import MAX_ENTRANTS, MAX_NAME
from ninehole_server.config.toml_files import read_text
from ninehole_server.model.people import Member, id_key
from ninehole_server.util.encodings import FROM_SPREADSHEETS, is_a_guess
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import squashed
from ninehole_server.util.text import listed, one_line

# Headings, as `squashed` gives them. A row's id is the first of these that it has.
_IDS = (
    *("id", "studentid", "teamid", "userid", "canvasid", "idnumber", "studentnumber", "sisuserid"),
    *("sisloginid", "username", "login", "email", "emailaddress", "identifier"),
    *("canvasuserid", "loginid", "githubusername"),
    *("matrikelnummer", "idnummer", "anmeldename", "emailadresse"),
)
_NAMES = ("name", "fullname", "student", "studentname", "vollstandigername")
_FIRST_NAMES = ("firstname", "givenname", "vorname")
_LAST_NAMES = ("lastname", "surname", "familyname", "nachname")
_DISPLAY_NAMES = ("displayname", "display", "nickname", "alias")
_TEAMS = ("team", "teamname", "groupname")
_LISTS_OF_GROUPS = ("groups", "teams", "gruppen")
_GROUPS = (*_TEAMS, "group", "gruppe", *_LISTS_OF_GROUPS)
_ANY_NAMES = {*_NAMES, *_FIRST_NAMES, *_LAST_NAMES}
_KNOWN = {*_IDS, *_ANY_NAMES, *_DISPLAY_NAMES, *_GROUPS}
MOODLES_NUMBER = re.compile(r"(Participant |Teilnehmer/in ?)\d+")  # It is new for each assignment.
_MOST_HEADINGS_SHOWN = 8
_MOST_EXAMPLES = 5
_ROWS_ABOVE_HEADINGS = 10
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class RosterRow:
    member: Member
    ids: tuple[str, ...]
    """Its id, and any others that a file's name might hold."""
    groups: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    """Each of its lasting ids, after its squashed heading."""


@dataclass(frozen=True)
class Roster:
    rows: Sequence[RosterRow] = ()
    unread: Sequence[str] = ()
    """The headings that were not understood."""
    about_columns: str = ""
    """Says which columns were read, and which were not."""
    guesses: Sequence[str] = ()
    """If it is not Unicode, this says how it was read."""

    @property
    def warnings(self) -> list[str]:
        if self.unread and all(row.member.name == row.member.id for row in self.rows):
            return [*self.guesses, self.about_columns]  # The names may be in one of those columns.
        return [*self.guesses]


def read_roster(path: Path) -> Roster:
    if path.suffix.lower() in _SPREADSHEETS:
        raise InputError(f"{path}: a roster is a CSV file. In the spreadsheet, save it as CSV")
    text, encoding = read_text(path, FROM_SPREADSHEETS)
    try:
        headings, table = _read_table(path, text)
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV: {error}") from None
    rows = _read_rows(path, table)
    read = [heading for heading in headings if squashed(heading) in _KNOWN]
    unread = [heading for heading in headings if heading and heading not in read]
    about_columns = f"From {path.name}, Ninehole understood {_columns(read)}"
    about_columns += f", but not {_columns(unread)}." if unread else "."
    if not rows:
        raise InputError(f"{path}: it lists nobody. {about_columns}")
    guesses = []
    if is_a_guess(encoding, text):
        names = [f'"{row.member.name}"' for row in rows if not row.member.name.isascii()]
        example = f", which gives {listed(names[:_MOST_EXAMPLES])}" if names else ""
        guesses.append(
            f"{path.name} is not Unicode, so its encoding was guessed. It was read as {encoding}"
            f'{example}. To be sure of the names, save it as "CSV UTF-8".'
        )
    return Roster(rows, unread, about_columns, guesses)


def _columns(headings: list[str]) -> str:
    shown = [f'"{one_line(heading):.40}"' for heading in headings[:_MOST_HEADINGS_SHOWN]]
    if more := len(headings) - len(shown):
        shown.append(f"{more:,} more")
    return f"the column {shown[0]}" if len(shown) == 1 else f"the columns {listed(shown)}"


def _read_rows(path: Path, table: dict[int, dict[str, str]]) -> list[RosterRow]:
    rows: list[RosterRow] = []
    seen: dict[tuple[str, str], int] = {}
    lists_teams = _has_a_row_for_each_team(list(table.values()))
    for number, cells in table.items():
        try:
            if row := _read_row(cells, lists_teams):
                _require_new(row.member, number, seen)
                rows.append(row)
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
        if len(rows) > MAX_ENTRANTS:
            raise InputError(f"{path}: it lists more than the limit of {MAX_ENTRANTS:,} entrants")
    return rows


def _has_a_row_for_each_team(rows: list[dict[str, str]]) -> bool:
    """It has no column for a person's name, and no team comes twice."""
    if any(_ANY_NAMES & cells.keys() for cells in rows):
        return False
    teams = [team for cells in rows if (team := _first(cells, _TEAMS))]
    return bool(teams) and len(set(teams)) == len(teams)


def _read_table(path: Path, text: str) -> tuple[list[str], dict[int, dict[str, str]]]:
    """The headings as written, and by the number of each row, its cells under known headings.

    Spreadsheets separate cells by commas, semicolons or tabs. The headings show which.
    """

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    choices = [
        (separator, at, row)
        for separator in ",;\t"
        for at, row in enumerate(islice(rows(separator), _ROWS_ABOVE_HEADINGS))
    ]
    separator, at, written = max(
        choices, key=lambda choice: len(_KNOWN & {*map(squashed, choice[2])}), default=("", 0, [])
    )
    headings = list(map(squashed, written))
    if _KNOWN.isdisjoint(headings):
        raise InputError(
            f'{path}: it needs a row of headings, such as "id,name,display name". '
            "None of its columns was understood"
        )
    if twice := [name for name in headings if name in _KNOWN and headings.count(name) > 1]:
        raise InputError(f'{path}: two columns have the heading "{twice[0]}"')
    table = {}
    for number, row in islice(enumerate(rows(separator), start=1), at + 1, None):
        if any(map(str.strip, row[len(headings) :])):
            raise InputError(
                f"{path}, row {number}: it has more cells than there are headings. "
                f'Put quotes round a name that holds "{separator}"'
            )
        cells = zip(headings, row, strict=False)
        table[number] = {name: _plain_cell(cell) for name, cell in cells if name in _KNOWN}
    return [heading.strip() for heading in written], table


def _plain_cell(cell: str) -> str:
    """`="007"` is how a file tells Excel to keep the zeros."""
    if "\n" in cell.strip():
        return cell
    return unicodedata.normalize("NFC", " ".join(re.sub(r'^="(.*)"$', r"\1", cell).split()))


def _first(cells: dict[str, str], headings: tuple[str, ...]) -> str:
    return next(filter(None, map(cells.get, headings)), "")


def _whole_number(cell: str) -> str:
    """A program that takes ids for numbers may have written 101 as 101.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _name_in(cells: dict[str, str]) -> str:
    name, first, last = (_first(cells, kind) for kind in (_NAMES, _FIRST_NAMES, _LAST_NAMES))
    if name and not last and first not in name:  # Beside a first name, "Name" is the last name.
        return f"{first} {name}"
    return name or f"{first} {last}".strip()


def _groups_in(cells: dict[str, str]) -> tuple[str, ...]:
    """Moodle puts commas between a person's groups, and a group's name may have one too."""
    whole = [_whole_number(cells.get(heading, "")) for heading in _GROUPS]
    lists = (cells.get(heading, "") for heading in _LISTS_OF_GROUPS)
    parts = [part.strip() for cell in lists for part in cell.split(",")]
    names = dict.fromkeys([*whole, *parts])
    return tuple(one_line(name)[:MAX_NAME] for name in names if name.strip("-"))


def _read_row(cells: dict[str, str], is_a_team: bool) -> RosterRow | None:
    by_heading = {key: _whole_number(cells[key]) for key in _IDS if squashed(cells.get(key, ""))}
    ids = sorted(by_heading.values(), key=lambda id: bool(MOODLES_NUMBER.fullmatch(id)))
    name = _first(cells, _TEAMS) if is_a_team else _name_in(cells)
    display_name = _first(cells, _DISPLAY_NAMES)
    if not ids and (name == "Points Possible" or not (name or display_name)):
        return None  # Canvas puts such rows at the top of its gradebook.
    has_two_columns = cells.keys() & _IDS and cells.keys() & _ANY_NAMES
    if has_two_columns and squashed("".join([*ids, name])) in ("total", "totals", "sum"):
        return None  # A spreadsheet may end in a row of sums.
    if not ids and not cells.keys().isdisjoint(_IDS):
        raise InputError(f'"{one_line(name or display_name):.100}" has no id')
    id = ids[0] if ids else name or display_name
    if re.fullmatch(r"\d[.,]\d+E\+\d+", id):
        raise InputError(f"the spreadsheet has rounded the id to {id}. Format that column as text")
    for text in (id, name, display_name):
        if one_line(text) != text or len(text) > MAX_NAME:
            raise InputError(
                f'"{one_line(text):.100}" is not one line of at most {MAX_NAME} characters. '
                "Is a closing quote missing?"
            )
    has_column = not cells.keys().isdisjoint(_DISPLAY_NAMES)
    member = Member(id, name or id, display_name if has_column else None, other_ids=(*ids[1:],))
    lasting = tuple(each for each in by_heading.items() if not MOODLES_NUMBER.fullmatch(each[1]))
    return RosterRow(member, tuple(ids), () if is_a_team else _groups_in(cells), lasting)


def _require_new(member: Member, number: int, seen: dict[tuple[str, str], int]) -> None:
    for what, text in (("id", member.id), ("display name", member.display_name or "")):
        key = what, id_key(text) if what == "id" else text.casefold()
        if text and (earlier := seen.setdefault(key, number)) != number:
            raise InputError(f'row {earlier} has the {what} "{text}" too. Each needs its own')

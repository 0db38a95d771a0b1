"""Reads a roster: a CSV file with a row for each person or team."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ninehole_server.config.schema import MAX_ENTRANTS, MAX_NAME
from ninehole_server.config.toml_files import read_text
from ninehole_server.model.people import Member, id_key
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import squashed
from ninehole_server.util.text import one_line

# Headings, as `squashed` gives them. A row's id is the first of these that it has.
_IDS = (
    *("id", "studentid", "teamid", "userid", "canvasid", "idnumber", "studentnumber", "sisuserid"),
    *("sisloginid", "username", "login", "email", "emailaddress", "identifier"),
)
_NAMES = ("name", "fullname", "student", "studentname", "team", "teamname", "groupname")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_DISPLAY_NAMES = ("displayname", "display", "nickname", "alias")
_ROWS_ABOVE_HEADINGS = 10
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class RosterRow:
    member: Member
    ids: tuple[str, ...]
    """Its id, and any others that a file's name might hold."""


def read_roster(path: Path) -> list[RosterRow]:
    if path.suffix.lower() in _SPREADSHEETS:
        raise InputError(f"{path}: a roster is a CSV file. In the spreadsheet, save it as CSV")
    rows: list[RosterRow] = []
    seen: dict[tuple[str, str], int] = {}
    for number, cells in _cells_by_heading(path):
        try:
            if row := _read_row(cells):
                _require_new(row.member, number, seen)
                rows.append(row)
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
        if len(rows) > MAX_ENTRANTS:
            raise InputError(f"{path}: it lists more than the limit of {MAX_ENTRANTS:,} entrants")
    if not rows:
        raise InputError(f"{path}: it lists nobody")
    return rows


def _cells_by_heading(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Spreadsheets separate cells by commas, semicolons or tabs. The headings show which."""
    text, known = read_text(path), {*_IDS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_DISPLAY_NAMES}

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    try:
        choices = [
            (separator, at, list(map(squashed, row)))
            for separator in ",;\t"
            for at, row in enumerate(islice(rows(separator), _ROWS_ABOVE_HEADINGS))
        ]
        separator, at, headings = max(
            choices, key=lambda choice: len(known & {*choice[2]}), default=("", 0, [])
        )
        if known.isdisjoint(headings):
            raise InputError(f'{path}: it needs a row of headings, such as "id,name,display name"')
        if twice := [name for name in headings if name in known and headings.count(name) > 1]:
            raise InputError(f'{path}: two columns have the heading "{twice[0]}"')
        for number, row in islice(enumerate(rows(separator), start=1), at + 1, None):
            if any(map(str.strip, row[len(headings) :])):
                raise InputError(
                    f"{path}, row {number}: it has more cells than there are headings. "
                    f'Put quotes round a name that holds "{separator}"'
                )
            cells = zip(headings, row, strict=False)
            yield number, {name: _plain_cell(cell) for name, cell in cells if name in known}
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV: {error}") from None


def _plain_cell(cell: str) -> str:
    """`="007"` is how a file tells Excel to keep the zeros."""
    if "\n" in cell.strip():
        return cell
    return unicodedata.normalize("NFC", " ".join(re.sub(r'^="(.*)"$', r"\1", cell).split()))


def _read_row(cells: dict[str, str]) -> RosterRow | None:
    """A program that takes ids for numbers may have written 101 as 101.0."""

    def first(headings: tuple[str, ...]) -> str:
        return next(filter(None, map(cells.get, headings)), "")

    ids = [re.sub(r"^(\d+)\.0$", r"\1", cells[h]) for h in _IDS if squashed(cells.get(h, ""))]
    name = first(_NAMES) or f"{first(_FIRST_NAMES)} {first(_LAST_NAMES)}".strip()
    display_name = first(_DISPLAY_NAMES)
    if not ids and (name == "Points Possible" or not (name or display_name)):
        return None  # Canvas puts such rows at the top of its gradebook.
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
    return RosterRow(Member(id, name or id, display_name if has_column else None), tuple(ids))


def _require_new(member: Member, number: int, seen: dict[tuple[str, str], int]) -> None:
    for what, text in (("id", member.id), ("display name", member.display_name or "")):
        key = what, id_key(text) if what == "id" else text.casefold()
        if text and (earlier := seen.setdefault(key, number)) != number:
            raise InputError(f'row {earlier} has the {what} "{text}" too. Each needs its own')

"""What Canvas and Moodle do with a file of marks.

This restates rules from lib/gradebook_importer.rb of instructure/canvas-lms, and from
grade/import/csv/classes/load_data.php and lib/csvlib.class.php of moodle/moodle.
"""

import csv
import io
import re
from typing import NamedTuple


class User(NamedTuple):
    id: int
    name: str
    number: str = ""
    """Canvas's SIS id, or Moodle's ID number."""
    login: str = ""
    email: str = ""


def canvas_import(text, users):
    """The assignment's title, and by each user's id their new grade. `None` clears a grade.

    Somebody whom Canvas has to ask about is under the name in their row.
    """
    headings, *rows = csv.reader(io.StringIO(text, newline=""))
    assert headings[0] == "Student" and "ID" in headings[1]
    has_sis = "SIS User ID" in headings[2] and "SIS Login ID" in headings[3]
    section = 4 if has_sis else 3 if "SIS Login ID" in headings[2] else 2
    assert "Section" in headings[section]
    totals = r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)"
    (title,) = (each for each in headings[section + 1 :] if not re.search(totals, each))
    assert not re.search(r"\s\(\d+\)$", title), "it would be taken for an assignment's id"
    grades = {}
    for row in rows:
        assert "Points Possible" not in row[0], "it would change the assignment's points"
        id = int(re.match(r"\d*", row[1])[0] or 0)
        found = [user for user in users if user.id == id]
        if has_sis:
            found += (user for user in users if row[2] and user.number == row[2])
            found += (user for user in users if row[3] and user.login == row[3])
        found += (user for user in users if user.name == row[0])
        grade = row[headings.index(title)]
        grades[found[0].id if found else row[0]] = float(grade) if grade else None
    return title, grades


def moodle_import(text, users, column, field):
    """By each user's id their new grade, if the host maps the `column` to that `field`."""
    headings, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff").strip(), newline=""))
    grades, user = {}, None
    for row in rows:
        assert len(row) == len(headings), "the file would be refused"
        if (value := row[headings.index(column)].strip()) not in ("", "0"):
            (user,) = (each for each in users if getattr(each, field) == value)  # Or it stops.
        grades[user.id] = None if row[-1] in ("", "-") else float(row[-1])
    return grades

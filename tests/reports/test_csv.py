"""CSV for programs and for spreadsheets."""

import csv
import io
import re

import pytest

from ninehole import Rules
from ninehole_server.views.spreadsheets import excel_text, not_a_formula
from stocking import plan_for, played, stock

ORDINARY = ["Zoë", "007", "1-2", "TRUE", "12e4567890", "1" * 20, 'a "b", c', "a; -b", "a:b=-1"]
FORMULAS = ["Zoë;=2+3", "a\t=2+3", "a; =2", "a;+2", 'a;"=2+3', "a,b;-2", "a;;@b", "a;\t=1", "a\n=1"]


def text_given_by(formula):
    string = r'"((?:[^"]|"")*)"'
    assert re.fullmatch(f"={string}(&{string})*", formula)
    pieces = [piece.replace('""', '"') for piece in re.findall(string, formula)]
    assert all(len(piece.encode("utf-16-le")) <= 2 * 255 for piece in pieces)
    return "".join(pieces)


def test_ordinary_names_are_written_as_they_are():
    assert list(map(not_a_formula, ORDINARY)) == ORDINARY


@pytest.mark.parametrize("name", [*ORDINARY, "=2+3", '"&1&"', "\N{GOLFER}" * 300])
def test_the_form_for_excel_gives_back_the_name(name):
    assert text_given_by(excel_text(name)) == name


@pytest.mark.parametrize("form", [not_a_formula, excel_text])
def test_no_formula_starts_after_a_semicolon_or_a_tab(form):
    for name in FORMULAS:
        csv.writer(line := io.StringIO()).writerow(["id", form(name), 0])
        cells = re.split(r"[;\t\n]", line.getvalue())
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells), name


def test_both_forms_hold_the_same_rows(here):
    plan = plan_for(["Zoë;=2+3", "007"], rules=Rules(holes=1))
    stock(here.path / "ninehole.db", plan, [played(plan, plan.names)])
    here.run("export", "--output", "plain.csv")
    here.run("export", "--excel", "--output", "excel.csv")
    plain, excel = ((here.path / name).read_bytes().decode() for name in ("plain.csv", "excel.csv"))
    assert plain.startswith("match,deal,") and excel.startswith("\ufeffmatch,deal,")
    assert here.read("export", "--excel").splitlines() == excel.splitlines()
    rows = list(csv.DictReader(io.StringIO(excel[1:])))
    for row in rows:
        row.update({key: text_given_by(row[key]) for key in ("match", "deal", "bot", "version")})
    assert rows == list(csv.DictReader(io.StringIO(plain)))
    assert {row["bot"] for row in rows} == {"Zoë;'=2+3", "007"}


@pytest.mark.parametrize("flags", ["--format jsonl", "--output report.html"])
def test_excel_is_refused_with_another_format(here, flags):
    errors = here.run("export", "--excel", *flags.split(), code=2).stderr
    assert "--excel is only for CSV" in errors and not any(here.path.iterdir())

"""Adds the marks to a gradebook."""

from dataclasses import replace

from ninehole._kit_files import CONTEST_FILE
from ninehole_server.model.marks import Marks
from ninehole_server.views.gradebook import Grade, Gradebook


def with_marks(book: Gradebook, todays: Marks | None) -> Gradebook:
    """`todays` are those of `ninehole.toml`, which can be added or corrected after the play."""
    stored = book.stored_marks
    marks = stored if stored and stored.file != CONTEST_FILE else todays or stored
    if marks is None or not can_have_marks(book):
        return book
    grades = [_marked(grade, marks) if is_marked(grade) else grade for grade in book.grades]
    columns = [*book.columns, "mark", "mark_at_most"]
    return replace(book, marks=marks, grades=grades, columns=columns)


def can_have_marks(book: Gradebook) -> bool:
    stored = book.tournament
    return not (stored and (stored.practice or stored.in_arena or book.final_of))


def is_marked(grade: Grade) -> bool:
    """For anyone else, a 0 would be the host's decision, and not a result."""
    is_erased = grade.is_deleted and not (grade.member and grade.member.team)
    return grade.status == "played" and not (grade.is_sample or is_erased)


def open_samples(grade: Grade, marks: Marks) -> list[str]:
    """Those that could still raise its mark: it is unclear against them, or has no result."""
    earned, against = _earned(grade, marks), grade.against
    higher = (sample for sample, mark in marks.by_sample.items() if mark > earned)
    return [name for name in higher if name not in against or against[name].beats == "unclear"]


def mark_number(mark: float) -> float:
    """So that 70.0 is written as 70."""
    return int(mark) if mark == int(mark) else mark


def _earned(grade: Grade, marks: Marks) -> float:
    beaten = (sample for sample, result in grade.against.items() if result.beats == "yes")
    return max((marks.by_sample.get(sample, 0) for sample in beaten), default=0)


def _marked(grade: Grade, marks: Marks) -> Grade:
    """It has no mark while it has too few deals, or none, against a sample that could raise it."""
    undecided = open_samples(grade, marks)
    if undecided:
        highest = max(marks.by_sample[sample] for sample in undecided)
        grade = replace(grade, mark_at_most=mark_number(highest))
    results = map(grade.against.get, undecided)
    if all(result and not result.too_few_deals for result in results):
        grade = replace(grade, mark=mark_number(_earned(grade, marks)))
    return grade

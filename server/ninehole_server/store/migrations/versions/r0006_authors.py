"""One row for each author, confined versions, and typed terms for each kind of tournament."""

import glob
import json
import os
import re
import secrets
import zlib
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_SAMPLES = "random", "greedy", "counter", "tactician", "montecarlo", "champion"


def upgrade() -> None:
    _add_tables()
    authors = _Authors()
    for row in _rows("SELECT * FROM tournament"):
        entries = _rows(
            "SELECT e.*, v.name AS bot, v.hash, v.author_id FROM entry e "
            "JOIN version v ON v.id = e.version_id WHERE tournament_id = ? ORDER BY e.number",
            row.id,
        )
        source, kind = json.loads(row.source or "null"), None
        if row.format == "arena":
            kind = source["arena"]
        elif row.format == "tuning":
            kind = source["tuning"]
        elif row.format == "duel":
            kind = _upgrade_duel(row, source, entries)
        elif source:
            kind = _upgrade_run(row.id, source, entries, authors)
        _run("UPDATE tournament SET source = ? WHERE id = ?", json.dumps(kind), row.id)
        for entry in entries:
            _upgrade_entry(entry, json.loads(row.limits)["sandbox"])
    _drop_what_was_replaced()


def _run(sql: str, *values: object) -> sa.CursorResult[Any]:
    return op.get_bind().exec_driver_sql(sql, values)


def _rows(sql: str, *values: object) -> list[Any]:
    return list(_run(sql, *values))


def _add_tables() -> None:
    op.create_table(
        "author",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("former_names", sa.JSON, nullable=False),
        *(sa.Column(name, sa.String) for name in ("person_id", "real_name", "display_name")),
        sa.Column("merged_into", sa.Integer, _refers("author", "merged_into", "author")),
        sa.Column("merged_versions", sa.JSON),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_author"),
    )
    lists: dict[str, dict[str, Any]] = {
        "participant": {"on_roster": sa.Boolean, "late": sa.Boolean},
        "omission": {"cause": sa.String, "missing": sa.Boolean, "names_others": sa.Boolean},
    }
    for table, columns in lists.items():
        op.create_table(
            table,
            sa.Column("id", sa.Integer, nullable=False),
            *(
                sa.Column(f"{to}_id", sa.Integer, _refers(table, f"{to}_id", to), nullable=False)
                for to in ("tournament", "author")
            ),
            *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
            sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        )
        op.create_index(f"ix_{table}_tournament_id", table, ["tournament_id"])
    path = sa.Column("path", sa.String, nullable=False)
    op.create_table("backup", path, sa.PrimaryKeyConstraint("path", name="pk_backup"))
    op.add_column("arena", sa.Column("roster", sa.String))
    for table, flag, default in (("version", "confined", "0"), ("account", "admitted", "1")):
        op.add_column(table, sa.Column("author_id", sa.Integer))
        op.add_column(table, sa.Column(flag, sa.Boolean, server_default=default))


def _refers(table: str, column: str, to: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{to}.id", name=f"fk_{table}_{column}")


def _drop_what_was_replaced() -> None:
    op.drop_table("member")
    op.drop_table("former_name")
    op.alter_column("tournament", "source", new_column_name="kind")
    op.alter_column("entry", "shown_as", new_column_name="ending")
    for table, flag, dropped, unique in (
        ("version", "confined", ["name"], ["author_id", "number"]),
        ("account", "admitted", ["name", "member_id", "member_name"], ["author_id"]),
    ):
        with op.batch_alter_table(table) as changes:
            for constraint in sa.inspect(op.get_bind()).get_unique_constraints(table):
                changes.drop_constraint(str(constraint["name"]))
            for column in dropped:
                changes.drop_column(column)
            changes.alter_column("author_id", nullable=False)
            changes.alter_column(flag, nullable=False, server_default=None)
            changes.create_unique_constraint("_".join(["uq", table, *unique]), unique)
            changes.create_foreign_key(f"fk_{table}_author_id", "author", ["author_id"], ["id"])


def _id_key(id: str) -> str:
    return id.lstrip("0") or "0" if id.isdecimal() else id.casefold()


class _Authors:
    """Makes them from the members, the accounts and the names of versions."""

    def __init__(self) -> None:
        self._former = {row.name: row.bot for row in _rows("SELECT * FROM former_name")}
        self._by_name: dict[str, int] = {}
        self.by_id: dict[str, int] = {}
        self.people: set[int] = set()
        for member in _rows("SELECT * FROM member ORDER BY name != bot"):
            key = self.named(member.bot)
            if key in self.by_id.values():  # Two people were merged.
                owner, key = key, self._add(f"{member.name} ({member.id})")
                _run("UPDATE author SET merged_into = ? WHERE id = ?", owner, key)
            self.make_person(key, member.id, member.name, member.display_name)
        for (name,) in _rows("SELECT name FROM version GROUP BY name ORDER BY min(id)"):
            if not _rows("SELECT 1 FROM account WHERE name = ? AND member_id IS NOT NULL", name):
                _run("UPDATE version SET author_id = ? WHERE name = ?", self.named(name), name)
        for account in _rows("SELECT * FROM account"):
            self._upgrade_account(account)
        for name, bot in self._former.items():
            add = (
                "UPDATE author SET former_names = json_insert(former_names, '$[#]', ?) WHERE id = ?"
            )
            _run(f"{add} AND name != ?", name, self.named(bot), name)

    def named(self, name: str) -> int:
        name = self._former.get(name, name)
        return self._by_name.get(name) or self._add(name)

    def _add(self, name: str) -> int:
        added = _run("INSERT INTO author (name, former_names, deleted) VALUES (?, '[]', 0)", name)
        return self._by_name.setdefault(name, added.lastrowid)

    def make_person(self, key: int, id: str | None, name: str, display_name: str = "") -> None:
        """One who is a person already stays as they are."""
        display_name = display_name or f"Entrant {10_000 + secrets.randbelow(90_000)}"
        change = "UPDATE author SET person_id = ?, real_name = ?, display_name = ?"
        _run(f"{change} WHERE id = ? AND display_name IS NULL", id, name, display_name, key)
        self.people.add(key)
        if id:
            self.by_id.setdefault(_id_key(id), key)

    def _upgrade_account(self, account: Any) -> None:
        """Its name was the public one, and was the real one if the roster had no display names."""
        name, id, real = account.name, account.member_id, account.member_name
        if id is None:
            key = self.named(name)
            if not account.anchor:
                _run("UPDATE author SET display_name = name WHERE id = ?", key)
        else:
            # If they were in a class too, the arena's versions follow those.
            known = "SELECT id FROM author WHERE id = ? AND merged_into IS NULL"
            if not (key := _run(known, self.by_id.get(_id_key(id))).scalar() or 0):
                names = real, f"{real} ({id})", f"{real} ({id}, 2)"
                key = self._add(next(n for n in names if n not in (*self._by_name, *_SAMPLES)))
                was_real = name.startswith(real) or get_close_matches(name.lower(), [real.lower()])
                self.make_person(key, id, real, "" if was_real else name)
            self._by_name[name] = key
            (last,) = _run("SELECT max(number) FROM version WHERE author_id = ?", key).one()
            move = "UPDATE version SET author_id = ?, number = number + ?, name = ? WHERE name = ?"
            _run(move, key, last or 0, f"\n{account.id}", name)
        _run("UPDATE account SET author_id = ? WHERE id = ?", key, account.id)
        uploads = "SELECT version_id FROM submission WHERE account_id = ?"
        _run(f"UPDATE version SET confined = 1 WHERE id IN ({uploads})", account.id)
        if id is None and not account.anchor:
            closed = "(SELECT NOT has_roster FROM arena)"
            _run(f"UPDATE account SET admitted = {closed} WHERE id = ?", account.id)


def _is_sample(entry: Any) -> bool:
    return entry.bot in _SAMPLES and json.loads(entry.launch)["origin"].endswith("sample_bots")


def _upgrade_entry(entry: Any, sandboxed: bool) -> None:
    """A name that a bot used to have is in some seat names, and before their endings."""
    shown, ending = entry.shown_as or entry.name, None
    if found := re.fullmatch(rf"{re.escape(entry.bot)}(@\d+)?(:.*|-\d+| \(.*\))?", shown):
        ending = ("@" if found[1] else "") + (found[2] or "")
    elif entry.bot.startswith("\n") or _rows("SELECT 1 FROM former_name WHERE bot = ?", entry.bot):
        ending = "@" if re.search(r"@\d+$", shown) else ""
    own = "tournament_id = ? AND number = ?"
    _run(f"UPDATE entry SET shown_as = ? WHERE {own}", ending, entry.tournament_id, entry.number)
    if sandboxed and not _is_sample(entry):
        _run("UPDATE version SET confined = 1 WHERE id = ?", entry.version_id)


def _upgrade_run(id: int, source: dict[str, Any], entries: list[Any], authors: _Authors) -> Any:
    intake, skipped = source.pop("intake", None), source.pop("skipped", ())
    if intake is None:  # There were only messages.
        left_out = [(_name_in(message), message, False) for message in skipped]
        intake = {"members": [], "left_out": left_out, "identical": []}
    people = {
        authors.by_id[_id_key(m["id"])]: (m["on_roster"], m["late"]) for m in intake["members"]
    }
    is_a_class = bool(people) or "_assignsubmission_" in str(source["arguments"])
    sent = [e for e in entries if _was_sent(source, e) or (is_a_class and _is_named_for_file(e))]
    for entry in (*sent, *(entry for entry in entries if entry.author_id in authors.people)):
        if entry.bot not in _SAMPLES:
            authors.make_person(entry.author_id, None, entry.bot)
        _run("UPDATE version SET confined = 1 WHERE id = ?", entry.version_id)
    for key, flags in people.items():
        _run("INSERT INTO participant VALUES (NULL, ?, ?, ?, ?)", id, key, *flags)
    for name, cause, missing in intake["left_out"]:
        key, names_others = authors.named(name), "on the roster, it could be" in cause
        if (is_a_class or sent) and name not in _SAMPLES:
            authors.make_person(key, None, name)
        add = "INSERT INTO omission VALUES (NULL, ?, ?, ?, ?, ?)"
        _run(add, id, key, cause, missing, names_others)
    numbers = {entry.name: entry.number for entry in entries}
    later = set(map(authors.named, source.pop("named_later", ())))
    source["flags"] = source.pop("settings")
    source["identical"] = [[numbers[name] for name in group] for group in intake["identical"]]
    return source | {"named_later": [e.hash for e in entries if e.author_id in later]}


def _name_in(message: str) -> str:
    """That of the first file or folder that it mentions."""
    found = re.search(
        r"""[^\s"',:]*[/\\.]\w[^\s"',:]*""", re.sub(r"^.*?bots\[\d+\]: ", "", message)
    )
    path = PurePath(found[0].replace("\\", "/") if found else "entry")
    return path.parent.name if path.stem == "bot" and path.parent.name else path.stem


def _is_named_for_file(entry: Any) -> bool:
    """In a class, such a bot may be a student's. One that the host has named is the host's."""
    launch = json.loads(entry.launch)
    path = PurePath(launch["origin"], launch["entry"] or "")
    name = re.sub(r"(@|-)\d+$|:.*", "", entry.name)
    return not (_is_sample(entry) or launch["in_place"]) and name in (*path.parts, path.stem)


def _was_sent(source: dict[str, Any], entry: Any) -> bool:
    """Whether it came in a download, which is read as if each sender had a folder in it."""
    origin, name = Path(json.loads(entry.launch)["origin"]), entry.name.partition("@")[0]
    typed = {Path(os.path.normpath(Path(source["folder"], a))) for a in source["arguments"] or ()}
    for own in (place for place in (origin, *origin.parents) if place.name == name):
        download = next((f for f in own.parents if f in typed or f.suffix == ".zip"), None)
        if download and download.stem != name and not own.exists():
            return True
        if glob.glob(f"{glob.escape(str(own))}*_assignsubmission_*"):
            return True
    return False


def _upgrade_duel(row: Any, source: dict[str, Any] | None, entries: list[Any]) -> Any:
    """The first duels stored no terms, and no outcome if they were killed."""
    if source:
        return source["duel"] | {"confirms": source.get("confirms"), "in_arena": "arena" in source}
    outcome = json.loads(row.outcome or "null") or _outcome_of(row, entries)
    outcome |= {"tournament": str(row.id), "finished": row.finished_at is not None}
    outcome |= {"withdrawn": [], "matches_needed": None}
    _run("UPDATE tournament SET outcome = ? WHERE id = ?", json.dumps(outcome), row.id)
    return {"equal_within": outcome["equal_within"], "fixed_length": True}


def _outcome_of(duel: Any, entries: list[Any]) -> dict[str, Any]:
    """From its matches, up to the first that is missing."""
    from ninehole import Rules
    from ninehole_server.model.kinds import DuelTerms
    from ninehole_server.model.matches import Fault, FaultCause, MatchKey, MatchRecord
    from ninehole_server.ratings.duel import DuelStats

    names, per_deal = [entry.name for entry in entries], 2 * (len(entries) - 1)
    rules, terms = Rules(**json.loads(duel.rules)), DuelTerms(fixed_length=True, method=1)
    stats = DuelStats((names[0], names[1]), rules, per_deal, terms)
    in_order = "SELECT * FROM match WHERE tournament_id = ? ORDER BY round, rotation"
    for number, match in enumerate(_rows(in_order, duel.id)):
        if divmod(number, per_deal) != (match.round, match.rotation):
            break
        seats = _rows("SELECT * FROM seat WHERE match_id = ? ORDER BY seat", match.id)
        faults = _rows("SELECT seat, hole, move, kind FROM fault WHERE match_id = ?", match.id)
        bots = tuple(names[seat.entry_number] for seat in seats)
        record = MatchRecord(
            key=MatchKey(0, match.round, match.rotation, bots, match.key),
            moves=zlib.decompress(match.moves),
            totals=tuple(seat.total for seat in seats),
            places=tuple(seat.place for seat in seats),
            forfeits=tuple(seat.seat for seat in seats if seat.forfeit),
            faults=tuple(Fault(f.seat, f.hole, f.move, FaultCause(f.kind, "")) for f in faults),
            holes=rules.holes,
        )
        stats.add(record)
    complete = duel.finished_at is not None and not any(entry.withdrawn for entry in entries)
    return stats.document(complete, duel.scheduled)

"""The SQLite file with every simulation of a study. docs/run-folder.md describes its tables."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from emd.engines import Simulation
from emd.errors import InputError, Place
from emd.rules.forms import Form
from emd.rules.rule import Rule

FORMAT_VERSION = 2

_SCHEMA = f"""
    BEGIN;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE rules (
        id INTEGER PRIMARY KEY, text TEXT NOT NULL, size INTEGER NOT NULL,
        presence TEXT NOT NULL, form TEXT NOT NULL, calibration TEXT NOT NULL,
        UNIQUE (text, calibration));
    CREATE TABLE decisions (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
    CREATE TABLE traces (
        rule TEXT NOT NULL, calibration TEXT NOT NULL, seed INTEGER NOT NULL, steps TEXT,
        failure TEXT, PRIMARY KEY (rule, calibration, seed));
    CREATE TABLE simulations (
        stage TEXT NOT NULL, run INTEGER NOT NULL, generation INTEGER NOT NULL,
        position INTEGER NOT NULL, rule INTEGER NOT NULL REFERENCES rules, seed INTEGER NOT NULL,
        parameters TEXT NOT NULL, engine TEXT NOT NULL, score REAL, failure TEXT, bound REAL,
        PRIMARY KEY (stage, run, generation, position));
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


class Slot(NamedTuple):
    """A simulation's place in the study."""

    stage: str
    run: int
    generation: int
    position: int


class Outcome(NamedTuple):
    """A score, or else the message of a failure."""

    score: float | None
    failure: str | None = None


class Stored(NamedTuple):
    slot: Slot
    rule: Rule
    seed: int
    outcome: Outcome
    bound: float | None = None  # a score above this is only what a hopeless run had reached

    @property
    def is_stopped(self) -> bool:
        score = self.outcome.score
        return score is not None and self.bound is not None and score > self.bound


class Failure(NamedTuple):
    """A message, and one of the simulations that gave it."""

    message: str
    simulations: int
    rule: str
    seed: int
    parameters: str  # those that were calibrated, as `--set` takes them


class Database:
    def __init__(self, path: Path) -> None:
        self._place = Place(str(path))
        self._connection = sqlite3.connect(path)
        try:
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if (
                version == 0
                and not self._connection.execute("SELECT 1 FROM sqlite_master").fetchone()
            ):
                self._connection.executescript(_SCHEMA)
            elif version != FORMAT_VERSION:
                raise sqlite3.DatabaseError(f"its format is {version}, not {FORMAT_VERSION}")
            self._connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
        except sqlite3.DatabaseError as error:
            self.close()
            if isinstance(error, sqlite3.OperationalError):  # the disk is at fault, not the file
                raise
            problem = f"emd cannot read this file ({error}). Upgrade emd, or choose another --out."
            raise InputError(problem, self._place) from None

    def close(self) -> None:
        self._connection.close()

    def facts(self) -> dict[str, str]:
        query = "SELECT name, value FROM facts WHERE name != 'finished' ORDER BY rowid"
        return dict(self._connection.execute(query))

    def mark_finished(self) -> None:
        """The finalists have been measured."""
        with self._connection:
            self._connection.execute("INSERT OR IGNORE INTO facts VALUES ('finished', 'True')")

    def is_finished(self) -> bool:
        query = "SELECT 1 FROM facts WHERE name = 'finished'"
        return bool(self._connection.execute(query).fetchone())

    def settle_facts(self, facts: Mapping[str, str]) -> dict[str, str]:
        """Store the facts if there are none yet, and return the stored ones."""
        stored = self.facts()
        if not stored:
            with self._connection:
                self._connection.executemany("INSERT INTO facts VALUES (?, ?)", facts.items())
        return stored or dict(facts)

    def enlarge(self, facts: Mapping[str, str], old_size: str) -> None:
        """The search has grown, so all that followed it is set aside, under other names."""
        with self._connection:
            self._connection.execute(
                "UPDATE simulations SET stage = stage || ' after ' || ?"
                " WHERE stage NOT IN ('search', 'experiment')"
                " AND stage NOT LIKE '% after %'",
                (old_size,),
            )
            self._connection.execute("DELETE FROM facts")
            self._connection.execute("DELETE FROM decisions")
            self._connection.executemany("INSERT INTO facts VALUES (?, ?)", facts.items())

    def decision(self, name: str) -> int | None:
        query = "SELECT (SELECT value FROM decisions WHERE name = ?)"
        (stored,) = self._connection.execute(query, (name,)).fetchone()
        return None if stored is None else int(stored)

    def decide(self, name: str, value: int) -> None:
        with self._connection:
            self._connection.execute("REPLACE INTO decisions VALUES (?, ?)", (name, value))

    def counts(self) -> Counter[str]:
        """Of the simulations in each stage."""
        query = "SELECT stage, count(*) FROM simulations GROUP BY stage"
        return Counter(dict(self._connection.execute(query)))

    def stopped(self) -> int:
        """How many simulations were stopped as hopeless."""
        query = "SELECT count(*) FROM simulations WHERE score > bound AND stage NOT LIKE ?"
        return int(self._connection.execute(query, ("% after %",)).fetchone()[0])

    def find(self, slot: Slot, rule: Rule) -> Outcome | None:
        row = self._connection.execute(
            "SELECT text, calibration, score, failure FROM simulations JOIN rules ON rule = id"
            " WHERE stage = ? AND run = ? AND generation = ? AND position = ?",
            slot,
        ).fetchone()
        if row and row[:2] != _key(rule):
            problem = (
                "This version of emd would search differently from here. Choose another --out."
            )
            raise InputError(problem, self._place)
        return Outcome(*row[2:]) if row else None

    def add(
        self, slot: Slot, rule: Rule, simulation: Simulation, engine: str, outcome: Outcome
    ) -> None:
        parameters, key = json.dumps(simulation.parameters), _key(rule)
        with self._connection:
            self._connection.execute(
                "INSERT OR IGNORE INTO rules (text, calibration, size, presence, form)"
                " VALUES (?, ?, ?, ?, ?)",
                (*key, rule.size, json.dumps(rule.presence), json.dumps(rule.form)),
            )
            self._connection.execute(
                "INSERT INTO simulations VALUES (?, ?, ?, ?,"
                " (SELECT id FROM rules WHERE text = ? AND calibration = ?), ?, ?, ?, ?, ?, ?)",
                (*slot, *key, simulation.seed, parameters, engine, *outcome, simulation.bound),
            )

    def stage(self, stage: str) -> Iterator[Stored]:
        """The simulations of one stage, in the order of their slots."""
        return self._select("stage = ?", stage)

    def with_seed(self, seed: int) -> Iterator[Stored]:
        return self._select("seed = ?", seed)

    def _select(self, condition: str, value: object) -> Iterator[Stored]:
        rules = {
            number: _rule(*cells)
            for number, *cells in self._connection.execute(
                f"SELECT * FROM rules WHERE id IN (SELECT rule FROM simulations WHERE {condition})",
                (value,),
            )
        }
        for *slot, number, seed, score, failure, bound in self._connection.execute(
            "SELECT stage, run, generation, position, rule, seed, score, failure, bound"
            f" FROM simulations WHERE {condition} ORDER BY stage, run, generation, position",
            (value,),
        ):
            yield Stored(Slot(*slot), rules[number], seed, Outcome(score, failure), bound)

    def failures(self) -> list[Failure]:
        """The commonest first, each with its shortest rule. The model's own line, which may be a
        mere placeholder, is left out: it is the one rule of size 0."""
        rows = self._connection.execute(
            "SELECT failure, count(*) OVER same, text, seed, calibration, row_number() OVER"
            " (same ORDER BY length(text), text, seed, calibration)"
            " FROM simulations JOIN rules ON rule = id"
            " WHERE failure IS NOT NULL AND size > 0"
            " WINDOW same AS (PARTITION BY failure) ORDER BY 2 DESC, 1"
        )
        return [Failure(*row) for *row, number in rows if number == 1]

    def engines(self) -> list[str]:
        query = "SELECT DISTINCT engine FROM simulations ORDER BY 1"
        return [engine for (engine,) in self._connection.execute(query)]

    def trace(self, rule: Rule, seed: int) -> list[list[float]] | str | None:
        """The study's series at each step, or the message of a failure, if either is stored."""
        row = self._connection.execute(
            "SELECT steps, failure FROM traces WHERE rule = ? AND calibration = ? AND seed = ?",
            (*_key(rule), seed),
        ).fetchone()
        return (row[1] or json.loads(row[0])) if row else None

    def add_trace(self, rule: Rule, seed: int, trace: list[list[float]] | str) -> None:
        cells = (None, trace) if isinstance(trace, str) else (json.dumps(trace), None)
        with self._connection:
            insert = "INSERT INTO traces VALUES (?, ?, ?, ?, ?)"
            self._connection.execute(insert, (*_key(rule), seed, *cells))


def _key(rule: Rule) -> tuple[str, str]:
    return rule.text, rule.settings


def _rule(text: str, size: int, presence: str, form: str, settings: str) -> Rule:
    parts, pairs = json.loads(form), (each.rpartition("=") for each in settings.split())
    calibration = tuple((name, float(value)) for name, _, value in pairs)
    return Rule(text, size, json.loads(presence), parts and Form.from_json(parts), calibration)

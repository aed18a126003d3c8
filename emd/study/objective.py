"""The [objective] table of a study: how one simulation's measurements become its score."""

import math
import runpy
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from emd.engines import Row
from emd.engines.base import Growth
from emd.errors import InputError, Place, SimulationError, suggest
from emd.files import read_text
from emd.model.tokens import Source, write_literal
from emd.study.series import Series, as_numbers
from emd.study.table import Table

type Scorer = Callable[[Any], float]  # of a pandas table

# Of the absolute differences. An exact sum is the same on every processor.
DISTANCES: dict[str, Callable[[Any], float]] = {
    "rmse": lambda gaps: math.sqrt(math.fsum((gaps * gaps).data) / len(gaps)),
    "mse": lambda gaps: math.fsum((gaps * gaps).data) / len(gaps),
    "mae": lambda gaps: math.fsum(gaps.data) / len(gaps),
    "l2": lambda gaps: math.sqrt(math.fsum((gaps * gaps).data)),
    "max": lambda gaps: float(gaps.max()),
}
# The same in NetLogo, for a run in progress: what a step does to a total, and the distance so far.
_SQUARES, _GAPS = "{total} + {gap} ^ 2", "{total} + abs {gap}"
_SO_FAR = {
    "rmse": (_SQUARES, "sqrt ({total} / {count})"),
    "mse": (_SQUARES, "{total} / {count}"),
    "mae": (_GAPS, "{total} / {count}"),
    "l2": (_SQUARES, "sqrt {total}"),
    "max": ("max list {total} abs {gap}", "{total}"),
}
MOST_WATCHED_STEPS = 10_000  # with observations from a file, which are written into the code
_LARGEST = 1e150  # beyond which a sum of squares may overflow


@dataclass(frozen=True)
class Reporter:
    """NetLogo code, run after the last step."""

    code: Source

    @property
    def reporters(self) -> tuple[Source, ...]:
        return (self.code,)

    @property
    def description(self) -> str:
        return self.code.text

    def score(self, rows: list[Row]) -> float:
        value = rows[-1][0]
        if not isinstance(value, float):
            problem = f"The objective must report a number, but gave {write_literal(value)[:60]}."
            raise SimulationError(problem, self.code.start)
        return value


@dataclass(frozen=True)
class Distance:
    """The weighted sum of each series' distance from its observations."""

    name: str
    targets: tuple[Series, ...]
    steps: int

    @cached_property
    def reporters(self) -> tuple[Source, ...]:
        codes = (pair for series in self.targets for pair in series.codes.items())
        return tuple(code for role, code in codes if role != "against")

    @property
    def description(self) -> str:
        return f"the {self.name} of {', '.join(series.name for series in self.targets)}"

    @cached_property
    def _observations(self) -> list[tuple[Any, Any] | None]:
        found = (series.observed and series.observed.values for series in self.targets)
        return [(np.array(list(v)), np.array(list(v.values()))) if v else None for v in found]

    def score(self, rows: list[Row]) -> float:
        columns, total = iter(as_numbers(rows, self.reporters, self.steps).T), 0.0
        for series, observations in zip(self.targets, self._observations, strict=True):
            simulated = next(columns)
            steps, observed = observations or (slice(None), next(columns))
            gaps = np.abs(simulated[steps] - observed)
            if not gaps.max() < _LARGEST:
                raise SimulationError("This series is too large.", series.codes["simulated"].start)
            total += series.weight * DISTANCES[self.name](gaps)
        return total

    def growth(self, place: Place) -> Growth:
        """It leaves out step 0 and the steps still to come, which can only add to the distance."""
        added, so_far = _SO_FAR[self.name]
        starts, updates, parts = [], [], []
        columns = (f"emd-measure-{index}" for index in range(len(self.reporters)))
        for number, series in enumerate(self.targets):
            total, simulated, count = f"emd-total-{number}", next(columns), self.steps + 1
            starts.append(f"let {total} 0")
            if series.observed:
                values, count = series.observed.values, len(series.observed.values)
                listed = write_literal([values.get(step, False) for step in range(self.steps + 1)])
                starts.append(f"let emd-observed-{number} {listed}")
                observed = f"item emd-step emd-observed-{number}"
            else:
                observed = next(columns)
            step = added.format(total=total, gap=f"({simulated} - {observed})")
            updates.append(f"if is-number? {observed} [ set {total} {step} ]")
            parts.append(f"{series.weight} * ({so_far.format(total=total, count=count)})")
        return Growth(" ".join(starts), " ".join(updates), " + ".join(parts), place)


@dataclass(frozen=True)
class Function:
    """Python code of the user's. It runs in the driver, so it need not be fit to be pickled."""

    load: Callable[[], Scorer]  # a run folder can be read without running its code
    description: str
    series: tuple[Series, ...]
    path: Path | None = None  # unless it was passed in

    @cached_property
    def reporters(self) -> tuple[Source, ...]:
        return tuple(code for series in self.series for code in series.codes.values())

    @cached_property
    def _function(self) -> Scorer:
        return self.load()

    def score(self, rows: list[Row]) -> float:
        function, table = self._function, self._table(rows)
        try:
            value: object = function(table)
        except InputError:
            raise
        except Exception as error:
            raise SimulationError(*_blame(error, function)) from None
        if not isinstance(value, Real) or not math.isfinite(value):
            shown = repr(value)[:60] if isinstance(value, Real | str | None) else type(value)
            problem = f"The objective must return one finite number, but gave {shown}."
            raise SimulationError(problem, Place(str(self.path or "objective")))
        return float(value)

    def _table(self, rows: list[Row]) -> Any:
        import pandas as pd

        steps, cells = range(len(rows)), iter(zip(*rows, strict=True))
        columns: dict[str, Any] = {}
        for series in self.series:
            for role in series.codes:
                name = series.name if role == "simulated" else f"{series.name} {role}"
                columns[name] = next(cells)
            if series.observed:
                values = series.observed.values
                columns[f"{series.name} observed"] = [values.get(step, math.nan) for step in steps]
        return pd.DataFrame(columns, pd.RangeIndex(len(rows), name="step"))


type Objective = Reporter | Distance | Function
OBJECTIVE_KEYS = ("minimize", "maximize", "grows")
PASSED_IN = "a Python function"


def read_objective(
    table: Table, series: tuple[Series, ...], steps: int, given: Scorer | None
) -> tuple[Objective, bool]:
    """The objective, and whether it is maximized. One that is given keeps the study's direction."""
    table = table.only(OBJECTIVE_KEYS)
    directions = [key for key in table.values if key != "grows"]
    if len(directions) != 1 and not (given and not directions):
        problem = 'Under [objective], give either minimize = "REPORTER" or maximize = "REPORTER".'
        raise InputError(problem, table.place)
    direction = next(iter(directions), "minimize")
    objective: Objective
    if given:
        objective = Function(lambda: given, PASSED_IN, series)
    elif not isinstance(table.values[direction], dict):
        objective = Reporter(table.code(direction))
    else:
        kind = table.table(direction).only(["distance", "function"])
        if len(kind.values) != 1:
            problem = 'Give either { distance = "rmse" } or { function = "FILE.py:NAME" }.'
            raise InputError(problem, kind.place)
        if "function" in kind.values:
            objective = _function(kind, series)
        elif direction == "maximize":
            raise InputError("A distance is to be small, so write 'minimize'.", kind.place)
        else:
            objective = _distance(kind, series, steps)
    if not objective.reporters:
        problem = 'A function scores the series. Add a [series.NAME] with simulated = "REPORTER".'
        raise InputError(problem, table.place)
    return objective, direction == "maximize"


def read_growth(table: Table, objective: Objective, maximize: bool) -> Growth | None:
    """How a run can tell its error so far, if the study says that this only grows."""
    table, place = table.only(), table.place_of("grows")
    if not table.get("grows", bool, False):
        return None
    if isinstance(objective, Function) and not objective.path:
        return None  # it was passed in, in place of the one that grows
    if maximize or isinstance(objective, Function):
        problem = "'grows' needs a reporter or a distance that is minimized. Remove it."
        raise InputError(problem, place)
    if isinstance(objective, Reporter):
        return Growth("", "", "emd-measure-0", place)
    if objective.steps > MOST_WATCHED_STEPS and any(each.observed for each in objective.targets):
        problem = f"With observations from a file, 'grows' allows {MOST_WATCHED_STEPS} steps."
        raise InputError(f"{problem} Remove it.", place)
    return objective.growth(place)


def _distance(table: Table, series: tuple[Series, ...], steps: int) -> Distance:
    name = table.get("distance", str).lower()
    if name not in DISTANCES:
        hint = suggest(name, DISTANCES) or f" There are: {', '.join(DISTANCES)}."
        raise InputError(f"There is no distance '{name}'.{hint}", table.place)
    targets = tuple(s for s in series if s.weight and (s.observed or "observed" in s.codes))
    if not targets:
        problem = 'A distance needs a [series.NAME] with observed = "FILE.csv" and some weight.'
        raise InputError(problem, table.place)
    return Distance(name, targets, steps)


def _function(table: Table, series: tuple[Series, ...]) -> Function:
    file, _, name = table.get("function", str).rpartition(":")
    if not file or not name.isidentifier():
        raise InputError('Name the function as "FILE.py:NAME".', table.place)
    path = table.path("function", file)
    read_text(path, table.place)

    def load() -> Scorer:
        try:
            names = runpy.run_path(str(path))
        except Exception as error:
            raise InputError(*_blame(error, path)) from None
        function: Scorer | None = names.get(name)
        if not callable(function):
            hint = suggest(name, [key for key, value in names.items() if callable(value)])
            raise InputError(f"{path} has no function '{name}'.{hint}", table.place)
        return function

    return Function(load, f"the function {name}", series, path)


def _blame(error: Exception, code: Scorer | Path) -> tuple[str, Place]:
    """The message, at the last line that ran in the user's own file."""
    file = getattr(getattr(code, "__code__", None), "co_filename", None)
    file = str(code) if isinstance(code, Path) else file or "objective"
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}", Place(file, error.lineno)
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f"{type(error).__name__}: {error}", Place(file, lines[-1] if lines else None)

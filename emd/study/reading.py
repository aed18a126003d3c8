"""Reading a study file, and checking it against its model."""

import math
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from emd.engines import Course, Experiment, Limits
from emd.errors import InputError, Place, suggest
from emd.files import bundled_models
from emd.model.annotations import OpenLine, read_open_line, safe_name
from emd.model.nlogo import Model, is_model, read_model
from emd.model.tokens import Literal, scan
from emd.ranges import Range
from emd.rules.forms import whole_if_it_is
from emd.study.data import read_data
from emd.study.objective import Distance, Reporter, Scorer, read_growth, read_objective
from emd.study.search import read_search
from emd.study.series import Series, read_series
from emd.study.study import Calibrated, Drawn, Parameter, Planted, Study
from emd.study.table import Table

CALIBRATED_KEYS = ("range", "step", "start", "within")
MAX_CALIBRATED = 100
MAX_STEPS = 100_000_000
MAX_MEASURED_STEPS = 1_000_000
TOP_KEYS = (
    *("model", "factors", "setup", "go", "steps", "stop"),
    *("objective", "series", "parameters", "search", "limits", "data", "planted"),
)


def load_study(
    name: str | Path,
    data_folder: str | Path | None = None,
    netlogo_home: str | Path | None = None,
    objective: Scorer | None = None,
) -> Study:
    """Read a bundled study or a study file, and find its data."""
    top = Table.read(_study_path(str(name))).only(TOP_KEYS)
    return _study(top, data_folder, netlogo_home, objective)


def load_stored_study(
    path: Path, copies: Mapping[str, Path], data_folder: Path, objective: Scorer | None
) -> Study:
    """Read a study with these copies of its files and data, wherever it says that they are."""
    top = Table.read(path, copies).only(TOP_KEYS)
    if "data" in top.values:
        folder = os.path.relpath(data_folder, path.parent)
        top.values["data"] = top.table("data").only().values | {"folder": folder}
    return _study(top, None, None, objective)


def _study(
    top: Table,
    data_folder: str | Path | None,
    netlogo_home: str | Path | None,
    scorer: Scorer | None,
) -> Study:
    factors = top.path("factors") if "factors" in top.values else None
    model = read_model(top.path("model"), top.place_of("model"), factors)
    parameters = _parameters(top.table("parameters").only(), model)
    series = read_series(top.table("series"))
    steps = _steps(top, series)
    objective, maximize = read_objective(top.table("objective"), series, steps, scorer)
    stop = top.code("stop") if "stop" in top.values else None
    if not isinstance(objective, Reporter) and steps > MAX_MEASURED_STEPS:
        problem = f"An objective that measures every step allows {MAX_MEASURED_STEPS} of them."
        raise InputError(problem, top.place_of("steps"))
    if stop and isinstance(objective, Distance) and not all(s.observed for s in objective.targets):
        problem = "A model that has stopped cannot report observations. Give them in a CSV file."
        raise InputError(problem, stop.start)
    search = read_search(top.table("search"))
    limits = top.table("limits").only([*asdict(Limits()), "failures"])
    open_line = read_open_line(model)
    data = None
    if "data" in top.values:
        data = read_data(top.table("data"), model, data_folder, netlogo_home)
    elif data_folder:
        raise InputError("This study has no [data] table, so leave out --data.", top.place)
    experiment = Experiment(
        model=model,
        setup=top.code("setup", "setup"),
        go=top.code("go", "go"),
        steps=steps,
        reporters=objective.reporters,
        final_only=isinstance(objective, Reporter),
        parameters=tuple(parameters),
        open_line=open_line,
        limits=_limits(limits),
        course=Course(stop, None, None) if stop else None,
        data=data,
        growth=read_growth(top.table("objective"), objective, maximize),
        summary=objective if isinstance(objective, Distance) else None,
    )
    return Study(
        path=Path(top.place.file),
        experiment=experiment,
        objective=objective,
        maximize=maximize,
        parameters=parameters,
        search=search,
        series=series,
        planted=_planted(top.table("planted"), open_line) if "planted" in top.values else None,
        most_failures=limits.fraction("failures", Study.most_failures),
    )


def _steps(top: Table, series: tuple[Series, ...]) -> int:
    """By default, up to the last observation."""
    ends = {max(each.observed.values): each.observed.last for each in series if each.observed}
    steps = top.whole("steps", 0, MAX_STEPS, max(ends, default=None))
    if ends and max(ends) > steps:
        problem = (
            f"This row is for step {max(ends)}, but the study has {steps} steps. Raise 'steps',"
            " remove the row, or give the number of the state after setup as 'first'."
        )
        raise InputError(problem, ends[max(ends)])
    return steps


def _study_path(name: str) -> Path:
    bundled = {path.stem: path for path in sorted(bundled_models().glob("*/*.toml"))}
    path = Path(name).expanduser()
    if is_model(path) or path.suffix.lower() == ".nls":
        raise InputError(f"{name} is NetLogo code. Give a study file, which 'emd init' can write.")
    if path.is_file():
        return path
    if name.lower() in bundled:
        return bundled[name.lower()]
    raise InputError(
        f"There is no study '{name}'.{suggest(name, bundled)}"
        f" Give the path of a .toml file, or one of: {', '.join(bundled)}."
    )


def _planted(table: Table, line: OpenLine) -> Planted:
    table = table.only(["rule", "presence"])
    source = table.code("rule")
    names = [factor.name for factor in line.factors if not factor.is_operator]
    given = table.table("presence").only(names)
    for word in (token.text for token in scan(source)):
        if word in names and word not in given.values:
            problem = f"The planted rule uses '{word}'. Add its coefficient to 'presence'."
            raise InputError(problem, given.place)
    presence = {safe_name(name): count for name in given.values if (count := _weight(given, name))}
    if not presence:
        problem = "Give the planted rule's factors, as presence = { FACTOR = COEFFICIENT, ... }."
        raise InputError(problem, given.place)
    return Planted(source, presence)


def _weight(table: Table, name: str) -> float:
    return whole_if_it_is(table.get(name, float))


def _parameters(table: Table, model: Model) -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for name, written in table.values.items():
        place = table.place_of(name)
        if isinstance(written, dict) and "range" in table.table(name).only().values:
            parameters[name] = _calibrated(name, table.table(name).only(CALIBRATED_KEYS), model)
            if sum(isinstance(each, Calibrated) for each in parameters.values()) > MAX_CALIBRATED:
                raise InputError(f"At most {MAX_CALIBRATED} parameters can have a range.", place)
        elif isinstance(written, dict):
            spec = table.table(name).only(["around", "within", "range"])
            parameters[name] = drawn = Drawn(spec.get("around", float), spec.fraction("within"))
            model.check_parameter(name, drawn.around, place)
        else:
            parameters[name] = value = as_literal(written, place)
            model.check_parameter(name, value, place)
    return parameters


def _calibrated(name: str, table: Table, model: Model) -> Calibrated:
    """It starts from the value saved in the model if that is in range, or else in the middle."""
    match table.values["range"]:
        case [int() | float() as low, int() | float() as high] if bool not in map(
            type, (low, high)
        ):
            step = table.get("step", float) if "step" in table.values else None
            allowed = Range.checked(float(low), float(high), step, table.place_of("range"))
        case _:
            problem = "'range' must be two numbers, as in range = [0.5, 1.5]."
            raise InputError(problem, table.place_of("range"))
    widget = model.widgets.inputs.get(name)
    if widget and widget.choices:
        problem = f"{name} is a chooser, so it cannot take a range. Make it a slider."
        raise InputError(problem, table.place)
    model.check_parameter(name, allowed.low, table.place)
    saved = widget.value if widget else None
    usual = allowed.at(0.5)
    if isinstance(saved, float) and saved in allowed:
        usual = allowed.nearest(saved) if step else saved
    if (start := table.get("start", float, usual)) not in allowed:
        raise InputError(f"'start' is {start:g}. Put it in the range.", table.place_of("start"))
    return Calibrated(allowed, start, table.fraction("within", 0.0))


def as_literal(value: Any, place: Place) -> Literal:
    """A Python value as NetLogo holds it."""
    value = value.tolist() if hasattr(value, "tolist") else value  # from NumPy
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float) and math.isfinite(value):
        return float(value)
    if isinstance(value, list | tuple):
        return tuple(as_literal(item, place) for item in value)
    raise InputError(f"Give a number, a text, true, false or a list, not {value}.", place)


def _limits(table: Table) -> Limits:
    usual = asdict(Limits())
    most = {"operations": 10**18, "turtles": 10**9, "megabytes": 10**6, "seconds": 10**6}
    return Limits(**{key: table.whole(key, 1, most[key], usual[key]) for key in usual})

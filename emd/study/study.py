"""What a study is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from emd.engines import Experiment, Row, Simulation
from emd.model.annotations import OpenLine
from emd.model.tokens import Literal, Source, write_literal
from emd.ranges import Range
from emd.rules.rule import Rule
from emd.seeds import fractions
from emd.study.objective import Function, Objective
from emd.study.search import SearchSettings
from emd.study.series import Series


@dataclass(frozen=True)
class Drawn:
    """A parameter that is drawn uniformly for each simulation."""

    around: float
    within: float  # as a fraction of `around`

    def value(self, fraction: float) -> float:
        return self.around * (1 + self.within * (2 * fraction - 1))

    def code(self) -> str:
        """The same in NetLogo."""
        around, within = write_literal(self.around), write_literal(self.within)
        return f"{around} * (1 + {within} * (2 * random-float 1 - 1))"


@dataclass(frozen=True)
class Calibrated:
    """A parameter that is tuned together with the rule."""

    range: Range
    start: float  # its value until then
    within: float = 0.0  # as for one that is drawn

    def at(self, value: float) -> float | Drawn:
        return Drawn(value, self.within) if self.within else value


type Parameter = Literal | Drawn | Calibrated
type Calibration = Iterable[tuple[str, float]]


@dataclass(frozen=True)
class Planted:
    """The rule that made a study's data. Its text is not parsed: the study gives its presence."""

    source: Source
    presence: dict[str, float]  # as in a Rule

    @property
    def rule(self) -> Rule:
        """Its size counts only the factors."""
        size = math.ceil(sum(map(abs, self.presence.values())))
        return Rule(self.source.text, size, self.presence)


@dataclass(frozen=True)
class Study:
    path: Path
    experiment: Experiment  # it measures what the objective needs
    objective: Objective
    maximize: bool = False
    parameters: dict[str, Parameter] = field(default_factory=dict)
    search: SearchSettings = field(default_factory=SearchSettings)
    series: tuple[Series, ...] = ()
    planted: Planted | None = None
    most_failures: float = 0.5  # as a share of the simulations

    @property
    def files(self) -> list[Path]:
        """The study file, the model, and all else that the two name as code or observations."""
        code = [Path(source.start.file) for source in self.experiment.model.sources]
        observed = [series.observed.path for series in self.series if series.observed]
        function = self.objective.path if isinstance(self.objective, Function) else None
        return [self.path, *code, *observed, *filter(None, [function])]

    @property
    def stop(self) -> Source | None:
        return self.experiment.course.until if self.experiment.course else None

    @property
    def open_line(self) -> OpenLine:
        assert self.experiment.open_line is not None
        return self.experiment.open_line

    def experiment_for(self, rules: Iterable[Source]) -> Experiment:
        """For rules from outside the grammar, which may use the open line's local variables."""
        return replace(self.experiment, open_line=self.open_line.for_rules(rules))

    @property
    def calibrated(self) -> dict[str, Calibrated]:
        return {name: p for name, p in self.parameters.items() if isinstance(p, Calibrated)}

    def uncalibrated(self, rule: Rule) -> Rule:
        """With each calibrated parameter at its start."""
        starts = tuple((name, each.start) for name, each in self.calibrated.items())
        return replace(rule, calibration=starts) if starts else rule

    def parameters_with(self, calibration: Calibration) -> dict[str, Literal | Drawn]:
        tuned = dict(calibration)
        return {
            name: each.at(tuned.get(name, each.start)) if isinstance(each, Calibrated) else each
            for name, each in self.parameters.items()
        }

    def simulation(
        self, rule: str, seed: int, calibration: Calibration = (), bound: float | None = None
    ) -> Simulation:
        """Rules that share a seed also share the drawn parameters."""
        draws = fractions(seed)
        values = {
            name: value.value(next(draws)) if isinstance(value, Drawn) else value
            for name, value in self.parameters_with(calibration).items()
        }
        return Simulation(seed, values, rule, bound)

    def score(self, rows: list[Row]) -> float:
        if self.experiment.summary:
            return float(rows[0][0])
        return self.objective.score(self.experiment.measurements(rows))

"""What an engine is asked, and what it promises."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from emd.errors import Place
from emd.files import cache_folder, write_whole
from emd.model.annotations import OpenLine
from emd.model.nlogo import Model
from emd.model.tokens import Literal, Source

ENGINE_NAMES = ("auto", "native", "netlogo")
# A reporter that shows the generator's state. Its first item shows a waiting normal draw.
GENERATOR = "(list random-normal 0 1 random-float 1)"

# Anything but a number or a boolean is measured as the text that NetLogo prints for it.
type Row = tuple[float | bool | str, ...]


@dataclass(frozen=True)
class Limits:
    """When a simulation counts as runaway. Only NetLogo is held to `seconds`, and only to it."""

    operations: int = 2_000_000_000  # in setup, or in one step
    turtles: int = 2_000_000
    megabytes: int = 1000
    seconds: int = 600


@dataclass(frozen=True)
class Course:
    """Runs go as in BehaviorSpace: a `stop` in go ends them. Each row then starts with its step."""

    until: Source | None  # a condition that ends the run, tested before each step
    measure_when: Source | None  # a condition for measuring a step
    afterwards: Source | None  # commands for the end of the run


@dataclass(frozen=True)
class Growth:
    """NetLogo code for an error that can only grow, by which a hopeless run is stopped. It may use
    `emd-step`, and each of the experiment's reporters as `emd-measure-0`, `emd-measure-1`, ..."""

    start: str  # commands that declare its variables
    update: str  # commands for the end of each step
    error: str  # a reporter of the error so far
    place: Place  # where the study says that it grows


@dataclass(frozen=True)
class Data:
    """Files that travel with an experiment. On each host the model reads a copy in the cache."""

    parameter: str  # the global that tells the model the folder
    texts: dict[str, str]

    @cached_property
    def folder(self) -> Path:
        key = hashlib.sha256(repr(self.texts).encode()).hexdigest()[:20]
        folder = cache_folder() / "data" / key
        for name, text in self.texts.items():
            copy = folder / name
            if not copy.is_file() or copy.read_bytes() != text.encode():
                write_whole(copy, text.encode())
        return folder


class Summary(Protocol):
    def score(self, rows: list[Row]) -> float: ...


@dataclass(frozen=True)
class Experiment:
    """What the simulations of one study have in common."""

    model: Model
    setup: Source
    go: Source
    steps: int
    reporters: tuple[Source, ...]
    final_only: bool
    parameters: tuple[str, ...] = ()  # the globals that each simulation sets
    open_line: OpenLine | None = None
    limits: Limits = Limits()
    course: Course | None = None
    data: Data | None = None
    growth: Growth | None = None
    summary: Summary | None = None  # the engine then gives only this score, to spare the driver

    def measuring(self, reporters: Iterable[Source], final_only: bool) -> Experiment:
        others = replace(self, reporters=tuple(reporters), final_only=final_only)
        return replace(others, summary=None, growth=None)

    def measurements(self, rows: list[Row]) -> list[Row]:
        """The rows with only the reporters' values."""
        return [row[1:] for row in rows] if self.course else rows

    def with_code(self, change: Callable[[Source], Source]) -> Experiment:
        """With a change made to all the NetLogo code, the model's included."""
        course = self.course
        return replace(
            self,
            model=replace(self.model, sources=tuple(map(change, self.model.sources))),
            setup=change(self.setup),
            go=change(self.go),
            reporters=tuple(map(change, self.reporters)),
            course=course and Course(*(each and change(each) for each in vars(course).values())),
        )


@dataclass(frozen=True)
class Simulation:
    seed: int
    parameters: Mapping[str, Literal] = field(default_factory=dict)
    rule: str = ""  # for an experiment with an open line
    bound: float | None = None  # for one with growth: the run ends once its error is above this


def numbers_of(label: str) -> str:
    """Whose numbers the engine with this name and version gives. NetLogo 7 changed `random`."""
    name, _, version = label.partition(" ")
    return f"NetLogo {version.partition('.')[0] if name == 'netlogo' else 6}"


class Engine(Protocol):
    """Simulates one experiment. Making an engine compiles the model, and may raise InputError.

    The same rule, parameters and seed give the same rows, whatever was simulated before, on
    all engines with the same `numbers_of`. Measuring does not advance the model's generator.
    """

    name: str
    version: str

    def check(self, rule: Source) -> None:
        """Raise InputError unless the rule compiles on the open line."""

    def simulate(self, simulation: Simulation) -> list[Row]:
        """A row after setup and one after each step, or the last alone.

        Raises SimulationError with NetLogo's message, after which the engine is still usable.
        """

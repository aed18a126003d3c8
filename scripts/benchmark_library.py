"""Time NetLogo's Sample Models on both engines, in one run. docs/performance.md has the results.

    NETLOGO_HOME=... python scripts/benchmark_library.py [tuned | untouched | MODEL]...

A simulation is `setup` and some steps of `go`, with the model's saved settings. The steps double
until NetLogo needs 0.15 s. What models print goes to standard error. It exits with 1 if any
results differ.
"""

import random
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from math import inf
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import psutil

from emd.engines import EngineChoice, Experiment, Limits, Row, Simulation
from emd.engines.base import GENERATOR
from emd.engines.install import require_netlogo
from emd.errors import EmdError, Place
from emd.model.nlogo import read_model
from emd.model.tokens import Source
from emd.workers import Job
from emd.workers.process import EngineProcess

# fmt: off
TUNED = {
    "grids": [
        "Fire", "Voting", "Fur", "Ising", "B-Z Reaction", "Erosion", "Percolation", "Segregation",
        "Prisoner's Dilemma Basic Evolutionary", "Daisyworld",
    ],
    "moving agents": [
        "Wolf Sheep Predation", "Flocking", "Ants", "Heatbugs", "Virus", "Traffic Basic",
        "GasLab Gas in a Box", "Rebellion", "Sugarscape 2 Constant Growback",
        "Wealth Distribution", "Artificial Anasazi", "Fireflies",
    ],
    "networks": [
        "Virus on a Network", "Preferential Attachment", "Giant Component", "Team Assembly",
        "Diffusion on a Directed Network", "Language Change",
    ],
    "lists": [
        "Minority Game", "Simple Genetic Algorithm", "Bidding Market", "Robby the Robot",
        "Prisoner's Dilemma N-Person Iterated",
    ],
}
# fmt: on
UNTOUCHED_COUNT, UNTOUCHED_SEED = 15, 2027
LEAST_SECONDS, MOST_STEPS = 0.15, 4096
WARM_UP_SECONDS = 7.0  # of processor time, most of it that of Java's compiler
STEADY_RUNS, SEEDS = 5, range(1, 8)
STEPS = "emd-step-count"
STATE = GENERATOR, "sum [ xcor + heading ] of turtles", "count links"


class Timing(NamedTuple):
    steps: int
    native: list[float]  # seconds, for each seed
    netlogo: list[float]
    is_identical: bool

    @property
    def ratios(self) -> list[float]:
        return [theirs / ours for ours, theirs in zip(self.native, self.netlogo, strict=True)]


def sample_models() -> dict[str, Path]:
    folder = require_netlogo(None).home / "models" / "Sample Models"
    return {path.stem: path for path in sorted(folder.rglob("*.nlogo"))}


def experiment_on(path: Path) -> Experiment:
    """The number of steps is a parameter, so that it can change while NetLogo stays warm."""
    model, place = read_model(path), Place("benchmark")
    model = replace(model, sources=(*model.sources, Source(f"globals [ {STEPS} ]", place)))
    run = f"let emd-kept {STEPS} setup repeat emd-kept [ go ] set {STEPS} emd-kept"
    state = tuple(Source(text, place) for text in STATE)
    limits = Limits(operations=2**60)
    return Experiment(
        model, Source(run, place), Source("", place), 0, state, True, (STEPS,), limits=limits
    )


def simulation(seed: int, steps: int) -> Simulation:
    return Simulation(seed, {STEPS: float(steps)})


def started(experiment: Experiment, engine: str) -> closing[EngineProcess]:
    return closing(EngineProcess(Job(experiment, EngineChoice(engine))))


def untouched(models: dict[str, Path]) -> Iterator[str]:
    """The other models that native runs, in a random order."""
    names = sorted(set(models).difference(*TUNED.values()))
    for name in random.Random(UNTOUCHED_SEED).sample(names, len(names)):
        buttons = {(b.code.strip(), b.runner) for b in read_model(models[name]).widgets.buttons}
        if {("setup", "observer"), ("go", "observer")} <= buttons:
            try:
                with started(experiment_on(models[name]), "native") as native:
                    native.simulate(simulation(1, 1))
            except EmdError:
                continue
            yield name


def timed(engine: EngineProcess, run: Simulation) -> tuple[float, list[Row]]:
    start = time.perf_counter()
    rows = engine.simulate(run)
    return time.perf_counter() - start, rows


def warmed(netlogo: EngineProcess) -> int:
    """Run until several runs in a row are no faster than an earlier one, and give the steps."""
    process = psutil.Process(netlogo.pid)
    steps, times, earliest = 1, list[float](), process.cpu_times().user + WARM_UP_SECONDS
    while True:
        times.append(timed(netlogo, simulation(0, steps))[0])
        earlier, latest = times[:-STEADY_RUNS], times[-STEADY_RUNS:]
        if times[-1] < LEAST_SECONDS and steps < MOST_STEPS:
            steps, times = 2 * steps, []
        elif process.cpu_times().user > earliest and min(latest) > 0.95 * min(earlier or [inf]):
            return steps


def measure(path: Path) -> Timing:
    """Each model has a NetLogo of its own. The engines take turns, so that noise hits both."""
    experiment = experiment_on(path)
    with started(experiment, "netlogo") as netlogo, started(experiment, "native") as native:
        netlogo.simulate(simulation(0, 1))
        native.simulate(simulation(0, 1))
        steps = warmed(netlogo)
        native.simulate(simulation(0, steps))
        runs = [simulation(seed, steps) for seed in SEEDS]
        pairs = [(timed(native, run), timed(netlogo, run)) for run in runs]
    ours, theirs = ([seconds for seconds, _ in side] for side in zip(*pairs, strict=True))
    return Timing(steps, ours, theirs, all(a[1] == b[1] for a, b in pairs))


def report(names: Iterable[str], models: dict[str, Path]) -> bool:
    """Print a table of medians over the seeds, and say whether all results were identical."""
    print("| Model | Steps | `native`, ms | NetLogo, ms | Ratio | Range |\n" + "|---" * 6 + "|")
    ratios, all_identical = [], True
    for name in names:
        timing = measure(models[name])
        ratios.append(median(timing.ratios))
        all_identical &= timing.is_identical
        print(
            f"| {name} | {timing.steps} | {1000 * median(timing.native):.1f}"
            f" | {1000 * median(timing.netlogo):.0f} | {ratios[-1]:.1f}"
            f" | {min(timing.ratios):.1f} to {max(timing.ratios):.1f} |"
            + ("" if timing.is_identical else " DIFFERENT"),
            flush=True,
        )
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}\n", flush=True)
    return all_identical


if __name__ == "__main__":
    library, words = sample_models(), sys.argv[1:] or ["tuned", "untouched"]
    groups: dict[str, Iterable[str]] = {
        "tuned": [name for names in TUNED.values() for name in names],
        "untouched": islice(untouched(library), UNTOUCHED_COUNT),
    }
    named = [word for word in words if word not in groups]
    tables = [groups[word] for word in words if word in groups] + [named] * bool(named)
    verdicts = [report(names, library) for names in tables]
    sys.exit(not all(verdicts))

"""Measure how busy a search keeps 48 workers, whose simulations are sleeps of uneven length.

python scripts/benchmark_workers.py
python -m scoop -n 48 scripts/benchmark_workers.py
"""

import random
import tempfile
import time
from contextlib import suppress
from typing import Any

import scoop

import emd
import emd.discovery
from emd.engines import Row, Simulation
from emd.search.course import run_study
from emd.workers.process import EngineProcess

WORKERS = 48


class FinishedError(Exception):
    """There is nothing to analyse."""


def sleep_length(seed: int) -> float:
    """Of 20 sleeps, the longest is about ten times the shortest."""
    return random.Random(seed).lognormvariate(-1.6, 0.6)


def start(process: EngineProcess) -> str:
    process.label = "native sleep"
    return "native"


def simulate(process: EngineProcess, simulation: Simulation) -> list[Row]:
    start(process)
    time.sleep(sleep_length(simulation.seed))
    return [(random.Random(simulation.rule).random(),)]


def timed_search(*arguments: Any) -> None:
    began, processor = time.perf_counter(), time.process_time()
    run_study(*arguments)
    seconds, database = time.perf_counter() - began, arguments[-1]
    stages = ("search", "choice", "measurement", "planted")
    sleeps = [sleep_length(each.seed) for stage in stages for each in database.stage(stage)]
    print(
        f"{len(sleeps)} sleeps in {seconds:.1f} s: {WORKERS} workers were"
        f" {sum(sleeps) / WORKERS / seconds:.1%} used. The driver worked"
        f" {1000 * (time.process_time() - processor) / len(sleeps):.2f} ms for each."
    )
    raise FinishedError


# SCOOP's workers import this file, and so sleep too.
setattr(emd.discovery, "run_study", timed_search)  # noqa: B010
for name, method in {"start": start, "simulate": simulate, "check": lambda *_: None}.items():
    setattr(EngineProcess, name, method)

if __name__ == "__main__":
    workers = None if scoop.IS_RUNNING else WORKERS
    with tempfile.TemporaryDirectory() as folder, suppress(FinishedError):
        emd.evolve(
            "demo",
            out=folder,
            method="paper",
            runs=8,
            generations=20,
            population=50,
            workers=workers,
        )

"""Measure the native engine beside real NetLogo, in one run. docs/performance.md has the results.

    python scripts/benchmark.py [PART...] [--paper-model FILE]

It needs the real valley's data, and for the comparisons NETLOGO_HOME. The paper's own model is
examples/ArtificialAnasazi in github.com/chathika/EvolutionaryModelDiscovery.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from emd.analysis.intervals import Interval, mean_interval
from emd.engines import EngineChoice, Experiment, Row, Simulation
from emd.errors import Place
from emd.model.annotations import read_open_line
from emd.model.nlogo import read_model
from emd.model.tokens import Source
from emd.rules.grammar import Grammar
from emd.rules.rule import rule_of
from emd.study import load_study
from emd.workers import Job
from emd.workers.process import EngineProcess

EVOLVE = str(Path(__file__).with_name("evolve.py"))
WARM_UPS = 3
QUALITY = "best-plot all-plots [ -> soil-quality ]"
PAPER_QUALITY = "get-max-one-of all-potential-farms compare-quality"
PAPER_SETUP = """
    set harvest-adjustment 0.64 set harvest-variance 0.44 set base-nutrition-need 185
    set min-death-age 40 set death-age-span 10 set min-fertility-ends-age 29
    set fertility-ends-age-span 5 set min-fertility 0.17 set fertility-span 0.03
    set maize-gift-to-child 0.47 set water-source-distance 11.5 setup"""


def code(text: str) -> Source:
    return Source(text, Place("benchmark"))


def timed(
    experiment: Experiment, engine: str, simulations: Sequence[Simulation], warm_up: Simulation
) -> tuple[Interval, list[list[Row]]]:
    """Milliseconds a simulation on a warm engine, and the results."""
    with closing(EngineProcess(Job(experiment, EngineChoice(engine)))) as process:
        for _ in range(WARM_UPS):
            process.simulate(warm_up)
        times, results = [], []
        for simulation in simulations:
            start = time.perf_counter()
            results.append(process.simulate(simulation))
            times.append(1000 * (time.perf_counter() - start))
    return mean_interval(times), results


def show(name: str, times: Interval) -> None:
    print(f"{name:<50} {times.mean:8.1f} ms ({times.low:.1f} to {times.high:.1f})", flush=True)


def compare(
    name: str, experiment: Experiment, simulations: Sequence[Simulation], warm_up: Simulation
) -> Interval:
    """Time both engines on the same simulations, and give NetLogo's time."""
    native, ours = timed(experiment, "native", simulations, warm_up)
    netlogo, theirs = timed(experiment, "netlogo", simulations, warm_up)
    show(f"{name}, native", native)
    show(f"{name}, NetLogo", netlogo)
    agreement = "identical" if ours == theirs else "DIFFERENT"
    print(
        f"  native is {netlogo.mean / native.mean:.1f} times as fast; the results are {agreement}"
    )
    return netlogo


@contextmanager
def evolving(
    kind: str, workers: int, *options: str
) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    """A running `emd evolve anasazi`, and its database."""
    launch = {
        "pool": ["-m", "emd", "evolve", "--workers", str(workers)],
        "SCOOP": ["-m", "scoop", "--host", "127.0.0.1", "-n", str(workers), EVOLVE],
    }[kind]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *launch, "anasazi", "--out", folder, *options]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as driver:
            yield driver, Path(folder, "simulations.sqlite")


def stored(database: Path) -> list[tuple[str, int]]:
    """The rule and seed of each simulation so far."""
    query = "SELECT text, seed FROM simulations JOIN rules ON rule = id ORDER BY seed, text"
    if database.exists():
        with closing(sqlite3.connect(database)) as connection, suppress(sqlite3.OperationalError):
            return connection.execute(query).fetchall()
    return []


def search(options: argparse.Namespace) -> None:
    """A real search from start to end, and a sample of its simulations on both engines."""
    sizes = ["--runs", "4", "--generations", str(options.generations), "--population", "50"]
    sizes += ["--method", "paper"]  # which runs every simulation to its end
    pace = {}
    for kind, workers in [("pool", 1), ("pool", 2), ("SCOOP", 1), ("SCOOP", 2)][: options.launches]:
        start = time.perf_counter()
        with evolving(kind, workers, *sizes) as (driver, database):
            driver.wait()
            seconds, done = time.perf_counter() - start, stored(database)
        pace[kind, workers] = 1000 * seconds / len(done)
        print(
            f"{kind} of {workers}: {len(done)} simulations in {seconds:.1f} s,"
            f" {pace[kind, workers]:.1f} ms each,"
            f" {pace[kind, 1] / pace[kind, workers]:.2f} times one worker",
            flush=True,
        )
    study = load_study("anasazi")
    warm_up = study.simulation(QUALITY, 0)
    sample = [study.simulation(*each) for each in random.Random(1).sample(done, options.sample)]
    searched = compare("A sample of that search", study.experiment, sample, warm_up)
    print(
        f"  the whole search on one worker is {searched.mean / pace['pool', 1]:.1f} times as fast"
    )
    seeds = range(1, options.sample + 1)
    runs = [study.simulation(QUALITY, seed) for seed in seeds]
    quality = compare("The rule Qual", study.experiment, runs, warm_up)
    if options.paper_model:
        model = read_model(options.paper_model)
        error, line = (code("L2-error"),), read_open_line(model)
        theirs = Experiment(model, code(PAPER_SETUP), code("go"), 550, error, True, open_line=line)
        runs = [Simulation(seed, {}, PAPER_QUALITY) for seed in seeds]
        paper, _ = timed(theirs, "netlogo", runs, runs[0])
        show("The rule Qual, the paper's model on NetLogo", paper)
        print(f"  this model on NetLogo is {paper.mean / quality.mean:.1f} times as fast")
        print(
            f"  the whole search on one worker is {paper.mean / pace['pool', 1]:.1f} times as fast"
        )


def start(options: argparse.Namespace) -> None:
    """From the command to the first stored simulation, with an empty cache and then again."""
    for kind in ("pool", "SCOOP"):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["EMD_CACHE"] = cache
            for attempt in ("first", "second", "third"):
                began = time.perf_counter()
                with evolving(kind, 2, "--runs", "1", "--generations", "1") as (driver, database):
                    while not stored(database) and driver.poll() is None:
                        time.sleep(0.02)
                    print(
                        f"{kind}, {attempt} start: {time.perf_counter() - began:.1f} s", flush=True
                    )
            del os.environ["EMD_CACHE"]


def new_rules(experiment: Experiment, engine: str, count: int) -> None:
    """One worker's time and resident memory, over different rules of a first generation."""
    study = load_study("anasazi")
    grammar, rules, sizes, times = Grammar(study.open_line), set[str](), [], []
    random.seed(1)
    with closing(EngineProcess(Job(experiment, EngineChoice(engine)))) as process:
        while len(rules) < count:
            rule = rule_of(grammar.half_and_half(4, 10), grammar).text
            if rule in rules:
                continue
            rules.add(rule)
            began = time.perf_counter()
            process.simulate(study.simulation(rule, len(rules)))
            times.append(1000 * (time.perf_counter() - began))
            if len(rules) % 1000 == 0:
                sizes.append(psutil.Process(process.pid).memory_info().rss // 2**20)
    show(f"A new rule on {engine}, with the restarts", mean_interval(times))
    print(f"  MB after each 1,000 rules: {' '.join(map(str, sizes))}", flush=True)


def memory(options: argparse.Namespace) -> None:
    new_rules(replace(load_study("anasazi").experiment, steps=50), "native", 10_000)


def overhead(options: argparse.Namespace) -> None:
    """All that the NetLogo engine adds: the rule is run once, and the model does nothing else."""
    setup = code("""
        set available-plots no-patches
        create-households 1 [
          set farm patch-here set parent nobody set grandparent nobody __ignore choose-plot
        ]""")
    rules_only = replace(load_study("anasazi").experiment, setup=setup, steps=0)
    new_rules(rules_only, "netlogo", 20_000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, start, memory, overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--paper-model", type=Path, metavar="FILE")
    parser.add_argument("--generations", type=int, default=20, help="of the timed search")
    parser.add_argument("--launches", type=int, default=4, help="how many of its ways to run")
    parser.add_argument("--sample", type=int, default=30, help="simulations timed on NetLogo")
    arguments = parser.parse_args()
    for chosen in arguments.parts or parts:
        parts[chosen](arguments)

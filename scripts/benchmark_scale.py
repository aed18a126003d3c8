"""Time and memory at ten times the size, on both engines. docs/performance.md has the results.

NETLOGO_HOME=... python scripts/benchmark_scale.py [agents | patches | code]...

Memory is the engine's resident size after its simulations. Each size has an engine of its own.
"""

import os
import re
import sys
import tempfile
import time
from dataclasses import replace

import psutil
from benchmark_library import experiment_on, sample_models, simulation, started, timed

from emd.engines import Experiment
from emd.model.tokens import Source

ENGINES, STEPS, RUNS = ("native", "netlogo"), 10, 4
LONG_MODEL = "Taxi Cabs"
GRAZING = """
    turtles-own [ energy ] patches-own [ grass ]
    to setup
      clear-all resize-world 0 {side} 0 {side}
      create-turtles {turtles} [ setxy random-xcor random-ycor ]
    end
    to go
      ask turtles [ rt random-float 90 fd 1 set energy energy + grass set grass 0 ]
      ask patches [ set grass grass + random-float 1 ]
      diffuse grass 0.5
    end"""


def megabytes(pid: int | None) -> int:
    return int(psutil.Process(pid).memory_info().rss) // 2**20


def with_code(experiment: Experiment, code: str) -> Experiment:
    first, *others = experiment.model.sources
    sources = Source(code, first.start), *others
    return replace(experiment, model=replace(experiment.model, sources=sources))


def grazing(turtles: int, patches: int, engines: tuple[str, ...] = ENGINES) -> None:
    code = GRAZING.format(turtles=turtles, side=round(patches**0.5) - 1)
    experiment = with_code(experiment_on(sample_models()["Fire"]), code)  # for its empty world
    cells, results = [], []
    for name in engines:
        with started(experiment, name) as engine:
            runs = [timed(engine, simulation(1, STEPS)) for _ in range(RUNS)]
            cells.append(f"{1000 * min(t for t, _ in runs):.0f} ms, {megabytes(engine.pid)} MB")
            results.append(runs[0][1])
    verdict = "" if results[0] == results[-1] else " DIFFERENT"
    print(
        f"| {turtles:,} turtles, {patches:,} patches | {' | '.join(cells)} |{verdict}", flush=True
    )


def agents() -> None:
    for turtles in (10**4, 10**5):
        grazing(turtles, 10**4)
    grazing(10**6, 10**4, ("native",))  # NetLogo takes minutes


def patches() -> None:
    for count in (40_000, 400_000):
        grazing(10**4, count)


def multiplied(text: str, copies: int) -> str:
    """With more copies of the procedures, under other names."""
    head = re.compile(r"^to(?:-report)?\s+([^\s\[;]+)", re.MULTILINE)
    names = "|".join(map(re.escape, head.findall(text)))
    name = re.compile(rf"(?<![^\s\[(])({names})(?![^\s\]);])", re.IGNORECASE)
    procedures = text[next(head.finditer(text)).start() :]
    return "\n".join([text, *(name.sub(rf"\1-copy{n}", procedures) for n in range(1, copies))])


def start_up(experiment: Experiment, name: str) -> tuple[float, int]:
    began = time.perf_counter()
    with started(experiment, name) as engine:
        engine.start()
        return time.perf_counter() - began, megabytes(engine.pid)


def code() -> None:
    """What a long model adds to the start of an engine with a short one."""
    models = sample_models()
    short, long = experiment_on(models["Fire"]), experiment_on(models[LONG_MODEL])
    with tempfile.TemporaryDirectory() as os.environ["EMD_CACHE"]:
        start_up(with_code(long, multiplied(long.model.sources[0].text, 1) + "\n"), "native")
        bases = {name: min(start_up(short, name) for _ in range(3))[0] for name in ENGINES}
        print(f"A short model starts in {bases['native']:.2f} s and {bases['netlogo']:.2f} s")
        for copies in (1, 10):
            text = multiplied(long.model.sources[0].text, copies)
            for label, name in (("compiled", "native"), ("cached", "native"), ("", "netlogo")):
                seconds, size = start_up(with_code(long, text), name)
                lines, added = len(text.splitlines()), seconds - bases[name]
                print(f"{lines:,} lines, {name} {label}: {added:.2f} s more, {size} MB", flush=True)
    del os.environ["EMD_CACHE"]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agents, patches, code)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

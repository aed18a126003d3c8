"""The default search against the paper's, on problems whose rule is known.

docs/search-benchmark.md has the method. Each search's result is kept in --out, so it resumes.
"""

import argparse
import json
import re
import shutil
import tomllib
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from emd.analysis.intervals import mean_interval
from emd.engines import Row, Simulation
from emd.engines.native import NativeEngine
from emd.files import write_whole
from emd.model.annotations import safe_name
from emd.rules.rule import is_collected_column
from emd.search.course import run_study
from emd.search.ranking import measured_finalists
from emd.seeds import derive_seed
from emd.store.database import Database
from emd.study import Study, load_study
from emd.workers.pool import Finished, Workers

MODELS = Path(__file__).with_name("search_problems")
RECORD_SEEDS, FRESH_SEEDS, TRUE_MEAN_SEEDS = 300, 300, 1000
TERM = re.compile(r"([+-]) (?:(\d+) \* )?([a-z-]+)")
PAPER_SIMULATIONS = 5000  # what the usual sizes come to


class Problem(NamedTuple):
    model: str
    agents: int  # the fewer, the noisier
    rule: str
    presence: dict[str, int]
    is_held_out: bool


PROBLEMS = {
    "foragers-40": Problem(
        "foragers",
        40,
        "2 * food + shelter - steepness",
        {"food": 2, "shelter": 1, "steepness": -1},
        is_held_out=False,
    ),
    "adopters-40": Problem(
        "adopters",
        40,
        "3 * peers + 2 * wealth - 2 * age",
        {"peers": 3, "wealth": 2, "age": -2},
        is_held_out=False,
    ),
    "fishers-20": Problem(
        "fishers",
        20,
        "stock + price - storm * fuel-cost",
        {"stock": 1, "price": 1, "storm": -1, "fuel-cost": -1, "[storm * fuel-cost]": -1},
        is_held_out=False,
    ),
    "foragers-10": Problem(
        "foragers",
        10,
        "shelter + water - 2 * rubble",
        {"shelter": 1, "water": 1, "rubble": -2},
        is_held_out=True,
    ),
    "adopters-150": Problem(
        "adopters",
        150,
        "3 * peers + education + land - 2 * remoteness",
        {"peers": 3, "education": 1, "land": 1, "remoteness": -2},
        is_held_out=True,
    ),
    "fishers-8": Problem(
        "fishers",
        8,
        "stock * price - storm",
        {"stock": 1, "price": 1, "storm": -1, "[stock * price]": 1},
        is_held_out=True,
    ),
    "fishers-10": Problem(
        "fishers",
        10,
        "price * moon - storm",
        {"price": 1, "moon": 1, "storm": -1, "[price * moon]": 1},
        is_held_out=True,
    ),
}


def terms_of(rule: str) -> list[str]:
    """Of a sum, each with its sign."""
    return re.split(r" (?=[+-] )", f"+ {rule}")


def planted_study(problem: Problem, folder: Path) -> Study:
    """Its record is the mean of many runs of the planted rule."""
    text = (MODELS / f"{problem.model}.toml").read_text(encoding="utf-8")
    path, record = folder / "study.toml", folder / "record.csv"
    write_whole(path, f"{text}\n[parameters]\nagents = {problem.agents}\n".encode())
    shutil.copy(MODELS / f"{problem.model}.nlogo", folder)
    if not record.exists():
        names = list(tomllib.loads(text)["series"])
        unfitted = path.with_name("unfitted.toml")
        unfitted.write_text(path.read_text().replace('"record.csv"', '"0"'))
        study = load_study(unfitted)
        codes = [series.codes["simulated"] for series in study.series]
        engine = NativeEngine(study.experiment.measuring(codes, final_only=False))
        runs = [study.simulation(problem.rule, seed) for seed in range(RECORD_SEEDS)]
        means = np.mean([engine.simulate(run) for run in runs], axis=0)
        write_whole(record, pd.DataFrame(means, columns=names).to_csv(index_label="step").encode())
    return load_study(path)


class Bench:
    """One problem's study. It stands in for the workers too, with an engine in this process."""

    def __init__(self, name: str, out: Path) -> None:
        self._study, self._folder = planted_study(PROBLEMS[name], out / name), out / name
        self._engine = NativeEngine(self._study.experiment)
        self._factors = [each.name for each in self._study.open_line.factors if not each.inputs]
        self._queue: deque[tuple[Hashable, Simulation]] = deque()
        self._means: dict[tuple[str, int], float] = {}

    def submit(self, key: Hashable, simulation: Simulation) -> None:
        self._queue.append((key, simulation))

    def collect(self) -> Finished:
        key, simulation = self._queue.popleft()
        return Finished(key, self._simulate(simulation), self._engine.name)

    def _simulate(self, simulation: Simulation) -> list[Row]:
        """Compiling a rule takes ten times as long as simulating it here. So a plain sum is written
        with a weight for every factor, and all such sums share their code."""
        terms = [TERM.fullmatch(term) for term in terms_of(simulation.rule)]
        weights = {t[3]: float(t[2] or 1) * int(f"{t[1]}1") for t in terms if t}
        if all(terms) and weights.keys() <= set(self._factors):
            text = " + ".join(f"{weights.get(name, 0)} * {name}" for name in self._factors)
            simulation = replace(simulation, rule=text)
        return self._engine.simulate(simulation)

    def fresh_mean(self, rule: str, count: int = FRESH_SEEDS) -> float:
        if (rule, count) not in self._means:
            seeds = (derive_seed(0, "benchmark", number) for number in range(count))
            runs = (self._simulate(self._study.simulation(rule, seed)) for seed in seeds)
            self._means[rule, count] = float(np.mean([self._study.score(rows) for rows in runs]))
        return self._means[rule, count]

    def search(self, method: str, simulations: int | None, seed: int) -> dict[str, Any]:
        """The first finalist, and what it cost."""
        path = self._folder / f"{method}-{simulations or 'usual'}-{seed}.json"
        if not path.exists():
            settings = self._study.search.changed(method=method, simulations=simulations)
            with closing(Database(Path(":memory:"))) as database:
                run_study(
                    replace(self._study, search=settings), seed, cast(Workers, self), database
                )
                stored = next(iter(measured_finalists(database).values()))
                rule = stored[0].rule
                scores = [each.outcome.score or 0.0 for each in stored]
                found = {"rule": rule.text, "presence": rule.presence, "size": rule.size}
                found |= mean_interval(scores)._asdict() | {"spent": database.counts().total()}
            found |= {"error": self.fresh_mean(rule.text)}
            write_whole(path, json.dumps(found).encode())
        return dict(json.loads(path.read_text(encoding="utf-8")))


def column(name: str) -> str:
    return name if is_collected_column(name) else safe_name(name)


def has_planted_factors(presence: dict[str, float], problem: Problem) -> bool:
    return all(presence.get(column(n), 0) * sign > 0 for n, sign in problem.presence.items())


def without_each_term(rule: str) -> Iterator[str]:
    terms = terms_of(rule)
    return (" ".join(["0", *terms[:n], *terms[n + 1 :]]) for n in range(len(terms)))


def compare(name: str, out: Path, seeds: int, budgets: Sequence[int]) -> Iterator[dict[str, Any]]:
    problem = PROBLEMS[name]
    own = set(map(column, problem.presence))
    bench = Bench(name, out)
    truth = bench.fresh_mean(problem.rule)
    weakest = min(map(bench.fresh_mean, without_each_term(problem.rule)))
    for method, budget in [("paper", None), *(("racing", each) for each in budgets)]:
        table = pd.DataFrame(bench.search(method, budget, n) for n in range(1, seeds + 1))
        if method == "paper":
            papers = table.error
        found = table.presence.map(lambda presence: has_planted_factors(presence, problem))
        clean = table.presence.map(lambda names: {n for n in names if n[0] != "["} <= own)
        yield {
            "problem": name,
            "held out": problem.is_held_out,
            "weakest term %": 100 * (weakest / truth - 1),
            "method": method,
            "simulations": table.spent.max(),
            "median excess %": 100 * (table.error.median() / truth - 1),
            "worst excess %": 100 * (table.error.max() / truth - 1),
            "p worse": mannwhitneyu(table.error, papers, alternative="greater").pvalue,
            "found": found.sum(),
            "and no decoy": (found & clean).sum(),
            "median size": table["size"].median(),
        }


def coverage(name: str, out: Path, searches: int, budget: int) -> int:
    """How many of the searches print an interval that holds their rule's true mean."""
    bench = Bench(name, out)
    found = (bench.search("racing", budget, seed) for seed in range(1, searches + 1))
    return sum(
        each["low"] <= bench.fresh_mean(each["rule"], TRUE_MEAN_SEEDS) <= each["high"]
        for each in found
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", metavar="|".join(PROBLEMS), default=list(PROBLEMS))
    parser.add_argument("--out", type=Path, default=Path("runs", "search-benchmark"))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--simulations", type=int, nargs="*", default=[PAPER_SIMULATIONS // 5])
    parser.add_argument("--coverage", action="store_true", help="check the printed intervals")
    options = parser.parse_args()
    if options.coverage:
        for name in options.problems:
            covered = coverage(name, options.out, options.seeds, options.simulations[0])
            print(f"{name}: {covered} of {options.seeds} intervals hold the true mean.")
        return
    tables = (compare(n, options.out, options.seeds, options.simulations) for n in options.problems)
    rows = [row for table in tables for row in table]
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.2f}".format))


if __name__ == "__main__":
    main()

"""The default search on the record of Long House Valley, with and without calibration.

docs/search-benchmark.md has the method. Each search is kept in --out, so it resumes.
"""

import argparse
import shutil
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from emd.analysis.intervals import mean_interval, with_interval
from emd.engines import EngineChoice
from emd.files import write_whole
from emd.progress import simulation_bar
from emd.ranges import Range
from emd.search.course import Stages
from emd.search.plans import Runner
from emd.search.ranking import BEST, on_shared_seeds
from emd.store.database import Database
from emd.study import Study, load_study
from emd.study.study import Calibrated, Drawn, Parameter
from emd.workers import Job, start_workers

FURTHER = "further"
VERSIONS = {"fixed": 20_000, "operators": 100_000, "calibrated": 25_000, "calibrated-exact": 25_000}
OPERATORS = Path(__file__).with_name("search_problems") / "anasazi-operators.nls"
RANGES = {
    "harvest-adjustment": Range(0.5, 1.5),
    "harvest-variance": Range(0, 0.5),
    "nutrition-per-person": Range(100, 200),
    "least-death-age": Range(26, 40),
    "death-age-span": Range(0, 15),
    "least-fertility": Range(0, 0.2),
    "fertility-span": Range(0, 0.1),
    "least-fertility-end": Range(26, 40),
    "fertility-end-span": Range(0, 15),
    "gift-to-child": Range(0, 0.5),
    "water-distance": Range(6, 24),
}


def with_operators(study: Study, folder: Path) -> Study:
    """A copy of the study whose factor file has products and thresholds too."""
    model = shutil.copytree(
        study.path.parent, folder / "netlogo_models" / "anasazi", dirs_exist_ok=True
    )
    factors = Path(study.open_line.factors[0].place.file)
    write_whole(folder / "factors" / factors.name, factors.read_bytes() + OPERATORS.read_bytes())
    return load_study(model / study.path.name)


def study_of(version: str, simulations: int, out: Path) -> Study:
    """Calibration starts from the paper's values. Only the exact version draws none of them."""
    study = load_study("anasazi")
    if version == "operators":
        study = with_operators(study, out / "anasazi-operators")
    parameters: dict[str, Parameter] = dict(study.parameters)
    for name, drawn in study.parameters.items():
        if version.startswith("calibrated") and isinstance(drawn, Drawn):
            within = drawn.within if version == "calibrated" else 0.0
            parameters[name] = Calibrated(RANGES[name], drawn.around, within)
    return replace(
        study, parameters=parameters, search=study.search.changed(simulations=simulations)
    )


def measure(study: Study, seed: int, path: Path, further: int, workers: int | None) -> None:
    job = Job(study.experiment, EngineChoice())
    with (
        closing(Database(path)) as database,
        start_workers(job, workers) as pool,
        simulation_bar(0) as bar,
    ):
        start, own = time.perf_counter(), time.process_time()
        stages = Stages(study, seed, pool, database, bar)
        bar.total = int(stages.budget.expected())
        finalists = stages.finalists()
        seconds, own = time.perf_counter() - start, time.process_time() - own
        best = finalists[database.decision(BEST) or 0]
        plan = on_shared_seeds([best], FURTHER, 0, further, seed)
        (outcomes,) = Runner(study, pool, database, bar).run([plan])
        scores = [each.score for each in outcomes[best] if each.score is not None]
        print(
            f"{path.stem}: {with_interval(*mean_interval(scores))} on {len(scores)} further seeds,"
            f" after {database.counts().total() - further} simulations, {database.stopped()} of"
            f" them stopped early, in {seconds:.0f} s, {own / seconds:.1%} of it in the driver.\n"
            f"  best: {best.label}\n  recommended: {finalists[0].text}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", choices=VERSIONS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--simulations", type=int, help=f"default: {VERSIONS}")
    parser.add_argument("--further", type=int, default=1000, help="seeds for the best finalist")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs", "search-benchmark"))
    options = parser.parse_args()
    simulations = options.simulations or VERSIONS[options.version]
    study = study_of(options.version, simulations, options.out)
    options.out.mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        path = options.out / f"anasazi-{options.version}-{study.search.simulations}-{seed}.sqlite"
        measure(study, seed, path, options.further, options.workers)


if __name__ == "__main__":
    main()

"""The main job: evolve a study's rules, rank the finalists, and analyse them."""

# Without this, `inspect.signature` fails on the types that are imported only for mypy.
from __future__ import annotations

import shlex
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emd.authoring.suspicions import unused
from emd.engines import EngineChoice
from emd.engines.base import numbers_of
from emd.errors import SimulationError
from emd.progress import say
from emd.rules.grammar import Grammar
from emd.search.course import run_study
from emd.search.experiments import with_original
from emd.search.failing import MostlyFailingError
from emd.search.follow_up import FollowUp
from emd.search.plans import outcome_of
from emd.search.preflight import preflight, sample_rules
from emd.seeds import check_seed
from emd.store.database import Database
from emd.store.folder import NUMBERS, PASSED_FUNCTION, open_run_folder
from emd.study import Study, load_study
from emd.study.objective import Scorer
from emd.workers import Job, Workers, start_workers

if TYPE_CHECKING:
    from emd.findings import Findings


def evolve(
    study: str | Path = "demo",
    *,
    out: str | Path | None = None,
    seed: int = 1,
    simulations: int | None = None,
    minutes: float | None = None,
    method: str | None = None,
    runs: int | None = None,
    generations: int | None = None,
    population: int | None = None,
    objective: Scorer | None = None,
    workers: int | None = None,
    data: str | Path | None = None,
    engine: str = "auto",
    netlogo_home: str | Path | None = None,
) -> Findings:
    """Run a study, a bundled name or a .toml file, into the run folder `out`.

    The same call on the same folder resumes, and so does one with more runs or generations. A
    budget, in `simulations` or `minutes`, replaces the study's sizes. `method` is "racing" or
    "paper". What is not given comes from the study. `objective` takes the place of the study's
    own: it is given a pandas table of one simulation's series, and returns the score.
    """
    check_seed(seed)
    choice_of_engine = EngineChoice(engine, netlogo_home)
    loaded = load_study(study, data, netlogo_home, objective)
    sizes = {"runs": runs, "generations": generations, "population": population}
    settings = loaded.search.changed(
        simulations=simulations, minutes=minutes, method=method, **sizes
    )
    loaded = replace(loaded, search=settings)
    grammar = Grammar(loaded.open_line)
    for doubt in unused(loaded, sample_rules(grammar)):
        say(f"Warning: {doubt}")
    experiment = with_original(loaded) if loaded.calibrated else loaded.experiment
    with ExitStack() as stack:
        with start_workers(Job(experiment, choice_of_engine), workers) as pool:
            preflight(loaded, grammar, pool.engine)
            facts = {"seed": str(seed), NUMBERS: numbers_of(pool.engine.label)}
            if objective:
                facts[PASSED_FUNCTION] = repr(_fingerprint(loaded, grammar, pool))
            folder = stack.enter_context(open_run_folder(Path(out) if out else None, loaded, facts))
            used = pool.engine.start()
            say(f"Evolving {_extent(loaded)} on the {used} engine, into {folder.path}")
            if loaded.calibrated:
                say(f"The original line is calibrated too, {_baseline(loaded)}.")
            try:
                run_study(loaded, seed, pool, folder.database)
            except MostlyFailingError as error:
                options = {"--data": data, "--engine": engine, "--netlogo-home": netlogo_home}
                raise _explained(error, folder.database, study, options) from None
        from emd.analyzing import conclude  # pandas and scikit-learn load slowly

        say("Analysing")
        return conclude(
            FollowUp(loaded, folder.database, pool.engine.job.engine, workers), folder.path
        )


def _extent(study: Study) -> str:
    settings, sizes = study.search, study.search.sizes
    if settings.minutes:
        return f"for {settings.minutes:g} minute{'s' * (settings.minutes != 1)}"
    if settings.simulations:
        return f"with {settings.simulations:,} simulations"
    return f"{sizes.runs} runs of {sizes.generations} generations of {sizes.population} rules"


def _baseline(study: Study) -> str:
    return "in half of that time" if study.search.minutes else "with as many simulations again"


def _fingerprint(study: Study, grammar: Grammar, pool: Workers) -> list[float | None]:
    """A function that is passed in is known by its scores, as it may read any data."""
    texts = list(sample_rules(grammar).values())[-3:]
    results = (pool.engine.result_of(study.simulation(text, 1)) for text in texts)
    return [outcome_of(study, result).score for result in results]


def _explained(
    error: MostlyFailingError, database: Database, study: str | Path, options: dict[str, Any]
) -> SimulationError:
    message, count, rule, seed, parameters = database.failures()[0]
    given = [f"{name}={value}" for name, value in options.items() if value not in (None, "auto")]
    given += [f"--set={setting}" for setting in parameters.split()]
    replay = shlex.join(["emd", "evaluate", str(study), "--rule", rule, f"--seeds={seed}", *given])
    return SimulationError(
        f"{error.finding}, so the study is stopped. The commonest error, {count} times, is:\n"
        f"{message}\nTo replay it:\n{replay}\n{error.remedy}".strip()
    )

"""Simulating without a search: one run of any model, and given rules on shared seeds.

The results are plain lists, so that the commands need not wait for pandas to load.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from emd.engines import EngineChoice, Experiment, Limits, Row, Simulation
from emd.errors import InputError, Place, require_at_least, suggest
from emd.model.nlogo import Model
from emd.model.tokens import Literal, Source
from emd.progress import simulation_bar
from emd.seeds import check_seed, derive_seed
from emd.study import Study, load_study
from emd.study.objective import Scorer
from emd.study.reading import as_literal
from emd.workers import Job, start_workers
from emd.workers.process import EngineProcess


class Replicate(NamedTuple):
    rule: str
    replicate: int
    seed: int
    score: float | None
    failure: str | None


def one_or_more(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def model_experiment(
    model: Model,
    parameters: Mapping[str, Any],
    setup: str,
    go: str,
    ticks: int,
    report: Sequence[str],
) -> tuple[Experiment, dict[str, Literal]]:
    """The experiment that a command's options describe, and its checked parameters."""
    require_at_least("ticks", ticks, 0)
    values = {name.lower(): as_literal(value, Place("--set")) for name, value in parameters.items()}
    for name, value in values.items():
        model.check_parameter(name, value, Place("--set"))
    experiment = Experiment(
        model=model,
        setup=Source(setup, Place("--setup")),
        go=Source(go if ticks else "", Place("--go")),
        steps=ticks,
        reporters=tuple(Source(text, Place(f"--report {text!r}")) for text in report),
        final_only=False,
        parameters=tuple(values),
    )
    return experiment, values


def run_model(
    model: Model,
    *,
    seed: int,
    parameters: Mapping[str, Any],
    setup: str,
    go: str,
    ticks: int,
    report: Sequence[str],
    final: bool,
    max_operations: int | None,
    engine: EngineChoice,
) -> list[Row]:
    """The measured rows, each with its step in front."""
    check_seed(seed)
    operations = Limits.operations if max_operations is None else max_operations
    require_at_least("max-operations", operations, 1)
    experiment, values = model_experiment(model, parameters, setup, go, ticks, report)
    limits = Limits(operations=min(operations, 10**18))
    experiment = replace(experiment, final_only=final, limits=limits)
    with closing(EngineProcess(Job(experiment, engine))) as process:
        rows = process.simulate(Simulation(seed, values))
    return [(step, *row) for step, row in enumerate(rows, ticks if final else 0)]


def _calibration(study: Study, parameters: Mapping[str, float]) -> list[tuple[str, float]]:
    pairs, place = [(name.lower(), value) for name, value in parameters.items()], Place("--set")
    for name, value in pairs:
        if name not in study.calibrated:
            hint = suggest(name, study.calibrated) or " Give it a value in the study file."
            raise InputError(f"The study gives '{name}' no range.{hint}", place)
        if not isinstance(as_literal(value, place), float):
            raise InputError(f"{name} must be a number, but is {value!r}.", place)
    return [(name, float(value)) for name, value in pairs]


def score_rules(
    study: str | Path,
    rules: Sequence[str],
    *,
    replicates: int,
    seed: int,
    seeds: Sequence[int],
    parameters: Mapping[str, float],
    objective: Scorer | None,
    workers: int | None,
    data: str | Path | None,
    engine: EngineChoice,
) -> list[Replicate]:
    """Each rule's replicates in turn. Every rule meets the same seeds and parameters."""
    from emd.search.plans import outcome_of

    for each in (seed, *seeds):
        check_seed(each)
    require_at_least("replicates", replicates, 1)
    if not rules:
        raise InputError("Give at least one rule.")
    loaded = load_study(study, data, engine.netlogo_home, objective)
    calibration = _calibration(loaded, parameters)
    seeds = [*map(int, seeds)] or [derive_seed(seed, "evaluate", n) for n in range(replicates)]
    tasks = [(rule, index, shared) for rule in rules for index, shared in enumerate(seeds)]
    sources = [Source(rule, Place(f"--rule {rule[:70]!r}")) for rule in rules]
    with start_workers(Job(loaded.experiment_for(sources), engine), workers) as pool:
        for source in sources:
            pool.engine.check(source)
        for number, (rule, _, shared) in enumerate(tasks):
            pool.submit(number, loaded.simulation(rule, shared, calibration))
        outcomes = {}
        with simulation_bar(len(tasks)) as bar:
            for _ in tasks:
                key, result, _ = pool.collect()
                outcomes[key] = outcome_of(loaded, result)
                bar.update()
    return [Replicate(*task, *outcomes[number]) for number, task in enumerate(tasks)]

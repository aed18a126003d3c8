"""Simulating what a report needs and the run folder lacks. If nothing, no engine starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from emd.engines import EngineChoice, Experiment
from emd.engines.base import numbers_of
from emd.errors import InputError, SimulationError
from emd.progress import say, simulation_bar
from emd.rules.rule import Rule
from emd.search.experiments import Experiments, all_at_once, with_original
from emd.search.plans import Runner
from emd.search.stages import EXPERIMENT
from emd.seeds import derive_seed
from emd.store.database import Database, Outcome
from emd.store.folder import NUMBERS
from emd.study import Study
from emd.study.series import as_numbers
from emd.workers import Job, Result, Workers, start_workers

MOST_TRACED_STEPS = 100_000


@dataclass(frozen=True)
class FollowUp:
    study: Study
    database: Database
    engine: EngineChoice
    workers: int | None

    @property
    def _seed(self) -> int:
        return int(self.database.facts()["seed"])

    def outcomes(self, experiments: Experiments) -> dict[Rule, list[Outcome]]:
        trials = experiments.trials(self._seed)
        found = [self.database.find(trial.slot, trial.rule) for trial in trials]
        outcomes = [outcome for outcome in found if outcome]
        if len(outcomes) < len(trials):
            say(f"Trying {len(experiments.rules)} rules on {experiments.replicates} more seeds")
            with (
                self._workers(with_original(self.study)) as pool,
                simulation_bar(len(trials)) as bar,
            ):
                (outcomes,) = Runner(self.study, pool, self.database, bar).run(
                    [all_at_once(trials)]
                )
        count = experiments.replicates
        return {rule: outcomes[n * count :][:count] for n, rule in enumerate(experiments.rules)}

    def traces(self, rules: Sequence[Rule], count: int) -> list[list[list[list[float]] | str]]:
        """For each rule and seed, every series' reporters at each step, or else what went wrong."""
        seeds = [derive_seed(self._seed, EXPERIMENT, number) for number in range(count)]
        keys = dict.fromkeys((rule, seed) for rule in rules for seed in seeds)
        if missing := [key for key in keys if self.database.trace(*key) is None]:
            reporters = tuple(code for each in self.study.series for code in each.codes.values())
            experiment = with_original(self.study).measuring(reporters, final_only=False)
            with self._workers(experiment) as pool:
                for number, (rule, seed) in enumerate(missing):
                    pool.submit(number, self.study.simulation(rule.text, seed, rule.calibration))
                finished = dict(pool.collect()[:2] for _ in missing)
            for number, key in enumerate(missing):
                self.database.add_trace(*key, _trace_of(finished[number], experiment))
        return [[self.database.trace(rule, seed) or "" for seed in seeds] for rule in rules]

    @contextmanager
    def _workers(self, experiment: Experiment) -> Iterator[Workers]:
        with start_workers(Job(experiment, self.engine), self.workers) as pool:
            pool.engine.start()
            if numbers_of(pool.engine.label) != (stored := self.database.facts()[NUMBERS]):
                problem = f"The study has the random numbers of {stored}. Use the same engine."
                raise InputError(problem)
            yield pool


def _trace_of(result: Result, experiment: Experiment) -> list[list[float]] | str:
    if isinstance(result, SimulationError):
        return str(result)
    try:
        rows = experiment.measurements(result)
        return list(as_numbers(rows, experiment.reporters, experiment.steps).tolist())
    except SimulationError as error:
        return str(error)

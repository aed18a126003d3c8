"""Running plans side by side on the workers, with the run folder as their memory.

A plan is a generator that yields a batch of trials and is sent their outcomes, in order. It
never sees which finished first, or which came from an earlier, interrupted start.
"""

import math
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from emd.engines import Simulation
from emd.errors import SimulationError
from emd.rules.rule import Rule
from emd.store.database import Database, Outcome, Slot
from emd.study import Study
from emd.workers import Result, Workers


class Trial(NamedTuple):
    slot: Slot
    rule: Rule
    seed: int
    bound: float | None = None  # the error at which to stop it as hopeless


type Plan[T] = Generator[list[Trial], list[Outcome], T]


def outcome_of(study: Study, result: Result) -> Outcome:
    try:
        if isinstance(result, SimulationError):
            raise result
        return Outcome(study.score(result))
    except SimulationError as error:
        return Outcome(None, str(error))


def loss(outcome: Outcome, maximize: bool) -> float:
    """Lower is better, and a failure loses to every score."""
    if outcome.score is None:
        return math.inf
    return -outcome.score if maximize else outcome.score


@dataclass(eq=False)
class _Running[T]:
    plan: Plan[T]
    trials: list[Trial]
    outcomes: dict[int, Outcome]
    submitted: dict[int, Simulation] = field(default_factory=dict)
    has_started: bool = False
    answer: T | None = None


class Runner:
    # Enough to keep hundreds of workers busy, and few enough for SCOOP's queues to stay quick.
    MOST_IN_FLIGHT = 1000

    def __init__(self, study: Study, workers: Workers, database: Database, bar: Any) -> None:
        self._study = study
        self._workers = workers
        self._database = database
        self._bar = bar
        self.spent = 0  # trials, whether simulated or found in the run folder
        self.simulated = 0
        self._waiting: deque[tuple[_Running[Any], int]] = deque()

    def run[T](self, plans: Sequence[Plan[T]]) -> list[T]:
        """Run the plans to their ends, and return what each returned."""
        running = [_Running(plan, [], {}) for plan in plans]
        unstarted = deque(running)
        in_flight = 0
        while unstarted or self._waiting or in_flight:
            if self._waiting and in_flight < self.MOST_IN_FLIGHT:
                key = each, index = self._waiting.popleft()
                _, rule, seed, bound = each.trials[index]
                simulation = self._study.simulation(rule.text, seed, rule.calibration, bound)
                each.submitted[index] = simulation
                self._workers.submit(key, simulation)
                in_flight += 1
            elif unstarted and not self._waiting:
                self._advance(unstarted.popleft())
            else:
                finished, result, engine = self._workers.collect()
                in_flight -= 1
                self._record(*cast(tuple[_Running[T], int], finished), result, engine)
        return [cast(T, each.answer) for each in running]

    def _record[T](self, each: _Running[T], index: int, result: Result, engine: str) -> None:
        slot, rule, *_ = each.trials[index]
        each.outcomes[index] = outcome = outcome_of(self._study, result)
        self._database.add(slot, rule, each.submitted.pop(index), engine, outcome)
        self.simulated += 1
        self._bar.update()
        self._advance(each)

    def _advance[T](self, each: _Running[T]) -> None:
        """While the plan's batch is complete, take its next."""
        while len(each.outcomes) == len(each.trials):
            outcomes = [each.outcomes[index] for index in range(len(each.trials))]
            try:
                each.trials = each.plan.send(outcomes) if each.has_started else next(each.plan)
            except StopIteration as end:
                each.answer = end.value
                return
            each.outcomes, each.has_started = {}, True
            self.spent += len(each.trials)
            for index, trial in enumerate(each.trials):
                if stored := self._database.find(trial.slot, trial.rule):
                    each.outcomes[index] = stored
                    self._bar.total -= 1
                else:
                    self._waiting.append((each, index))

"""Stopping a search in which most simulations fail, and go on failing.

One faulty factor can spoil nearly all of a first generation, and still be bred out. So a search is
stopped only once selection has had two generations, and has not helped. Whether it is stopped
does not depend on the order in which simulations finish.
"""

from collections import Counter
from dataclasses import dataclass
from typing import cast

from emd.search.plans import Plan
from emd.store.database import Outcome

WATCHED_RUNS = 4  # which run side by side, however many there are
LEAST_SIMULATIONS = 30
PROGRESS = 1.5  # times the successes of two generations ago


@dataclass
class MostlyFailingError(Exception):
    finding: str
    remedy: str = ""


class FailureWatch:
    def __init__(self, runs: int, most_share: float) -> None:
        self._runs, self._most_share = min(runs, WATCHED_RUNS), most_share
        self._reports: Counter[int] = Counter()  # each of these is by generation
        self._simulations: Counter[int] = Counter()
        self._successes: Counter[int] = Counter()
        self._all_simulations = self._all_failures = 0

    def watched[T](self, search: Plan[T], run: int) -> Plan[T]:
        return self._watched(search) if run < self._runs else search

    def _watched[T](self, search: Plan[T]) -> Plan[T]:
        trials, generation = next(search), 0
        while True:
            outcomes = (yield trials) or []
            self._note(generation, outcomes)
            try:
                trials, generation = search.send(outcomes), generation + 1
            except StopIteration as end:
                return cast(T, end.value)

    def _note(self, generation: int, outcomes: list[Outcome]) -> None:
        self._reports[generation] += 1
        self._simulations[generation] += len(outcomes)
        self._successes[generation] += sum(each.score is not None for each in outcomes)
        if self._reports[generation] < self._runs:
            return
        simulations, successes = self._simulations[generation], self._successes[generation]
        self._all_simulations += simulations
        self._all_failures += simulations - successes
        if (
            generation >= 2
            and self._all_simulations >= LEAST_SIMULATIONS
            and self._all_failures > self._most_share * self._all_simulations
            and simulations - successes > self._most_share * simulations
            and successes <= PROGRESS * self._successes[generation - 2]
        ):
            raise MostlyFailingError(
                f"{self._all_failures} of the first {self._all_simulations} simulations failed",
                "To go on regardless, set failures = 1 under [limits] in the study.",
            )

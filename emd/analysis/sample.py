"""The rows of a table, and how they depend on each other.

A search repeats its good rules, and breeds each run from the run's own past. So no row is
evidence on its own. Rules are held out whole, and errors are taken across independent *units*:
the runs if there are enough, and otherwise groups of whole rules.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emd.analysis.scores import Scores

type Array = NDArray[Any]

FOLDS = 5
LEAST_RULES = 20
LEAST_RUNS = 8
MOST_ROWS_OF_A_RULE = 25
_GROUPS = 8 * FOLDS
_MOST_UNITS = 100


@dataclass(frozen=True)
class Sample:
    """The rows are in an order that does not depend on the file's."""

    presence: pd.DataFrame
    score: Array
    maximize: bool
    rule: Array  # rules with the same presence count as one, since no factor tells them apart
    run: Array
    unit: Array
    fold: Array
    across: str  # "runs" or "rules"

    @classmethod
    def of(cls, scores: Scores) -> Sample:
        presence = scores.presence.sort_index(axis=1)
        rule, score = rule_numbers(presence), scores.without_luck.to_numpy()
        run = pd.factorize(scores.table.Run, sort=True)[0]
        order = np.lexsort((run, score, rule))
        rule, run = rule[order], run[order]
        group = np.random.default_rng(0).permutation(rule.max() + 1)[rule] % _GROUPS
        # Runs of very unlike sizes are worth fewer than their number.
        by_runs = len(run) ** 2 / np.sum(np.bincount(run) ** 2.0) > LEAST_RUNS - 2
        by_runs = by_runs and run.max() + 1 >= LEAST_RUNS
        return cls(
            presence=presence.iloc[order].reset_index(drop=True),
            score=score[order],
            maximize=scores.maximize,
            rule=rule,
            run=run,
            unit=run % _MOST_UNITS if by_runs else group,
            fold=group % FOLDS,
            across="runs" if by_runs else "rules",
        )

    @property
    def loss(self) -> Array:
        return -self.score if self.maximize else self.score

    @property
    def rules(self) -> int:
        return int(self.rule.max()) + 1

    @property
    def runs(self) -> int:
        return int(self.run.max()) + 1

    @property
    def units(self) -> int:
        return int(self.unit.max()) + 1

    def thinned(self) -> Sample:
        """At most MOST_ROWS_OF_A_RULE rows of each rule, spread evenly over its scores, which
        keeps its mean. A search that has converged would else be judged on a handful of rules."""
        sizes = np.bincount(self.rule)
        place = np.arange(len(self.rule)) - (sizes.cumsum() - sizes)[self.rule]
        share = MOST_ROWS_OF_A_RULE / sizes[self.rule]
        keep = np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5)
        return replace(
            self,
            presence=self.presence[keep].reset_index(drop=True),
            score=self.score[keep],
            rule=self.rule[keep],
            fold=self.fold[keep],
            run=pd.factorize(self.run[keep], sort=True)[0],
            unit=pd.factorize(self.unit[keep], sort=True)[0],
        )

    def by_unit(self, values: Array) -> Array:
        return np.bincount(self.unit, values, self.units)

    def within_runs(self, values: Array) -> Array:
        """Less the mean of each row's run."""
        means = pd.DataFrame(values).groupby(self.run).transform("mean").to_numpy()
        return np.asarray(values - means.reshape(values.shape))


def rule_numbers(presence: pd.DataFrame) -> Array:
    if presence.empty:
        return np.zeros(len(presence), int)
    return np.asarray(presence.groupby(list(presence.columns)).ngroup())


def shortfall(scores: Scores) -> str | None:
    """Why no factor can be weighed on this table, if none can."""
    rules = len(set(rule_numbers(scores.presence)))
    if rules < LEAST_RULES:
        return (
            f"too few rows: weighing the factors takes at least {LEAST_RULES} rules that differ in"
            f" presence, and the {len(scores.table)} scored rows hold {rules}"
        )
    if scores.table.Fitness.nunique() == 1:
        return f"a constant score: every rule has the Fitness {scores.table.Fitness.iloc[0]:g}"
    return None

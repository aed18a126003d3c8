"""The search's simulations as one table, in the established FactorScores.csv layout."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from emd.analysis.luck import seed_luck
from emd.analysis.scores import LEADING_COLUMNS, Scores, is_interaction
from emd.model.annotations import Factor, safe_name
from emd.store.database import Stored

# Nearly every rule may bring a new one, and the table would grow as the square of the search.
MOST_INTERACTIONS = 200


def ceiling(simulations: Sequence[Stored]) -> float:
    """A stopped run tells only that its error passed its bound. Up to the lowest such bound every
    score is known, so with all cut off there, stopped and finished runs are treated alike."""
    return min((each.bound or 0.0 for each in simulations if each.is_stopped), default=math.inf)


def search_scores(
    simulations: Sequence[Stored], factors: Iterable[Factor], maximize: bool
) -> Scores:
    """A row for each simulation that has a score; the failures stay in the database."""
    scored = [entry for entry in simulations if entry.outcome.score is not None]
    table, seeds = _table(scored, factors), [entry.seed for entry in scored]
    return Scores(table, maximize, luck=seed_luck(table, seeds) if seeds else None)


def _table(scored: Sequence[Stored], factors: Iterable[Factor]) -> pd.DataFrame:
    rules = {rule: number for number, rule in enumerate(dict.fromkeys(e.rule for e in scored))}
    own = [safe_name(factor.name) for factor in factors if not factor.is_operator]
    counts = Counter(name for rule in rules for name in rule.presence if is_interaction(name))
    common = sorted(counts, key=lambda name: (-counts[name], name))[:MOST_INTERACTIONS]
    columns = [*own, *sorted(common)]
    presence = np.array([[rule.presence.get(name, 0) for name in columns] for rule in rules])
    leading = [
        (slot.run, slot.generation, rule.text, end.score) for slot, rule, _, end, _ in scored
    ]
    rows = presence.reshape(len(rules), len(columns))[[rules[entry.rule] for entry in scored]]
    parts = pd.DataFrame(leading, columns=LEADING_COLUMNS), pd.DataFrame(rows, columns=columns)
    table = pd.concat(parts, axis=1)
    return table.assign(Fitness=table.Fitness.clip(upper=ceiling(scored)))

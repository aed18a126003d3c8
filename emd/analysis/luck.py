"""How easy each simulation's seed was, judged by the other rules that met it.

A seed can explain far more of a score than the rule does. It then hides the factors, and flatters
whatever a run with easy seeds happened to breed.
"""

import math
from collections.abc import Sequence

import pandas as pd

_PASSES = 10
_LEAST_CORRELATION, _LEAST_ERRORS = 0.2, 4  # for seeds to count; the second in standard errors


def seed_luck(table: pd.DataFrame, seeds: Sequence[int]) -> pd.Series | None:
    """For each row of a search's table, or None if seeds are not shared or matter little. Seeds are
    dealt at random within a generation, so comparing within it credits no rule's merit to them."""
    scores = table.Fitness.clip(*table.Fitness.quantile([0.05, 0.95]))
    seed = pd.Series(seeds, table.index)
    rows, luck = seed.map(seed.value_counts()), 0 * scores
    for _ in range(_PASSES):
        surprise = scores - (scores - luck).groupby([table.Run, table.Gen]).transform("mean")
        total = surprise.groupby(seed).transform("sum")
        luck = total / (rows + 1)
    others = (total - surprise) / rows
    joint, own, theirs = surprise @ others, surprise @ surprise, others @ others
    least = max(_LEAST_CORRELATION, _LEAST_ERRORS / math.sqrt(len(table)))
    return others * joint / theirs if joint > least * math.sqrt(own * theirs) else None

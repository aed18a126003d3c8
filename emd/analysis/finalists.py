"""The finalists beside the best of them, on seeds that all share. A failure is NaN."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from emd.analysis.experiments import paired_change, summary
from emd.analysis.intervals import is_within
from emd.analysis.sample import Array

BEST, AS_GOOD, UNCLEAR, WORSE = "best", "as good", "unclear", "worse"


def finalist_table(
    scores: Sequence[Array], best: int, margin: float, maximize: bool
) -> pd.DataFrame:
    """`best` is the place of the rule that won on earlier seeds, which need not win on these."""
    losses = [np.where(np.isnan(s), math.inf, -s if maximize else s).tolist() for s in scores]
    rows = []
    for place, own in enumerate(scores):
        change = paired_change(own, scores[best])
        if place == best:
            fit = BEST
        elif is_within(losses[place], losses[best], margin):
            fit = AS_GOOD
        else:
            is_worse = change["change_high"] < 0 if maximize else change["change_low"] > 0
            fit = WORSE if is_worse else UNCLEAR
        gap = {name.replace("change", "gap"): change[name] for name in change if name != "p"}
        rows.append(summary(own) | gap | {"fit": fit})
    return pd.DataFrame(rows)

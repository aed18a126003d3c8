"""The end of a long tuning, which goes by the scores themselves instead of their ranks.

To ranks, a rare disaster is just one more poor run. So they lead to values at which the usual run
is a little better, and the mean is worse. Scores see that, but need many more simulations.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from emd.search.plans import Plan

_GAIN = 1.3  # spreads that the centre would move if a pair's difference held no noise


def polishing(
    centre: Any,
    generations: Iterable[Any],
    ends: tuple[Any, Any],
    losses_at: Callable[[Any, list[int]], Plan[Any]],
) -> Plan[list[Any]]:
    """The centre after each generation of steps. A step is tried both ways, on one seed."""
    centres, squares = [], []
    for steps in generations:
        losses = yield from losses_at(centre + np.vstack([steps, -steps]), [*range(len(steps))] * 2)
        worst = max(losses[np.isfinite(losses)], default=0.0)  # which a failure counts as
        forth, back = np.minimum(losses, worst).reshape(2, -1)
        # Scaled by its own differences alone, a generation with a disaster would count for less.
        squares.append(np.mean((forth - back) ** 2))
        if scale := np.sqrt(np.mean(squares)):
            centre = (centre - _GAIN * (forth - back) @ steps / (scale * len(steps))).clip(*ends)
        centres.append(centre)
    return centres

"""The range of a number that the search tunes: a weight, a constant or a parameter."""

import math
from dataclasses import dataclass

from emd.errors import InputError, Place

_LARGEST = 1e15
_END = 0.02  # of the width


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    step: float | None = None  # between its values, from `low` on

    @classmethod
    def checked(cls, low: float, high: float, step: float | None, place: Place) -> Range:
        if not max(abs(low), abs(high)) < _LARGEST:
            raise InputError(f"A range must lie within ±{_LARGEST:g}.", place)
        if low > high:
            problem = f"The range from {low:g} to {high:g} is reversed. Put its lower end first."
            raise InputError(problem, place)
        if not high - low > 1e-12 * max(abs(low), abs(high), 1e-100):
            problem = (
                f"The range from {low:g} to {high:g} is empty, so there is nothing to tune."
                " Widen it, or give a fixed number."
            )
            raise InputError(problem, place)
        if step is not None and not 1e-9 * (high - low) <= step <= high - low:
            problem = f"'step' must be above 0, and at most the range's width of {high - low:g}."
            raise InputError(problem, place)
        return cls(low, high, step)

    @property
    def width(self) -> float:
        return self.high - self.low

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def is_at_end(self, value: float) -> bool:
        """With steps, the last value may lie short of `high`."""
        return min(value - self.low, self.nearest(self.high) - value) <= _END * self.width

    def nearest(self, value: float, digits: int = 3) -> float:
        """Without a step it is rounded to the digits that the width has, so that it reads well."""
        value = min(max(value, self.low), self.high)
        if self.step:
            steps = min(round((value - self.low) / self.step), int(self.width / self.step + 1e-9))
            value = round(self.low + steps * self.step, 6 - math.floor(math.log10(self.step)))
        else:
            value = round(value, digits - 1 - math.floor(math.log10(self.width)))
        return min(max(value, self.low), self.high) + 0.0  # which turns -0.0 into 0.0

    def at(self, fraction: float) -> float:
        return self.nearest(self.low + fraction * self.width)

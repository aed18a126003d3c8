"""Merging rankings that cannot be compared with each other."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest


def interleaved[T: Hashable](*rankings: Iterable[T]) -> list[T]:
    """The first of each, then the second of each, and so on, without repeats."""
    merged = dict.fromkeys(chain(*zip_longest(*rankings)))
    return [item for item in merged if item is not None]

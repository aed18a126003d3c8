"""The patches around a place, in exactly NetLogo's order, which decides later shuffles."""

from collections.abc import Iterator
from typing import Annotated, cast

from emd.compiler.runtime.agentsets import is_marked, new_mark, set_mark
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.stacks import push, push_if, reserve, stacks
from emd.compiler.runtime.topology import patch_beside
from emd.compiler.runtime.values import NOBODY, Located, Patch, Value, index_of
from emd.compiler.runtime.world import new_array, patch_numbered, patch_of, position_of, world
from emd.compiler.translator.intrinsics import ceil, floor, java_int, pick, words
from emd.compiler.translator.layout import WORD, Array, Struct
from emd.compiler.translator.markers import routine

SLACK = 1e-6  # more than any rounding of a coordinate, or of a cosine

_NEIGHBORS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1))
_CLOCKWISE = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
# fmt: off
_SECOND_RING = (
    (0, 2), (2, 0), (0, -2), (-2, 0), (1, 2), (2, 2), (2, 1), (2, -1),
    (2, -2), (1, -2), (-1, -2), (-2, -2), (-2, -1), (-2, 1), (-2, 2), (-1, 2),
)
# fmt: on


class Stencil(Struct):
    """What to add to a patch's index to reach those around it, starting with itself.

    Patches share one if they lie equally far from each edge, counting up to 2. In a tiny world a
    patch is no neighbour twice, nor its own. The first stencil is empty, for patches of no world.
    """

    with_4: int  # how many of `near` reach up to the last of `neighbors4`
    with_8: int
    with_24: int
    near: Annotated[Array[int], 9, "stencils"]
    wide: Annotated[Array[int], 25, "stencils"]


@routine
def make_stencils() -> None:
    world.stencils = new_array((1 + 3**4) * words(Stencil))
    world.stencil_numbers = new_array(world.patch_room // WORD)
    for row in range(world.height):
        for column in range(world.width):
            patch = patch_numbered(row * world.width + column)
            number = 9 * _nearness(row, world.height) + _nearness(column, world.width) + 1
            world.stencil_numbers[index_of(patch)] = number
            if not _stencil_of(patch).with_24:
                _fill_stencil(patch)


def _nearness(position: int, size: int) -> int:
    return 3 * min(position, 2) + min(size - 1 - position, 2)


def _stencil_of(patch: Patch) -> Stencil:
    return cast(Stencil, world.stencils + words(Stencil) * world.stencil_numbers[index_of(patch)])


@routine
def _fill_stencil(patch: Patch) -> None:
    """NetLogo lists the second ring in one way if it is whole, and in another if not."""
    stencil, base, mark = _stencil_of(patch), stacks.pile, new_mark()
    push_unmarked(patch, 0, 0, mark)
    _push_each(patch, _NEIGHBORS[:4], mark)
    stencil.with_4 = stacks.pile - base
    _push_each(patch, _NEIGHBORS[4:], mark)
    stencil.with_8 = _note_offsets(stencil.near, base)
    if _has_two_clear_rings(patch):
        _push_each(patch, _SECOND_RING, mark)
    else:
        stacks.pile, later_mark = base, new_mark()
        push_unmarked(patch, 0, 0, later_mark)
        for place in range(stencil.with_8):
            center = patch_numbered(index_of(patch) + stencil.near[place])
            _push_each(center, _CLOCKWISE, later_mark)
    stencil.with_24 = _note_offsets(stencil.wide, base)
    stacks.pile = base


def _note_offsets(offsets: Array[int], base: Array[Value]) -> int:
    for place in range(stacks.pile - base):
        offsets[place] = index_of(cast(Patch, base[place])) - index_of(cast(Patch, base[0]))
    return stacks.pile - base


def _push_each(center: Patch, steps: tuple[tuple[int, int], ...], mark: int) -> None:
    for dx, dy in steps:
        push_unmarked(center, dx, dy, mark)


@routine
def push_unmarked(agent: Located, dx: float, dy: float, mark: int) -> None:
    """Push and mark the patch at an offset, if there is one without the mark."""
    patch = patch_beside(agent, dx, dy)
    if isinstance(patch, Patch) and not is_marked(patch, mark):
        set_mark(patch, mark)
        push(patch)


def _has_two_clear_rings(patch: Patch) -> bool:
    x, y = position_of(patch)
    across = world.width >= 5 if world.wraps_x else world.min_x + 2 <= x <= world.max_x - 2
    along = world.height >= 5 if world.wraps_y else world.min_y + 2 <= y <= world.max_y - 2
    return across and along


def neighbors_of(agent: Located, count: int) -> Iterator[Patch]:
    """The count is 8 or 4."""
    patch = patch_of(agent)
    stencil = _stencil_of(patch)
    spend(count)
    for place in range(1, stencil.with_4 if count == 4 else stencil.with_8):
        yield patch_numbered(index_of(patch) + stencil.near[place])


@routine
def push_around(center: Located, radius: float, takes_empty: bool) -> None:
    """Push a square of patches that covers the circle, or those of them that turtles stand on."""
    if radius <= 2:
        stencil, is_small = _stencil_of(patch_of(center)), 0 < radius <= 1
        offsets = pick(is_small, stencil.near, stencil.wide)
        for place in range(stencil.with_8 if is_small else stencil.with_24):
            index = index_of(patch_of(center)) + offsets[place]
            push_if(patch_numbered(index), _is_wanted(index, takes_empty))
        return
    x, y = position_of(center)
    reach = radius + SLACK + (0.0 if takes_empty else 0.5)
    for top, bottom in _runs(world.max_y - y, reach, world.height, world.wraps_y):
        for row in range(top, bottom):
            for left, right in _runs(x - world.min_x, reach, world.width, world.wraps_x):
                _push_run(row * world.width + left, right - left, takes_empty)


def _push_run(first: int, count: int, takes_empty: bool) -> None:
    spend(count)
    base, kept = reserve(count), 0
    for index in range(first, first + count):
        base[kept] = patch_numbered(index)
        kept += int(_is_wanted(index, takes_empty))
    stacks.pile = base + kept


def _is_wanted(index: int, takes_empty: bool) -> bool:
    return takes_empty | (world.first_here[index] is not NOBODY)


def _runs(middle: float, reach: float, size: int, wraps: int) -> Iterator[tuple[int, int]]:
    """The rows or columns within reach of a position, in rising order: one run, or two."""
    low, high = java_int(ceil(middle - reach)), java_int(floor(middle + reach)) + 1
    start, stop, restart = max(low, 0), min(high, size), size
    if wraps and high - low >= size:
        start, stop = 0, size
    elif wraps and low < 0:
        restart = low + size
    elif wraps and high > size:
        start, stop, restart = 0, high - size, start
    for run in range(2 if restart < size else 1):
        yield restart if run else start, size if run else stop

"""Coordinates, distances and headings, in a world that may wrap along either axis."""

import math
from typing import Annotated

from emd.compiler.runtime import strictmath
from emd.compiler.runtime.values import NOBODY, Located, Nobody, Patch, Turtle
from emd.compiler.runtime.world import patch_in, position_of, world
from emd.compiler.translator.intrinsics import floor, fmod, rarely, sqrt
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import Failure, inlinable, routine, routine_with, state

INFINITESIMAL = 3.2e-15
TO_RADIANS, TO_DEGREES = 0.017453292519943295, 57.29577951308232


class Compass(Struct):
    """For whole headings, with values too small to matter made 0."""

    sines: Annotated[Array[float], 360]
    cosines: Annotated[Array[float], 360]


compass = state(Compass)


@routine
def fill_compass() -> None:
    for heading in range(0 if compass.cosines[0] else 360):  # once is enough
        compass.sines[heading] = cleaned(strictmath.sin(heading * TO_RADIANS))
        compass.cosines[heading] = cleaned(strictmath.cos(heading * TO_RADIANS))


def cleaned(component: float) -> float:
    return 0.0 if abs(component) < INFINITESIMAL else component


def direction(heading: float) -> tuple[float, float]:
    """The x and y of one step, for a heading from 0 up to 360."""
    whole = int(heading)
    if whole == heading:
        return compass.sines[whole], compass.cosines[whole]
    return strictmath.sin_and_cos(heading * TO_RADIANS)


def own_direction(turtle: Turtle) -> tuple[float, float]:
    whole = int(turtle.heading)
    if whole == turtle.heading:
        return compass.sines[whole], compass.cosines[whole]
    if turtle.aim != turtle.heading:
        _take_aim(turtle)
    return turtle.aim_x, turtle.aim_y


@routine
def _take_aim(turtle: Turtle) -> None:
    turtle.aim = turtle.heading
    turtle.aim_x, turtle.aim_y = direction(turtle.heading)


@inlinable
def modulo(x: float, period: float) -> float:
    """Java's `%` for a positive period. The usual case, one turn too far, is exact without it."""
    rest = x - (period if x >= period else 0.0)
    return fmod(x, period) if rarely(not abs(rest) < period) else rest


@inlinable
def normal_heading(heading: float) -> float:
    turned = heading - (-360.0 if heading < 0 else 360.0 if heading >= 360 else 0.0)
    return _far_heading(heading) if rarely(not 0 <= turned < 360) else turned


@routine
def _far_heading(heading: float) -> float:
    return modulo(modulo(heading, 360) + 360, 360)


@routine
def wrapped(position: float, low: float, high: float) -> float:
    if position >= high:
        return low + modulo(position - high, high - low)
    if position < low:
        result = high - modulo(low - position, high - low)
        return result if result < high else low
    return position


def _within(position: float, low: float, high: float, wraps: int) -> float:
    if rarely(not low <= position < high):
        return wrapped(position, low, high) if wraps else math.nan
    return position


def inside(x: float, y: float) -> tuple[float, float, bool]:
    """The point, wrapped, and whether the world has it."""
    new_x = _within(x, world.left, world.right, world.wraps_x)
    new_y = _within(y, world.bottom, world.top, world.wraps_y)
    return new_x, new_y, new_x == new_x and new_y == new_y


def _nearest_whole(position: float, most: int) -> int:
    return min(int(floor(position + 0.5)), most)  # the sum can round up, past the edge


def patch_under(x: float, y: float) -> Patch:
    """For a point inside the world."""
    return patch_in(_nearest_whole(x, world.max_x), _nearest_whole(y, world.max_y))


@routine_with("alwaysinline")
def patch_at(x: float, y: float) -> Patch | Nobody:
    new_x, new_y, exists = inside(x, y)
    return patch_under(new_x, new_y) if exists else NOBODY


def patch_beside(agent: Located, dx: float, dy: float) -> Patch | Nobody:
    x, y = position_of(agent)
    return patch_at(x + dx, y + dy)


@routine
def patch_toward(agent: Located, heading: float, distance: float) -> Patch | Nobody:
    return _patch_along(agent, distance, *direction(normal_heading(heading)))


@routine
def patch_before(turtle: Turtle, distance: float) -> Patch | Nobody:
    return _patch_along(turtle, distance, *own_direction(turtle))


def _patch_along(agent: Located, distance: float, dx: float, dy: float) -> Patch | Nobody:
    return patch_beside(agent, distance * cleaned(dx), distance * cleaned(dy))


def distance_to(agent: Located, x: float, y: float) -> float:
    return sqrt(_squared_distance(agent, x, y))


def is_within(agent: Located, x: float, y: float, radius: float) -> bool:
    """The root is needed only where rounding could decide."""
    square, limit = _squared_distance(agent, x, y), radius * radius
    if rarely(limit < square <= limit * (1 + 1e-15)):
        return sqrt(square) <= radius
    return square <= limit


def _squared_distance(agent: Located, x: float, y: float) -> float:
    own_x, own_y = position_of(agent)
    across, along = abs(x - own_x), abs(y - own_y)
    dx, dy = min(across, abs(world.span_x - across)), min(along, abs(world.span_y - along))
    return dx * dx + dy * dy


def bearing(dx: float, dy: float) -> float:
    """The heading of an offset that is not 0, 0."""
    if dy == 0:
        return 90.0 if dx > 0 else 270.0
    if dx == 0:
        return 0.0 if dy > 0 else 180.0
    return modulo(270 + (math.pi + strictmath.atan2(-dy, dx)) * TO_DEGREES, 360)


def offset_to(agent: Located, x: float, y: float) -> tuple[float, float]:
    """Without wrapping, for a point that must be elsewhere."""
    own_x, own_y = position_of(agent)
    if own_x == x and own_y == y:
        raise Failure(
            f"No heading is defined from a point ({x:grouped},{y:grouped}) to that same point."
        )
    return x - own_x, y - own_y


@routine
def heading_to(agent: Located, x: float, y: float) -> float:
    """By the shortest way."""
    dx, dy = offset_to(agent, x, y)
    across, along = world.width / 2, world.height / 2
    return bearing(
        _within(dx, -across, across, 1) if world.wraps_x else dx,
        _within(dy, -along, along, 1) if world.wraps_y else dy,
    )

"""Finding patches and turtles by where they are."""

from collections.abc import Iterator
from typing import Any, TypeAlias, cast

from emd.compiler.primitives.arithmetic import valid
from emd.compiler.primitives.registry import Agents, Expression, Fixed, Places, reporter
from emd.compiler.runtime.agentsets import (
    alive,
    is_member,
    is_of_breed,
    membership,
    new_mark,
    popped_set,
)
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.neighborhoods import SLACK, neighbors_of, push_around, push_unmarked
from emd.compiler.runtime.stacks import push, push_if, stacks
from emd.compiler.runtime.topology import (
    bearing,
    direction,
    distance_to,
    heading_to,
    is_within,
    offset_to,
    own_direction,
    patch_at,
    patch_before,
    patch_beside,
    patch_toward,
)
from emd.compiler.runtime.turtles import turtles_on
from emd.compiler.runtime.values import (
    Agent,
    Agentset,
    Anyone,
    Link,
    Linkset,
    List,
    Located,
    LocatedSet,
    Nobody,
    Observer,
    Patch,
    Patchset,
    Turtle,
    Turtleset,
    Value,
    is_dead,
    tidy,
)
from emd.compiler.runtime.world import patch_in, patch_of, position_of, world
from emd.compiler.translator.intrinsics import (
    array_of,
    ceil,
    is_known,
    member_like,
    sample_of,
    sqrt,
)
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import NAME, Failure, routine

# The radius, half of the angle, the cosine of that, and the x and y of a step ahead
Cone: TypeAlias = tuple[float, float, float, float, float]


@reporter("patch")
def patch(x: float, y: float) -> Patch | Nobody:
    return patch_at(x, y)


@reporter("patch-at")
def patch_at_offset(self: Located, dx: float, dy: float) -> Patch | Nobody:
    return patch_beside(self, dx, dy)


@reporter("patch-here")
def patch_here(self: Turtle) -> Patch:
    return self.patch


@reporter("patch-ahead")
def patch_ahead(self: Turtle, distance: float) -> Patch | Nobody:
    return patch_before(self, distance)


@reporter("patch-left-and-ahead")
def patch_left_and_ahead(self: Turtle, angle: float, distance: float) -> Patch | Nobody:
    return patch_toward(self, self.heading - angle, distance)


@reporter("patch-right-and-ahead")
def patch_right_and_ahead(self: Turtle, angle: float, distance: float) -> Patch | Nobody:
    return patch_toward(self, self.heading + angle, distance)


@reporter("patch-at-heading-and-distance")
def patch_at_heading(self: Located, heading: float, distance: float) -> Patch | Nobody:
    return patch_toward(self, heading, distance)


@reporter("can-move?")
def can_move(self: Turtle, distance: float) -> bool:
    return isinstance(patch_ahead(self, distance), Patch)


@reporter("neighbors")
def neighbors(self: Located) -> Iterator[Patch]:
    return neighbors_of(self, 8)


@reporter("neighbors4")
def neighbors4(self: Located) -> Iterator[Patch]:
    return neighbors_of(self, 4)


@reporter("sum of neighbors", block_runners=0)
def sum_of_neighbors(variable: Expression, around: Agents) -> float:
    total = 0.0
    for neighbor in around:
        value = variable(neighbor)
        if not isinstance(value, float):
            raise Failure(
                f"Can't find the sum of a list that contains non-numbers {value} is a {value:type}."
            )
        total += value
    return valid(total)


@reporter("patch column")
def patch_column(x: float) -> Iterator[Patch]:
    if world.min_x <= x <= world.max_x and int(x) == x:
        spend(world.height)
        for y in range(world.min_y, world.max_y + 1):
            yield patch_in(int(x), y)


@reporter("patch row")
def patch_row(y: float) -> Iterator[Patch]:
    if world.min_y <= y <= world.max_y and int(y) == y:
        spend(world.width)
        for x in range(world.min_x, world.max_x + 1):
            yield patch_in(x, int(y))


@reporter("<breeds>-here")
def turtles_here(self: Located, breed: Fixed) -> Iterator[Turtle]:
    for turtle in turtles_on(patch_of(self)):
        if is_of_breed(turtle, breed):
            yield turtle


@reporter("<breeds>-at")
def turtles_at(self: Located, breed: Fixed, dx: float, dy: float) -> Iterator[Turtle]:
    there = patch_beside(self, dx, dy)
    if isinstance(there, Patch):
        for turtle in turtles_here(there, breed):
            yield turtle


@reporter("<breeds>-on")
def turtles_upon(breed: Fixed, target: Places) -> Iterator[Turtle]:
    """A turtle comes once for each of the targets that shares its patch."""
    for agent in target if is_known(target) else _each(target):
        for turtle in turtles_here(cast(Located, agent), breed):
            yield turtle


def _each(target: Located | LocatedSet) -> Iterator[Agent]:
    if is_known(isinstance(target, Agentset)):
        for agent in target if isinstance(target, Agentset) else (alive(target),):
            yield agent
        return
    items, length = _as_items(target)
    spend(length)
    for index in range(length):
        if not is_dead(items[index]):
            yield member_like(target, items[index])


def _as_items(target: Located | LocatedSet) -> tuple[Array[Value], int]:
    if not isinstance(target, Agentset):
        return array_of(alive(target)), 1
    tidy(target)
    return target.items, target.length


def located(agent: Agent) -> Located:
    if isinstance(agent, Link):
        raise Failure("Expected a turtle or a patch but got a link.")
    return cast(Located, alive(agent))


@reporter("distance")
def distance(self: Located, other: Agent) -> float:
    return distance_to(self, *position_of(located(other)))


@reporter("distancexy")
def distance_xy(self: Located, x: float, y: float) -> float:
    return valid(distance_to(self, x, y))


def _position_of_another(agent: Located, other: Agent) -> tuple[float, float]:
    if other is agent:
        raise Failure("No heading is defined from an agent to itself.")
    return position_of(located(other))


@reporter("towards")
def towards(self: Located, other: Agent) -> float:
    return heading_to(self, *_position_of_another(self, other))


@reporter("towardsxy")
def towards_xy(self: Located, x: float, y: float) -> float:
    return heading_to(self, x, y)


@reporter("distancexy-nowrap")
def straight_distance_xy(self: Located, x: float, y: float) -> float:
    own_x, own_y = position_of(self)
    return valid(sqrt((x - own_x) * (x - own_x) + (y - own_y) * (y - own_y)))


@reporter("distance-nowrap")
def straight_distance(self: Located, other: Agent) -> float:
    return straight_distance_xy(self, *position_of(located(other)))


@reporter("towardsxy-nowrap")
def straight_towards_xy(self: Located, x: float, y: float) -> float:
    return bearing(*offset_to(self, x, y))


@reporter("towards-nowrap")
def straight_towards(self: Located, other: Agent) -> float:
    return straight_towards_xy(self, *_position_of_another(self, other))


def _members_on(agents: Agentset, base: Array[Value]) -> Iterator[Located]:
    """Those of the set that are, or stand on, the patches on the pile."""
    end, mark = stacks.pile, membership(agents)
    for index in range(end - base):
        place = cast(Patch, base[index])
        if isinstance(agents, Patchset):
            if is_member(place, agents, mark):
                yield place
        elif isinstance(agents, Turtleset):
            for turtle in turtles_on(place):
                if is_member(turtle, agents, mark):
                    yield turtle


def _popped_above(agents: Agentset, base: Array[Value], found: Array[Value]) -> Agentset:
    result = popped_set(agents, found)
    stacks.pile = base
    return result


def _push_square(
    center: Located, agents: Agentset, radius: float
) -> tuple[Array[Value], Array[Value]]:
    if isinstance(agents, Linkset):
        raise Failure("Expected a turtle or a patch but got a link.")
    if radius < 0:
        raise Failure(f"{NAME} cannot take a negative radius.")
    base = stacks.pile
    push_around(center, radius, isinstance(agents, Patchset))
    return base, stacks.pile


@reporter("in-radius", infix=13)
def in_radius(self: Located, agents: Agentset, radius: float) -> Agentset:
    return sample_of(agents, _in_radius(self, agents, radius))


@routine
def _in_radius(center: Located, agents: Agentset, radius: float) -> Agentset:
    return _within(center, agents, radius, _is_near)


@reporter("in-radius-nowrap", infix=13)
@routine
def in_straight_radius(self: Located, agents: Agentset, radius: float) -> Agentset:
    return _within(self, agents, radius, _is_straight_near)


def _is_near(agent: Located, center: Located, x: float, y: float, radius: float) -> bool:
    return is_within(agent, x, y, radius)


def _is_straight_near(agent: Located, center: Located, x: float, y: float, radius: float) -> bool:
    """NetLogo takes a turtle whose patch is well within the radius, even if only by wrapping."""
    return straight_distance_xy(agent, x, y) <= radius or (
        isinstance(agent, Turtle)
        and distance_to(agent.patch, *position_of(patch_of(center))) <= radius - 1.415
    )


def _within(center: Located, agents: Agentset, radius: float, is_near: Any) -> Agentset:
    base, found = _push_square(center, agents, radius)
    x, y = position_of(center)
    for agent in _members_on(agents, base):
        push_if(agent, is_near(agent, center, x, y, radius))
    return _popped_above(agents, base, found)


@reporter("in-cone", infix=13)
def in_cone(self: Turtle, agents: Agentset, radius: float, angle: float) -> Agentset:
    return sample_of(agents, _in_cone(self, agents, radius, angle, radius))


@reporter("in-cone-nowrap", infix=13)
def in_straight_cone(self: Turtle, agents: Agentset, radius: float, angle: float) -> Agentset:
    return sample_of(agents, _in_cone(self, agents, radius, angle, 0.0))


@routine
def _in_cone(
    turtle: Turtle, agents: Agentset, radius: float, angle: float, reach: float
) -> Agentset:
    """`reach` is how far to look into the copies of a world that wraps."""
    base, found = _push_square(turtle, agents, radius)
    if angle < 0:
        raise Failure(f"{NAME} cannot take a negative angle.")
    if angle > 360:
        raise Failure(f"{NAME} cannot take an angle greater than 360.")
    across = int(ceil(min(reach / world.span_x, 1000.0)))
    along = int(ceil(min(reach / world.span_y, 1000.0)))
    cone = radius, angle / 2, direction(angle / 2)[1], *own_direction(turtle)
    for agent in _members_on(agents, base):
        push_if(agent, _sees(turtle, agent, cone, across, along))
    return _popped_above(agents, base, found)


def _sees(turtle: Turtle, agent: Located, cone: Cone, across: int, along: int) -> bool:
    """A cone can reach an agent the long way, so each copy of the world in reach is tried."""
    x, y = position_of(agent)
    spend((2 * across + 1) * (2 * along + 1))
    for column in range(-across, across + 1):
        dx = x + world.width * column - turtle.x
        if abs(dx) > cone[0] + SLACK:
            continue
        for row in range(-along, along + 1):
            dy = y + world.height * row - turtle.y
            if abs(dy) <= cone[0] + SLACK and _covers(turtle, cone, dx, dy):
                return True
    return False


def _covers(turtle: Turtle, cone: Cone, dx: float, dy: float) -> bool:
    """Only on the cone's very edge does it take NetLogo's arctangent to tell."""
    radius, half, cosine, ahead_x, ahead_y = cone
    length = sqrt(dx * dx + dy * dy)
    excess = dx * ahead_x + dy * ahead_y - length * cosine
    if abs(excess) > SLACK * (1 + length):
        return (excess > 0) & (length <= radius)
    if dx == 0 and dy == 0:
        return True
    turn = abs(bearing(dx, dy) - turtle.heading)
    return length <= radius and (turn <= half or 360 - turn <= half)


@reporter("at-points", infix=13)
@routine
def at_points(self: Anyone, agents: Agentset, points: List) -> Agentset:
    base, mark = stacks.pile, new_mark()
    origin = patch_in(0, 0) if isinstance(self, Observer) else self
    for point in points:
        if not (
            isinstance(point, List)
            and point.length == 2
            and isinstance(point.items[0], float)
            and isinstance(point.items[1], float)
        ):
            raise Failure(f"Invalid list of points: {points}")
        if isinstance(origin, Turtle | Patch):
            push_unmarked(origin, point.items[0], point.items[1], mark)
    found = stacks.pile
    for agent in _members_on(agents, base):
        push(agent)
    return _popped_above(agents, base, found)

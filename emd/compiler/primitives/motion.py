"""Moving and turning turtles."""

from typing import cast

from emd.compiler import types
from emd.compiler.primitives.agentsets import push_best
from emd.compiler.primitives.places import located
from emd.compiler.primitives.registry import Variable, command, reporter, setter
from emd.compiler.primitives.variables import as_number
from emd.compiler.runtime.agentsets import alive
from emd.compiler.runtime.equality import equal
from emd.compiler.runtime.generator import draw_index
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.neighborhoods import neighbors_of
from emd.compiler.runtime.stacks import stacks
from emd.compiler.runtime.ties import turn_to
from emd.compiler.runtime.topology import (
    INFINITESIMAL,
    bearing,
    heading_to,
    inside,
    own_direction,
)
from emd.compiler.runtime.turtles import jump, move
from emd.compiler.runtime.values import Agent, Link, Located, Patch, Turtle, Value
from emd.compiler.runtime.world import PEN_MODE, position_of, world
from emd.compiler.translator.intrinsics import literal
from emd.compiler.translator.markers import Failure, routine


@command("forward", "fd")
def forward(self: Turtle, distance: float) -> None:
    if INFINITESIMAL < abs(distance) <= 1:
        jump(self, distance)
    else:
        _walk(self, distance)


@routine
def _walk(self: Turtle, distance: float) -> None:
    """A step at a time, as far as the edge allows. Each step rounds, so this is no `jump`."""
    dx, dy = own_direction(self)
    x, y = self.x, self.y
    # The way matters only to ties, or if it can come back to its own patch, as the last to arrive.
    way_matters = world.ties != 0 or abs(distance) + 2 >= min(world.width, world.height)
    while abs(distance) > INFINITESIMAL:
        spend(1)
        step = max(-1.0, min(distance, 1.0))
        new_x, new_y, exists = inside(x + step * dx, y + step * dy)
        if not exists:
            break
        if way_matters:
            move(self, x + step * dx, y + step * dy)
        x, y = new_x, new_y
        distance -= step
    if not way_matters:
        move(self, x, y)


@command("back", "bk")
def back(self: Turtle, distance: float) -> None:
    forward(self, -distance)


@command("jump")
def jump_ahead(self: Turtle, distance: float) -> None:
    jump(self, distance)


@command("right", "rt")
def right(self: Turtle, angle: float) -> None:
    turn_to(self, self.heading + angle)


@command("left", "lt")
def left(self: Turtle, angle: float) -> None:
    right(self, -angle)


@reporter("heading")
def heading(self: Turtle) -> float:
    return self.heading


@setter("heading")
def set_heading(self: Turtle, value: Value) -> None:
    turn_to(self, as_number(self, "HEADING", value))


@reporter("dx")
def step_x(self: Turtle) -> float:
    return own_direction(self)[0]


@reporter("dy")
def step_y(self: Turtle) -> float:
    return own_direction(self)[1]


@reporter("xcor")
def xcor(self: Turtle) -> float:
    return self.x


@reporter("ycor")
def ycor(self: Turtle) -> float:
    return self.y


def _move_or_fail(turtle: Turtle, x: float, y: float) -> None:
    if not move(turtle, x, y):
        raise Failure("Cannot move turtle beyond the world's edge.")


@setter("xcor")
def set_xcor(self: Turtle, value: Value) -> None:
    _move_or_fail(self, as_number(self, "XCOR", value), self.y)


@setter("ycor")
def set_ycor(self: Turtle, value: Value) -> None:
    _move_or_fail(self, self.x, as_number(self, "YCOR", value))


def _nearer_copy(target: float, own: float, span: float) -> float:
    copy = target - span if target > own else target + span
    return copy if abs(target - own) > abs(copy - own) else target


@command("setxy")
@routine
def set_xy(self: Turtle, x: float, y: float) -> None:
    """With its pen down a turtle goes the short way, across an edge, and that rounds."""
    new_x, new_y, exists = inside(x, y)
    if not exists:
        raise Failure(
            f"The point [ {x:grouped} , {y:grouped} ] is outside of the boundaries of the world"
            " and wrapping is not permitted in one or both directions."
        )
    mode = self.variables[PEN_MODE]
    if mode is not literal("up") and equal(mode, literal("down")):
        move(
            self,
            _nearer_copy(new_x, self.x, world.span_x),
            _nearer_copy(new_y, self.y, world.span_y),
        )
    else:
        move(self, x, y)


@command("move-to")
def move_to(self: Turtle, other: Agent) -> None:
    if isinstance(alive(other), Link):
        raise Failure("you can't move-to a link")
    set_xy(self, *position_of(cast(Located, other)))


@command("home")
def home(self: Turtle) -> None:
    move(self, 0, 0)


@command("facexy")
@routine
def face_xy(self: Turtle, x: float, y: float) -> None:
    if self.x != x or self.y != y:
        turn_to(self, heading_to(self, x, y))


@command("face")
def face(self: Turtle, other: Agent) -> None:
    face_xy(self, *position_of(located(other)))


@command("facexy-nowrap")
def face_straight_xy(self: Turtle, x: float, y: float) -> None:
    if self.x != x or self.y != y:
        turn_to(self, bearing(x - self.x, y - self.y))


@command("face-nowrap")
def face_straight(self: Turtle, other: Agent) -> None:
    face_straight_xy(self, *position_of(located(other)))


def _climb(turtle: Turtle, count: int, variable: Variable, sign: float) -> None:
    move(turtle, *position_of(turtle.patch))
    base = push_best(neighbors_of(turtle, count), variable, sign)
    winners, stacks.pile = stacks.pile - base, base
    if winners:
        here, best = variable(turtle.patch), variable(cast(Patch, base[0]))
        if not isinstance(here, float) or sign * best > sign * here:
            winner = cast(Patch, base[draw_index(winners)])
            face(turtle, winner)
            move_to(turtle, winner)


def _declare_climb(name: str, count: int, sign: float) -> None:
    def climb(self: Turtle, variable: Variable) -> None:
        _climb(self, count, variable, sign)

    command(name, block_runners=types.PATCH)(climb)


_declare_climb("uphill", 8, 1)
_declare_climb("uphill4", 4, 1)
_declare_climb("downhill", 8, -1)
_declare_climb("downhill4", 4, -1)

"""A turtle's life: birth, moves and death."""

from collections.abc import Iterator
from typing import cast

from emd.compiler.runtime.breeds import convert, count_birth, count_death, take_breed
from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.limits import limits, spend
from emd.compiler.runtime.links import kill_link
from emd.compiler.runtime.ties import lead_move
from emd.compiler.runtime.topology import inside, own_direction, patch_under
from emd.compiler.runtime.values import (
    A_TURTLE,
    NOBODY,
    Breed,
    Link,
    Patch,
    Turtle,
    Value,
    address_of,
    index_of,
)
from emd.compiler.runtime.world import (
    COLOR,
    HIDDEN,
    LABEL,
    LABEL_COLOR,
    PEN_MODE,
    PEN_SIZE,
    SIZE,
    WHITE,
    position_of,
    world,
)
from emd.compiler.translator.intrinsics import copy_words, literal, pick, tagged_like, words
from emd.compiler.translator.markers import Fatal, routine, routine_with


def turtles_on(patch: Patch) -> Iterator[Turtle]:
    turtle: Value = world.first_here[index_of(patch)]
    while turtle is not NOBODY:
        spend(1)
        yield cast(Turtle, turtle)
        turtle = cast(Turtle, turtle).next_here


def _arrive(turtle: Turtle, patch: Patch) -> None:
    present = world.first_here[index_of(patch)]
    first = cast(Turtle, pick(present is NOBODY, turtle, present))
    turtle.patch, turtle.previous_here = patch, turtle
    last = first.previous_here
    last.next_here = turtle
    turtle.next_here, turtle.previous_here = NOBODY, last
    first.previous_here, world.first_here[index_of(patch)] = turtle, first


def _depart(turtle: Turtle) -> None:
    first = cast(Turtle, world.first_here[index_of(turtle.patch)])
    following, previous = turtle.next_here, turtle.previous_here
    cast(Turtle, pick(following is NOBODY, first, following)).previous_here = previous
    previous.next_here = pick(turtle is first, NOBODY, following)
    world.first_here[index_of(turtle.patch)] = pick(turtle is first, following, first)


def _allocate() -> Turtle:
    if world.breeds[0].count >= limits.turtles:
        raise Fatal(
            f"The model has made more than {limits.turtles} turtles. If it should, raise the"
            " limit on turtles."
        )
    spend(10)
    return tagged_like(A_TURTLE, allocate(words(Turtle) + world.turtle_variable_count))


def _bring_to_life(turtle: Turtle, patch: Patch) -> None:
    turtle.who, turtle.first_link = world.next_who, NOBODY
    world.next_who += 1
    count_birth(turtle)
    _arrive(turtle, patch)


@routine
def create(breed: Breed, patch: Patch, color: float, heading: float) -> Turtle:
    turtle = _allocate()
    take_breed(turtle, breed)
    turtle.x, turtle.y = position_of(patch)
    turtle.heading = heading
    variables = turtle.variables
    variables[COLOR], variables[LABEL_COLOR] = color, WHITE
    variables[LABEL], variables[PEN_MODE] = literal(""), literal("up")
    variables[HIDDEN], variables[SIZE], variables[PEN_SIZE] = False, 1.0, 1.0
    _bring_to_life(turtle, patch)
    return turtle


@routine
def hatch(parent: Turtle, breed: Breed) -> Turtle:
    child = _allocate()
    copy_words(address_of(child), address_of(parent), words(Turtle) + world.turtle_variable_count)
    if breed is not parent.breed:
        convert(child, breed)
    _bring_to_life(child, parent.patch)
    return child


@routine
def kill(turtle: Turtle) -> None:
    if turtle.who >= 0:
        while turtle.first_link is not NOBODY:
            kill_link(cast(Link, turtle.first_link))
        _depart(turtle)
        turtle.next_here, turtle.previous_here = NOBODY, turtle  # so the dead keep no others
        count_death(turtle)


@routine_with("alwaysinline")
def move(turtle: Turtle, x: float, y: float) -> bool:
    """False, and no move, if the point lies beyond an edge."""
    return lead_move(turtle, x, y) if world.ties else move_alone(turtle, x, y)


@routine_with("alwaysinline")
def move_alone(turtle: Turtle, x: float, y: float) -> bool:
    new_x, new_y, exists = inside(x, y)
    if exists and turtle.who >= 0:
        turtle.x, turtle.y = new_x, new_y
        patch = patch_under(new_x, new_y)
        if patch is not turtle.patch:
            _depart(turtle)
            _arrive(turtle, patch)
    return exists


@routine
def jump(turtle: Turtle, distance: float) -> None:
    dx, dy = own_direction(turtle)
    move(turtle, turtle.x + distance * dx, turtle.y + distance * dy)

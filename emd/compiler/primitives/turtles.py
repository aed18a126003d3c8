"""Making turtles, and finding one by its number.

A block shuffles the new turtles, and so draws random numbers. Without one, NetLogo's optimiser
leaves the shuffle out.
"""

from emd.compiler import types
from emd.compiler.primitives.arithmetic import whole
from emd.compiler.primitives.colors import wrap_color
from emd.compiler.primitives.registry import Fixed, OptionalCommands, command, reporter
from emd.compiler.runtime.agentsets import is_of_breed, popped_set
from emd.compiler.runtime.breeds import turtle_numbered
from emd.compiler.runtime.generator import draw_index
from emd.compiler.runtime.shuffles import shuffled
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.turtles import create, hatch
from emd.compiler.runtime.values import (
    A_TURTLESET,
    Agentset,
    Breed,
    Nobody,
    Observer,
    Patch,
    Turtle,
    Value,
)
from emd.compiler.runtime.world import patch_in, world
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import Failure, routine


def greet(kind: Agentset, base: Array[Value], body: OptionalCommands) -> None:
    """Run the block for the new agents on the pile."""
    if body.is_empty:
        stacks.pile = base
    else:
        for agent in shuffled(popped_set(kind, base), False):
            body(agent)


@routine
def push_random_turtles(breed: Breed, patch: Patch, count: int) -> None:
    for _ in range(count):
        color = 5 + 10 * draw_index(14)
        push(create(breed, patch, color, draw_index(360)))


@routine
def push_ordered_turtles(breed: Breed, count: int) -> None:
    for index in range(count):
        push(create(breed, patch_in(0, 0), wrap_color(10.0 * index + 5), 360.0 * index / count))


@command("sprout", "sprout-<breeds>", block_runners=types.TURTLE)
def sprout(self: Patch, breed: Fixed, count: int, body: OptionalCommands) -> None:
    base = stacks.pile
    push_random_turtles(world.breeds[breed], self, count)
    greet(A_TURTLESET, base, body)


@command("create-<breeds>", "crt", block_runners=types.TURTLE)
def create_turtles(self: Observer, breed: Fixed, count: int, body: OptionalCommands) -> None:
    sprout(patch_in(0, 0), breed, count, body)


@command("create-ordered-<breeds>", "cro", block_runners=types.TURTLE)
def create_ordered(self: Observer, breed: Fixed, count: int, body: OptionalCommands) -> None:
    base = stacks.pile
    push_ordered_turtles(world.breeds[breed], count)
    greet(A_TURTLESET, base, body)


@command("hatch", "hatch-<breeds>", block_runners=types.TURTLE)
def hatch_turtles(self: Turtle, breed: Fixed, count: int, body: OptionalCommands) -> None:
    base = stacks.pile
    for _ in range(count):
        push(hatch(self, world.breeds[breed] if breed else self.breed))
    greet(A_TURTLESET, base, body)


@reporter("<breed>")
def turtle(breed: Fixed, who: float) -> Turtle | Nobody:
    if whole(who) != who:
        raise Failure(f"{who:java} is not an integer")
    found = turtle_numbered(int(who))
    if isinstance(found, Turtle) and not is_of_breed(found, breed):
        raise Failure(f"{found:bare} is not a {world.breeds[breed]:capital_singular}")
    return found

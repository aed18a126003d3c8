"""Entering compiled code, catching its errors, and making and clearing the world."""

import math
from typing import cast

from emd.compiler.runtime.breeds import new_breed
from emd.compiler.runtime.closures import run_strings
from emd.compiler.runtime.failure import failing
from emd.compiler.runtime.generator import generators, new_generator, reseed
from emd.compiler.runtime.heap import allocate, empty_heap, heap
from emd.compiler.runtime.limits import STACK_BYTES, limits, spend
from emd.compiler.runtime.links import forget_links
from emd.compiler.runtime.neighborhoods import make_stencils
from emd.compiler.runtime.plots import make_plots
from emd.compiler.runtime.sequences import allocate_sequence
from emd.compiler.runtime.stacks import stacks
from emd.compiler.runtime.tables import Table
from emd.compiler.runtime.topology import fill_compass
from emd.compiler.runtime.turtles import kill
from emd.compiler.runtime.values import (
    A_LINKSET,
    A_PATCHSET,
    A_TURTLESET,
    ALL_PATCHES,
    FAILED,
    FINISHED,
    NOBODY,
    Anyone,
    Closure,
    List,
    Turtle,
    Value,
    bits,
    tidy,
)
from emd.compiler.runtime.world import (
    FIRST_OWN_OF_PATCHES,
    NO_TICKS,
    PCOLOR,
    PLABEL,
    PLABEL_COLOR,
    PXCOR,
    PYCOR,
    WHITE,
    Column,
    new_array,
    patch_numbered,
    world,
)
from emd.compiler.translator.intrinsics import (
    JUMP_BUFFER_WORDS,
    array_of,
    call_address,
    frame_words,
    literal,
    set_jump,
    stack_position,
    tagged_like,
    zero_bytes,
)
from emd.compiler.translator.layout import WORD, Array
from emd.compiler.translator.markers import Failure, routine, routine_with


@routine_with("noinline")
def enter(code: int, inputs: Array[int]) -> int:
    """Python's one way in: call code with five words, and give its result or FAILED.

    Python may come in again from a callback, so an error must never jump past this frame.
    """
    outermost = failing.outermost
    if not outermost:
        heap.is_paused = 0
        heap.stack_top = stack_position()
        limits.stack_floor = heap.stack_top - STACK_BYTES
        limits.fuel = limits.operations
    failing.outermost = frame_words(JUMP_BUFFER_WORDS)
    result = _guarded(failing.outermost, code, inputs)
    failing.outermost = outermost
    return result


@routine_with("noinline")
def _guarded(jump_buffer: int, code: int, inputs: Array[int]) -> int:
    """Call the code. After an error, undo what it left half done, and give FAILED."""
    handler, generator = failing.handler, generators.current
    pile, shuffles = stacks.pile, stacks.shuffles
    failing.handler = jump_buffer
    if set_jump(jump_buffer):
        failing.handler, generators.current = handler, generator
        stacks.pile, stacks.shuffles = pile, shuffles
        return FAILED
    result = call_address(code, inputs[0], inputs[1], inputs[2], inputs[3], inputs[4])
    failing.handler = handler
    return bits(result)


@routine_with("noinline")
def succeeds(attempt: Closure, agent: Anyone, asker: Anyone) -> bool:
    inputs = cast(Array[int], array_of(attempt, agent, asker, 0.0, 0.0))
    return _guarded(frame_words(JUMP_BUFFER_WORDS), attempt.code, inputs) != FAILED


@routine
def allocate_for_python(words: int) -> int:
    """The collector cannot see what Python holds, so it waits."""
    heap.is_paused = 1
    address = allocate(words)
    heap.is_paused = 0
    return address


@routine
def start_afresh(owned: List, link_breeds: List, bounds: List, plots: List) -> int:
    """Forget all that has run. The inputs are constants: `owned` lists each breed's slots, and
    `link_breeds` each link breed's slots and direction."""
    empty_heap()
    fill_compass()
    run_strings.table = cast(Table, 0)
    zero_bytes(world.globals, world.global_count * WORD)
    generators.current = generators.main = new_generator()
    generators.plots = new_generator()
    reseed(generators.main, 0)
    reseed(generators.plots, 0)
    world.ticks, world.deaths, world.next_who, world.last_mark = NO_TICKS, 1, 0, 0
    for number in range(world.breed_count):
        world.breeds[number] = new_breed(A_TURTLESET, number, cast(List, owned.items[number]))
    for number in range(world.link_breed_count):
        parts = cast(List, link_breeds.items[number]).items
        world.link_breeds[number] = new_breed(A_LINKSET, number, cast(List, parts[0]))
        world.link_breeds[number].direction = int(cast(float, parts[1]))
    forget_links()
    make_plots(plots)
    world.ties, world.subject = 0, NOBODY
    world.clearings += 1
    world.patch_room = 0
    edges = cast(Array[float], bounds.items)
    make_patches(int(edges[0]), int(edges[1]), int(edges[2]), int(edges[3]))
    return FINISHED


@routine
def make_patches(min_x: int, max_x: int, min_y: int, max_y: int) -> None:
    width, height = max_x - min_x + 1, max_y - min_y + 1
    if float(width) * height > 2**31:
        raise Failure("The world is too large.")
    count = width * height
    world.rebuildings += 1
    room = world.patch_room = max(world.patch_room, count)
    for slot in range(world.patch_variable_count):
        world.columns[slot] = cast(Column, new_array(room))
    world.first_here = cast(Array[Value], new_array(room))
    for index in range(room):
        world.first_here[index] = NOBODY
    world.patch_marks = new_array(room)
    world.patches = tagged_like(A_PATCHSET, allocate_sequence(count))
    world.patches.role = ALL_PATCHES
    world.min_x, world.max_x, world.min_y, world.max_y = min_x, max_x, min_y, max_y
    world.width, world.height = width, height
    world.left, world.right = min_x - 0.5, max_x + 0.5
    world.bottom, world.top = min_y - 0.5, max_y + 0.5
    for row in range(height):
        for column in range(width):
            index = row * width + column
            world.columns[PXCOR][index], world.columns[PYCOR][index] = min_x + column, max_y - row
            world.patches.items[index] = patch_numbered(index)
    connect_patches()
    clear_patches()


@routine
def connect_patches() -> None:
    """After a change of the world's size or wrapping."""
    make_stencils()
    world.span_x = float(world.width) if world.wraps_x else math.inf
    world.span_y = float(world.height) if world.wraps_y else math.inf


@routine
def clear_patches() -> None:
    count = world.patches.length
    spend(count)
    for index in range(count):
        world.columns[PCOLOR][index], world.columns[PLABEL_COLOR][index] = 0.0, WHITE
        world.columns[PLABEL][index] = literal("")
    for slot in range(FIRST_OWN_OF_PATCHES, world.patch_variable_count):
        zero_bytes(world.columns[slot], count * WORD)


@routine
def clear_turtles() -> None:
    for turtle in world.breeds[0]:
        kill(cast(Turtle, turtle))
    for number in range(world.breed_count):
        tidy(world.breeds[number])
    world.next_who = 0

"""The world's state: its shape, its globals, and the columns of its patches' variables.

Patches are numbered in reading order, from the top left.
"""

from typing import Annotated, TypeAlias, cast

from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.values import (
    A_PATCH,
    Breed,
    List,
    Located,
    Patch,
    Patchset,
    Turtle,
    Value,
    index_of,
)
from emd.compiler.translator.intrinsics import tagged_like
from emd.compiler.translator.layout import Array, Byte, Struct
from emd.compiler.translator.markers import state

MOST_GLOBALS = 8192
MOST_PATCH_VARIABLES = 1024
MOST_BREEDS = 63  # of turtles with `turtles`, and as many of links

PXCOR, PYCOR, PCOLOR, PLABEL, PLABEL_COLOR, FIRST_OWN_OF_PATCHES = range(6)
COLOR, SHAPE, LABEL, LABEL_COLOR, HIDDEN, SIZE, PEN_SIZE, PEN_MODE, FIRST_OWN_OF_TURTLES = range(9)
THICKNESS, TIE_MODE, FIRST_OWN_OF_LINKS = range(HIDDEN + 1, HIDDEN + 4)
WHITE = 9.9
NO_TICKS = -1.0

Column: TypeAlias = Annotated[Array[Value], "patch variables"]


class World(Struct):
    # Set by Python
    wraps_x: int
    wraps_y: int
    patch_size: float
    patch_variable_count: int
    turtle_variable_count: int
    link_variable_count: int
    breed_count: int
    link_breed_count: int
    global_count: int
    widget_count: int  # the widgets' globals come first
    shapes: List
    link_shapes: List
    setup_plots: int  # the address of code, or 0 if no plot's code has an effect
    update_plots: int
    # Set here
    min_x: int
    max_x: int
    min_y: int
    max_y: int
    width: int
    height: int
    left: float  # the edges
    right: float
    bottom: float
    top: float
    span_x: float  # the way around the world, or infinity if there is none
    span_y: float
    ticks: float
    next_who: int
    deaths: int
    clearings: int  # how often all was cleared; it goes on from one simulation to the next
    rebuildings: int  # how often the patches were made anew
    ties: int  # how many links are tied
    subject: Value
    last_mark: int  # agents are marked with a new number to test membership
    patches: Patchset
    patch_room: int  # it never shrinks, so that a patch of an earlier world lies within the columns
    first_here: Annotated[Array[Value], "first turtles"]
    patch_marks: Array[int]
    stencils: Array[int]  # see neighborhoods.py
    stencil_numbers: Array[Byte]
    breeds: Annotated[Array[Breed], MOST_BREEDS, "breeds"]
    link_breeds: Annotated[Array[Breed], MOST_BREEDS, "breeds"]
    columns: Annotated[Array[Column], MOST_PATCH_VARIABLES, "columns"]
    globals: Annotated[Array[Value], MOST_GLOBALS, "globals"]


world = state(World)


def new_array(length: int) -> Array[int]:
    return cast(Array[int], allocate(length + 1))


def new_floats(length: int) -> Array[float]:
    return cast(Array[float], new_array(length))


def patch_numbered(index: int) -> Patch:
    return tagged_like(A_PATCH, index)


def patch_in(column: int, row: int) -> Patch:
    """For coordinates inside the world."""
    return patch_numbered(world.width * (world.max_y - row) + column - world.min_x)


def patch_of(agent: Located) -> Patch:
    return agent.patch if isinstance(agent, Turtle) else agent


def patch_variable(agent: Located, slot: int) -> Value:
    return world.columns[slot][index_of(patch_of(agent))]


def set_patch_variable(agent: Located, slot: int, value: Value) -> None:
    world.columns[slot][index_of(patch_of(agent))] = value


def position_of(agent: Located) -> tuple[float, float]:
    if isinstance(agent, Turtle):
        return agent.x, agent.y
    return cast(float, world.columns[PXCOR][index_of(agent)]), cast(
        float, world.columns[PYCOR][index_of(agent)]
    )

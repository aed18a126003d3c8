"""The layout of each kind of NetLogo value."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, TypeAlias, cast

from emd.compiler import types
from emd.compiler.runtime.limits import spend
from emd.compiler.translator.intrinsics import call_by_name, member_like, prototype
from emd.compiler.translator.layout import Array, Boxed

# An agentset's role
FIXED, BREED, ALL_PATCHES = 0, 1, 2
# A link breed's direction. That of `links` is open while it has no members of its own.
OPEN, DIRECTED, UNDIRECTED = 0, 1, 2
# A container's kind
ARRAY, MATRIX, TABLE = 0, 1, 2


class Nobody(Boxed):
    MASK: ClassVar[int] = types.NOBODY


class Observer(Boxed):
    MASK: ClassVar[int] = types.OBSERVER


class Signal(Boxed):
    MASK: ClassVar[int] = types.SIGNAL


class Patch(Boxed):
    """Holds an index, not an address: a patch's variables lie in the world's columns."""

    MASK: ClassVar[int] = types.PATCH


class Mortal(Boxed):
    """A turtle or a link: a record that outlives its death wherever a variable names it."""

    MASK: ClassVar[int] = types.MORTAL

    who: int  # once it is dead, the complement of its number. Every link has the number 0.
    breed_bit: int
    breed: Breed
    mark: int


class Turtle(Mortal):
    MASK: ClassVar[int] = types.TURTLE

    patch: Patch
    x: float
    y: float
    heading: float
    aim: float  # the last heading with a fraction whose sine and cosine were needed
    aim_x: float
    aim_y: float
    next_here: Turtle | Nobody  # the turtles on a patch, in the order of their arrival
    previous_here: Turtle  # the first one's is the last
    first_link: Link | Nobody
    variables: Annotated[Array[Value], 0, "own variables"]


class Link(Mortal):
    """It is in a list at each of its ends, in the order in which that turtle got its links."""

    MASK: ClassVar[int] = types.LINK

    end1: Turtle
    end2: Turtle
    following: Annotated[Array[Link | Nobody], 2, "link lists"]  # at end1, and at end2
    preceding: Annotated[Array[Link], 2, "link lists"]  # the first one's is the last
    next_in_bucket: Link | Nobody
    tie: int
    link_variables: Annotated[Array[Value], 0, "own variables"]


class Sequence(Boxed):
    """Immutable. A slice shares the items of its source."""

    MASK: ClassVar[int] = types.STRING | types.LIST | types.AGENTSET

    length: int
    items: Array[Value]

    def __iter__(self: Sequence) -> Iterator[Value]:
        items, length = self.items, self.length
        index = 0
        try:
            while index < length:
                index += 1
                yield items[index - 1]
        finally:
            spend(index)


class Growable(Sequence):
    MASK: ClassVar[int] = types.STRING | types.LIST

    store: int  # the address of the Store that holds its items, if it has grown into one
    hash: int  # 0 until it is needed


class List(Growable):
    MASK: ClassVar[int] = types.LIST


class String(Growable):
    """A list of UTF-16 code units, as in Java."""

    MASK: ClassVar[int] = types.STRING


class Agentset(Sequence):
    """Its members stay among its items when they die, since NetLogo shuffles those too."""

    MASK: ClassVar[int] = types.AGENTSET

    role: int
    all_alive_at: int  # the world's count of deaths when all of them were last seen alive

    def __iter__(self: Agentset) -> Iterator[Agent]:
        tidy(self)
        for item in Sequence.__iter__(self):
            agent = member_like(self, item)
            if not is_dead(agent):
                yield agent


class Patchset(Agentset):
    MASK: ClassVar[int] = types.PATCHSET


class Mortals(Agentset):
    MASK: ClassVar[int] = types.TURTLESET | types.LINKSET


class Turtleset(Mortals):
    MASK: ClassVar[int] = types.TURTLESET


class Linkset(Mortals):
    MASK: ClassVar[int] = types.LINKSET


class Breed(Mortals):
    """The one kind of agentset that changes. `turtles` and `links` have the number 0."""

    number: int
    count: int
    joined: int  # how many ever have
    capacity: int
    unsorted: int  # how many of the last items may be out of order
    direction: int
    default_shape: String
    owned: List  # the slots of its own variables


class Container(Boxed):
    """A value of an extension's, which can change. See the extensions for each kind's contents."""

    MASK: ClassVar[int] = types.CONTAINER

    kind: int
    contents: List
    width: int  # the number of items that make one row
    compare: int  # the address of code that tells whether another of its kind equals it


class Closure(Boxed):
    """Its code takes the closure, self, myself, and an array of inputs."""

    MASK: ClassVar[int] = types.REPORTER | types.COMMAND

    code: int
    source: Value
    input_count: int
    captured_count: int
    cell_count: int  # the first that it has captured are the addresses of cells
    captured: Annotated[Array[Value], 0]


class AnonymousReporter(Closure):
    MASK: ClassVar[int] = types.REPORTER


class AnonymousCommand(Closure):
    MASK: ClassVar[int] = types.COMMAND


Located: TypeAlias = Turtle | Patch
LocatedSet: TypeAlias = Turtleset | Patchset
Agent: TypeAlias = Mortal | Patch
Anyone: TypeAlias = Mortal | Patch | Observer
Value: TypeAlias = float | bool | String | List | Agentset | Agent | Nobody | Closure | Container

NOBODY: Nobody = prototype(types.NOBODY)
OBSERVER: Observer = prototype(types.OBSERVER)
A_LIST: List = prototype(types.LIST)
A_STRING: String = prototype(types.STRING)
A_TURTLE: Turtle = prototype(types.TURTLE)
A_PATCH: Patch = prototype(types.PATCH)
A_LINK: Link = prototype(types.LINK)
A_LINKSET: Linkset = prototype(types.LINKSET)
A_CONTAINER: Container = prototype(types.CONTAINER)
A_TURTLESET: Turtleset = prototype(types.TURTLESET)
A_PATCHSET: Patchset = prototype(types.PATCHSET)

_FROM_SET_TO_MEMBER = types.tag(types.TURTLE) - types.tag(types.TURTLESET)

# How an anonymous command or a call of Python ended
FINISHED, STOPPED, FAILED = (types.boxed(types.SIGNAL, number) for number in range(3))


def is_dead(value: Value | Observer) -> bool:
    return isinstance(value, Mortal) and value.who < 0


def variables_of(agent: Mortal) -> Array[Value]:
    return agent.variables if isinstance(agent, Turtle) else cast(Link, agent).link_variables


def is_kind_of(agent: Agent, agents: Agentset) -> bool:
    """Could the set hold such an agent?"""
    return (bits(agent) >> 48) - (bits(agents) >> 48) == _FROM_SET_TO_MEMBER


def tidy(agents: Agentset) -> None:
    """Make a breed's items exactly its members, in order."""
    if isinstance(agents, Mortals) and agents.role == BREED:
        call_by_name("breeds.sweep", agents)


def bits(value: Value | Signal) -> int:
    return cast(int, value)


def address_of(value: Value) -> int:
    return bits(value) & types.PAYLOAD


def index_of(patch: Patch) -> int:
    return bits(patch) & 0xFFFFFFFF

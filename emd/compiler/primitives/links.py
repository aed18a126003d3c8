"""Making links, and finding them and the turtles that they join."""

from collections.abc import Iterator
from typing import cast

from emd.compiler import types
from emd.compiler.primitives.agentsets import union
from emd.compiler.primitives.registry import (
    Fixed,
    Here,
    OptionalCommands,
    command,
    reporter,
    setter,
)
from emd.compiler.primitives.turtles import greet
from emd.compiler.primitives.variables import as_number, check_owner, refuse_value
from emd.compiler.runtime.agentsets import is_of_breed, popped_set
from emd.compiler.runtime.breeds import turtle_numbered
from emd.compiler.runtime.equality import equal
from emd.compiler.runtime.generator import draw_index
from emd.compiler.runtime.links import (
    EITHER_WAY,
    FIXED_TIE,
    FREE_TIE,
    INWARD,
    OUTWARD,
    UNTIED,
    check_mixing,
    clear_links,
    create_link,
    find_link,
    leads,
    links,
    links_between,
    links_of,
    other_end,
    set_tie,
)
from emd.compiler.runtime.sequences import allocate_sequence
from emd.compiler.runtime.shuffles import shuffled
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.topology import distance_to, heading_to
from emd.compiler.runtime.values import (
    A_LINKSET,
    A_TURTLESET,
    DIRECTED,
    NOBODY,
    UNDIRECTED,
    Breed,
    Link,
    Linkset,
    List,
    Mortal,
    Nobody,
    Observer,
    String,
    Turtle,
    Turtleset,
    Value,
)
from emd.compiler.runtime.world import HIDDEN, THICKNESS, TIE_MODE, world
from emd.compiler.translator.intrinsics import literal, tagged_like
from emd.compiler.translator.markers import Failure, routine


@reporter("<links>")
def link_breed(breed: Fixed) -> Linkset:
    return cast(Linkset, world.link_breeds[breed])


@reporter("no-links")
def no_links() -> Linkset:
    return tagged_like(A_LINKSET, allocate_sequence(0))


@reporter("link-set", usual=1)
def link_set(*parts: Link | Linkset | Nobody | List) -> Linkset:
    return cast(Linkset, union(A_LINKSET, parts))


@reporter("<link>")
def link_numbered(breed: Fixed, first: float, second: float) -> Link | Nobody:
    return _link_numbered(world.link_breeds[breed], first, second)


@routine
def _link_numbered(breed: Breed, first: float, second: float) -> Link | Nobody:
    source, target = _end_numbered(first), _end_numbered(second)
    if isinstance(source, Turtle) and isinstance(target, Turtle):
        return find_link(source, target, breed)
    return NOBODY


def _end_numbered(who: float) -> Turtle | Nobody:
    return turtle_numbered(int(who)) if 0 <= who < 2**53 and int(who) == who else NOBODY


@command("clear-links")
def clear_all_links(self: Observer) -> None:
    clear_links()


# Making links


@routine
def _settle_direction(breed: Breed, way: int) -> None:
    if way == EITHER_WAY and breed.direction == DIRECTED:
        raise Failure(f"{breed:capitals} is a directed breed.")
    if way != EITHER_WAY and breed.direction == UNDIRECTED:
        raise Failure(f"{breed:capitals} is an undirected breed.")
    check_mixing(breed)
    breed.direction = UNDIRECTED if way == EITHER_WAY else DIRECTED


@routine
def _join(turtle: Turtle, other: Turtle, breed: Breed, way: int) -> Link | Nobody:
    """The new link, unless there is one already. An undirected one starts at the older turtle."""
    if turtle is other:
        raise Failure("A turtle cannot link to itself.")
    is_backward = way == INWARD or (way == EITHER_WAY and turtle.who > other.who)
    source, target = other if is_backward else turtle, turtle if is_backward else other
    if turtle.who < 0 or other.who < 0 or find_link(source, target, breed) is not NOBODY:
        return NOBODY
    return create_link(source, target, breed)


@routine
def _push_joined(turtle: Turtle, others: Turtleset, breed: Breed, way: int) -> None:
    _settle_direction(breed, way)
    for other in shuffled(others, False):
        link = _join(turtle, cast(Turtle, other), breed, way)
        if link is not NOBODY:
            push(link)


def _declare_creation(preposition: str, way: int) -> None:
    def create_one(self: Turtle, breed: Fixed, other: Turtle, body: OptionalCommands) -> None:
        _settle_direction(world.link_breeds[breed], way)
        link = _join(self, other, world.link_breeds[breed], way)
        if isinstance(link, Link):
            body(link)

    def create_many(self: Turtle, breed: Fixed, others: Turtleset, body: OptionalCommands) -> None:
        base = stacks.pile
        _push_joined(self, others, world.link_breeds[breed], way)
        greet(A_LINKSET, base, body)

    command(f"create-<link>-{preposition}", block_runners=types.LINK)(create_one)
    command(f"create-<links>-{preposition}", block_runners=types.LINK)(create_many)


_declare_creation("with", EITHER_WAY)
_declare_creation("to", OUTWARD)
_declare_creation("from", INWARD)


# A turtle's links and neighbours


def _counts(link: Link, turtle: Turtle, breed: int, way: int) -> bool:
    return is_of_breed(link, breed) and leads(link, turtle, way)


@routine
def _first_between(turtle: Turtle, other: Turtle, breed: int, way: int) -> Link | Nobody:
    for link in links_between(turtle, other):
        if _counts(link, turtle, breed, way):
            return link
    return NOBODY


@routine
def _any_between(turtle: Turtle, other: Turtle, breed: int, way: int) -> Link | Nobody:
    """Only a choice among several takes a draw."""
    base = stacks.pile
    for link in links_between(turtle, other):
        if _counts(link, turtle, breed, way):
            push(link)
    count, stacks.pile = stacks.pile - base, base
    return cast(Link, base[draw_index(count) if count > 1 else 0]) if count else NOBODY


def _declare_way(prefix: str, preposition: str, way: int) -> None:
    def my_links(self: Turtle, breed: Fixed) -> Iterator[Link]:
        for link in links_of(self):
            if _counts(link, self, breed, way):
                yield link

    def neighbors(self: Turtle, breed: Fixed) -> Iterator[Turtle]:
        """NetLogo leaves out repeats only where it gathers the links of several breeds."""
        may_repeat = breed != 0 or world.link_breed_count <= 2
        for link in my_links(self, breed):
            other = other_end(link, self)
            if may_repeat or _first_between(self, other, breed, way) is link:
                yield other

    def is_neighbor(self: Turtle, breed: Fixed, other: Turtle) -> bool:
        return _first_between(self, other, breed, way) is not NOBODY

    def link_with(self: Turtle, breed: Fixed, other: Turtle) -> Link | Nobody:
        return _any_between(self, other, breed, way)

    reporter(f"my-{prefix}<links>")(my_links)
    reporter(f"{prefix}<link>-neighbors")(neighbors)
    reporter(f"{prefix}<link>-neighbor?")(is_neighbor)
    reporter(f"{prefix}<link>-{preposition}")(link_with)


_declare_way("", "with", EITHER_WAY)
_declare_way("out-", "to", OUTWARD)
_declare_way("in-", "from", INWARD)


# A link's ends and variables


@reporter("end1")
def first_end(self: Link) -> Turtle:
    return self.end1


@reporter("end2")
def second_end(self: Link) -> Turtle:
    return self.end2


@command("set end1", "set end2")
def set_end(self: Link, value: Value) -> None:
    raise Failure("you can't change a link's endpoints")


@reporter("both-ends")
def both_ends(self: Link) -> Turtleset:
    push(self.end1)
    push(self.end2)
    return cast(Turtleset, popped_set(A_TURTLESET, stacks.pile + -2))


@reporter("other-end")
def far_end(self: Mortal, scope: Here) -> Turtle:
    asker = scope.myself
    if isinstance(self, Link):
        if not isinstance(asker, Turtle):
            raise Failure("Only a turtle can get the OTHER-END of a link.")
        return _far_end(self, asker)
    if not isinstance(asker, Link):
        raise Failure("Only a link can get the OTHER-END from a turtle.")
    return _far_end(asker, cast(Turtle, self))


def _far_end(link: Link, turtle: Turtle) -> Turtle:
    if link.end1 is not turtle and link.end2 is not turtle:
        raise Failure(f"{turtle:bare} is not linked by {link:bare}.")
    return other_end(link, turtle)


@reporter("link-length")
def link_length(self: Link) -> float:
    return distance_to(self.end2, self.end1.x, self.end1.y)


@reporter("link-heading")
@routine
def link_heading(self: Link) -> float:
    if self.end1.x == self.end2.x and self.end1.y == self.end2.y:
        raise Failure("there is no heading of a link whose endpoints are in the same position")
    return heading_to(self.end1, self.end2.x, self.end2.y)


@reporter("the link variable")
def read_variable(self: Link, slot: Fixed) -> Value:
    return self.link_variables[slot]


@setter("the link variable")
def write_variable(self: Link, slot: Fixed, value: Value) -> None:
    self.link_variables[slot] = value
    links.writes[slot] += 1


@reporter("the link breed variable")
def read_breed_variable(self: Link, slot: Fixed, owners: Fixed, name: Fixed) -> Value:
    check_owner(self, owners, name)
    return self.link_variables[slot]


@setter("the link breed variable")
def write_breed_variable(self: Link, slot: Fixed, owners: Fixed, name: Fixed, value: Value) -> None:
    check_owner(self, owners, name)
    write_variable(self, slot, value)


@reporter("thickness")
def thickness(self: Link) -> float:
    return cast(float, self.link_variables[THICKNESS])


@setter("thickness")
def set_thickness(self: Link, value: Value) -> None:
    write_variable(self, THICKNESS, as_number(self, "THICKNESS", value))


@reporter("tie-mode")
def tie_mode(self: Link) -> String:
    return cast(String, self.link_variables[TIE_MODE])


@setter("tie-mode")
@routine
def set_tie_mode(self: Link, value: Value) -> None:
    if not isinstance(value, String):
        refuse_value(self, "TIE-MODE", "string", value)
    self.link_variables[TIE_MODE] = value
    if equal(value, literal("none")):
        set_tie(self, UNTIED)
    else:
        set_tie(self, FIXED_TIE if equal(value, literal("fixed")) else FREE_TIE)


@command("tie")
def tie(self: Link) -> None:
    set_tie_mode(self, literal("fixed"))


@command("untie")
def untie(self: Link) -> None:
    set_tie_mode(self, literal("none"))


@command("hide-link")
def hide_link(self: Link) -> None:
    self.link_variables[HIDDEN] = True


@command("show-link")
def show_link(self: Link) -> None:
    self.link_variables[HIDDEN] = False


@reporter("is-<link>?")
def is_link(breed: Fixed, value: Value) -> bool:
    return isinstance(value, Link) and value.who >= 0 and is_of_breed(value, breed)


@reporter("is-directed-link?")
def is_directed(value: Value) -> bool:
    return isinstance(value, Link) and value.breed.direction == DIRECTED


@reporter("is-undirected-link?")
def is_undirected(value: Value) -> bool:
    return isinstance(value, Link) and value.breed.direction == UNDIRECTED

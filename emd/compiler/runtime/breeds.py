"""The members of each breed: turtles in the order of their numbers, links in that of their ends.

Joining and leaving a breed cost next to nothing. Newcomers go last, and those who have died or
changed stay among its items, until it is next read in full.
"""

from typing import cast

from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.sequences import copy_of
from emd.compiler.runtime.sorting import sort_in_place
from emd.compiler.runtime.values import (
    A_LIST,
    BREED,
    NOBODY,
    Breed,
    List,
    Mortal,
    Mortals,
    Nobody,
    Turtle,
    Value,
    tidy,
    variables_of,
)
from emd.compiler.runtime.world import SHAPE, new_array, world
from emd.compiler.translator.intrinsics import (
    call_by_name,
    copy_words,
    literal,
    pick,
    tagged_like,
    words,
)
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import routine, routine_with


def new_breed(kind: Mortals, number: int, owned: List) -> Breed:
    breed: Breed = tagged_like(kind, allocate(words(Breed)))
    breed.role, breed.number, breed.owned = BREED, number, owned
    breed.default_shape = literal("default") if number == 0 else literal("")
    return breed


def everyone_like(agent: Mortal) -> Breed:
    return world.breeds[0] if isinstance(agent, Turtle) else world.link_breeds[0]


def take_breed(agent: Mortal, breed: Breed) -> None:
    agent.breed, agent.breed_bit = breed, 1 << breed.number
    source = breed if breed.default_shape.length else everyone_like(agent)
    variables_of(agent)[SHAPE] = source.default_shape


def convert(agent: Mortal, breed: Breed) -> None:
    """A variable that both breeds own keeps its value."""
    for slot in agent.breed.owned:
        is_shared = False
        for other in breed.owned:
            is_shared = is_shared or other is slot
        if not is_shared:
            variables_of(agent)[int(cast(float, slot))] = 0.0
    take_breed(agent, breed)


@routine
def change_breed(agent: Mortal, breed: Breed) -> None:
    old = agent.breed
    if breed is not old:
        if old.number:
            old.count -= 1
        convert(agent, breed)
        if breed.number:
            _enrol(breed, agent)


def count_birth(agent: Mortal) -> None:
    _enrol(everyone_like(agent), agent)
    if agent.breed.number:
        _enrol(agent.breed, agent)


def count_death(agent: Mortal) -> None:
    agent.who = ~agent.who
    world.deaths += 1
    everyone_like(agent).count -= 1
    if agent.breed.number:
        agent.breed.count -= 1


def _number_of(agent: Value) -> int:
    who = cast(Mortal, agent).who
    return ~who if who < 0 else who


@routine
def _enrol(breed: Breed, agent: Mortal) -> None:
    """The agent's own breed must already be set."""
    if breed.length == breed.capacity:
        _make_room(breed)
    if breed.unsorted or (breed.length and _number_of(breed.items[breed.length - 1]) >= agent.who):
        breed.unsorted += 1
    breed.items[breed.length] = agent
    breed.length += 1
    breed.count += 1
    breed.joined += 1


def _make_room(breed: Breed) -> None:
    """Into new memory, since a loop may still be reading the old."""
    breed.capacity = 2 * breed.count + 16
    tidy(breed)
    items = cast(Array[Value], new_array(breed.capacity))
    copy_words(items, breed.items, breed.length)
    breed.items = items


@routine
def sweep(breed: Breed) -> None:
    if breed.length != breed.count or breed.unsorted:
        _sweep(breed)


@routine_with("noinline")
def _sweep(breed: Breed) -> None:
    in_order, kept = breed.length - breed.unsorted, breed.length
    if breed.length != breed.count:
        first_late = in_order
        in_order = _keep_members(breed, 0, first_late, 0)
        kept = _keep_members(breed, first_late, breed.length, in_order)
    if in_order < kept:
        _merge_late_comers(breed.items, in_order, kept)
    if kept > breed.count:  # one that left and came back is there twice
        count, kept = kept, 1
        for index in range(1, count):
            if breed.items[index] is not breed.items[kept - 1]:
                breed.items[kept] = breed.items[index]
                kept += 1
    breed.length, breed.unsorted = kept, 0


def _keep_members(breed: Breed, start: int, stop: int, kept: int) -> int:
    items, is_everyone = breed.items, breed.number == 0
    for index in range(start, stop):
        agent = cast(Mortal, items[index])
        if agent.who >= 0 and (is_everyone or agent.breed is breed):
            items[kept] = agent
            kept += 1
    return kept


def _merge_late_comers(items: Array[Value], in_order: int, total: int) -> None:
    late = tagged_like(A_LIST, copy_of(items + in_order, total - in_order))
    sort_in_place(late.items, late.length)
    for index in range(late.length - 1, -1, -1):
        low, high = 0, in_order
        while low < high:
            middle = (low + high) >> 1
            if call_by_name("equality.order_of", late.items[index], items[middle]) < 0:
                high = middle
            else:
                low = middle + 1
        copy_words(items + (low + index + 1), items + low, in_order - low)
        items[low + index], in_order = late.items[index], low


@routine
def turtle_numbered(who: int) -> Turtle | Nobody:
    turtles = world.breeds[0]
    if not (turtles.length and 0 <= who < world.next_who):
        return NOBODY
    # The numbers rise by at least 1, so without gaps these two bounds meet.
    last = turtles.length - 1
    low = max(0, last - (_number_of(turtles.items[last]) - who))
    high = min(last, who - _number_of(turtles.items[0]))
    while low < high:
        middle = (low + high) >> 1
        is_below = _number_of(turtles.items[middle]) < who
        low, high = pick(is_below, middle + 1, low), pick(is_below, high, middle)
    if low < turtles.length and cast(Turtle, turtles.items[low]).who == who:
        return cast(Turtle, turtles.items[low])
    return NOBODY

"""Giving agents their turns in NetLogo's random order, or in any order where that cannot show.

NetLogo shuffles as it goes, and draws each agent's successor before that agent runs. Code that is
*order-free* (see frontend/independence.py) runs faster in the set's own order, while the generator
skips the shuffle's draws. Only an error could tell the difference, so this is not done within
`carefully`, and after any other error the machine runs everything again in strict order.
"""

from collections.abc import Iterator
from typing import Any

from emd.compiler.runtime.agentsets import alive, kind_of, refuse_disturbance
from emd.compiler.runtime.failure import failing
from emd.compiler.runtime.generator import draw_index, skip_shuffle
from emd.compiler.runtime.heap import out_of_memory
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.sequences import popped_list
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import (
    FIXED,
    Agent,
    Agentset,
    List,
    Mortals,
    Value,
    address_of,
    is_dead,
    tidy,
)
from emd.compiler.translator.intrinsics import (
    array_of,
    copy_words,
    is_known,
    member_like,
    prefetch,
    rarely,
    sifted,
)
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import inlinable, routine, state

CACHED_AGENTS = 4000  # the records of more than these are worth fetching ahead


class Order(Struct):
    is_strict: int  # set by Python, if the simulation could not be run again
    is_loose: int  # agents are now running in another order than NetLogo's
    end: Array[Value]


order = state(Order)


@inlinable
def may_reorder() -> bool:
    return not order.is_strict and failing.handler == failing.outermost


def line_up(agents: Any) -> Array[Value]:
    """Put a stream's agents on the stack of shuffles, and give its old top."""
    first = stacks.shuffles
    for agent, passes in sifted(agents):
        top = stacks.shuffles
        if not top < stacks.shuffles_end:
            out_of_memory()
        top[0] = agent
        stacks.shuffles = top + int(passes)
    return first


def _line_up_items(items: Array[Value], count: int) -> None:
    first = stacks.shuffles
    if stacks.shuffles_end - first < count:
        out_of_memory()
    copy_words(first, items, count)
    stacks.shuffles = first + count


@routine
def _items(target: Agent | Agentset, is_free: bool) -> Array[Value]:
    """Where its agents start, in a copy if they will be shuffled. They end at `order.end`."""
    if isinstance(target, Agentset):
        tidy(target)
    if is_free and isinstance(target, Agentset):
        order.end = target.items + target.length
        return target.items
    first = stacks.shuffles
    if isinstance(target, Agentset):
        _line_up_items(target.items, target.length)
    else:
        _line_up_items(array_of(alive(target)), 1)
    order.end = stacks.shuffles
    return first


@inlinable
def settle(place: Array[Value], end: Array[Value], skips_dead: bool) -> Array[Value]:
    """Draw who comes next, and say where it now is. The last one left takes no draw."""
    while place < end:
        if end - place > 1:
            index = draw_index(end - place)
            place[index], place[0] = place[0], place[index]
        if not (skips_dead and is_dead(place[0])):
            break
        place += 1
    return place


@routine
def _settle_apart(place: Array[Value], end: Array[Value], skips_dead: bool) -> Array[Value]:
    """The same, where it is not worth the code."""
    return settle(place, end, skips_dead)


@routine
def _start(first: Array[Value], end: Array[Value], skips_dead: bool, is_free: bool) -> Array[Value]:
    spend(end - first)
    return first if is_free else settle(first, end, skips_dead)


def _turns(
    first: Array[Value],
    end: Array[Value],
    skips_dead: bool,
    is_free: bool,
    is_hot: bool,
    has_records: bool,
) -> Iterator[Value]:
    place = _start(first, end, skips_dead, is_free) if first < end else first
    while place < end:
        agent = place[0]
        if is_hot:
            place = settle(place + 1, end, skips_dead)
            if has_records and rarely(end - first > CACHED_AGENTS):
                for line in (0, 64, 128):
                    prefetch(address_of(place[0]) + line)
        else:
            place = place + 1 if is_free else _settle_apart(place + 1, end, skips_dead)
        yield agent


def in_turn(target: Any, is_for_reporter: bool, is_free: bool) -> Iterator[Agent]:
    """For an agent, an agentset or a stream. A reporter that runs freely still owes the shuffle.

    A breed's dead are passed over only at their turn, and those of other sets when drawn. Commands
    pass over one that has died since, but NetLogo would run a reporter on it.
    """
    base = stacks.shuffles
    first = line_up(target) if is_known(target) else _items(target, is_free)
    end = stacks.shuffles if is_known(target) else order.end
    skips_dead = is_known(target) or (isinstance(target, Agentset) and target.role == FIXED)
    # Elsewhere the shuffle is seldom run, and not worth the time to compile it in place.
    is_hot = is_known(is_free) and is_known(is_known(target) or isinstance(target, Agentset))
    if is_free:
        order.is_loose = 1
    try:
        for item in _turns(
            first, end, skips_dead, is_free, is_hot, isinstance(kind_of(target), Mortals) is True
        ):
            agent = member_like(kind_of(target), item)
            if not is_dead(agent):
                yield agent
            elif is_for_reporter and not is_free:
                refuse_disturbance()
    finally:
        stacks.shuffles = base
        if is_free:
            order.is_loose = 0
            if not is_for_reporter:
                skip_shuffle(end - first)


def shuffled(target: Any, is_for_reporter: bool) -> Iterator[Agent]:
    return in_turn(target, is_for_reporter, False)


@routine
def shuffled_list(agents: Agentset) -> List:
    base = stacks.pile
    for agent in shuffled(agents, False):
        push(agent)
    return popped_list(base)

"""Putting things in order, and out of it."""

from typing import Any, cast

from emd.compiler.primitives.agentsets import check_count
from emd.compiler.primitives.registry import Expression, Here, reporter
from emd.compiler.runtime.agentsets import count_of, living, refuse_disturbance
from emd.compiler.runtime.closures import require_inputs
from emd.compiler.runtime.equality import are_comparable
from emd.compiler.runtime.generator import draw_index
from emd.compiler.runtime.sequences import copy_of, new_list, popped_list
from emd.compiler.runtime.shuffles import shuffled, shuffled_list
from emd.compiler.runtime.sorting import (
    BY_KEY,
    BY_KEY_FALLING,
    BY_REPORTER,
    new_sort,
    sort_in_place,
    sort_with,
)
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import (
    A_LIST,
    Agent,
    Agentset,
    AnonymousReporter,
    Anyone,
    Link,
    List,
    Patch,
    Sequence,
    String,
    Turtle,
    Value,
    address_of,
)
from emd.compiler.translator.intrinsics import tagged_like
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import Failure, Fatal, routine


def _as_list(source: Sequence) -> List:
    return tagged_like(A_LIST, copy_of(source.items, source.length))


@reporter("shuffle")
@routine
def shuffle(items: List) -> List:
    result = _as_list(items)
    for index in range(result.length - 1, 0, -1):
        other = draw_index(index + 1)
        result.items[index], result.items[other] = result.items[other], result.items[index]
    return result


@reporter("sort")
@routine
def sort(source: List | Agentset) -> List:
    """Of a list it keeps the numbers, or failing those the strings, or else the agents.

    Turtles and patches are sorted together, by their numbers.
    """
    if isinstance(source, Agentset):
        result = _as_list(living(source))
        sort_in_place(result.items, result.length)
        return result
    base = stacks.pile
    for kind in (float, String):
        if stacks.pile is base:
            _push_sorted(source, kind)
    if stacks.pile is base:
        _push_sorted(source, Turtle | Patch)
        others = stacks.pile
        _push_sorted(source, Link)
        if base < others < stacks.pile:
            raise Fatal("SORT cannot put links in order with turtles or patches.")
    return popped_list(base)


def _push_sorted(items: List, kind: Any) -> None:
    base = stacks.pile
    for item in items:
        if isinstance(item, kind):
            push(item)
    sort_in_place(base, stacks.pile - base)


@reporter("sort-by")
def sort_by(
    self: Anyone, scope: Here, is_before: AnonymousReporter, source: List | Agentset
) -> List:
    return _sort_by(self, scope.myself, is_before, source)


@routine
def _sort_by(
    agent: Anyone, asker: Anyone, is_before: AnonymousReporter, source: List | Agentset
) -> List:
    require_inputs(is_before, 2)
    result = _as_list(source) if isinstance(source, List) else shuffled_list(source)
    order = new_sort(BY_REPORTER)
    order.reporter, order.agent, order.asker = is_before, agent, asker
    sort_with(order, result.items, result.length)
    return result


@routine
def _in_order_of_keys(base: Array[Value], order: int) -> List:
    """Take pairs of a key and an agent off the pile, and give the agents."""
    pairs = popped_list(base)
    result = new_list(pairs.length >> 1)
    for index in range(result.length):
        key, first = pairs.items[2 * index], pairs.items[0]
        if index and not are_comparable(key, first):
            raise Failure(
                "SORT-ON works on numbers, strings, or agents of the same type, but not on"
                f" {key:a_type} and {first:a_type}"
            )
        result.items[index] = 2 * index
    keyed = new_sort(order)
    keyed.keys = pairs.items
    sort_with(keyed, result.items, result.length)
    for index in range(result.length):
        result.items[index] = pairs.items[int(cast(float, result.items[index])) + 1]
    return result


def _push_pair(key: Value, agent: Agent) -> None:
    push(key)
    push(agent)


@reporter("sort-on", block_runners=0)
def sort_on(key: Expression, agents: Agentset) -> List:
    base, count = stacks.pile, count_of(agents)
    for agent in shuffled(agents, True):
        _push_pair(key(agent), agent)
    if stacks.pile - base != 2 * count:
        refuse_disturbance()
    return _in_order_of_keys(base, BY_KEY)


def _first_few(count: int, agents: Agentset, score: Expression, order: int) -> Agentset:
    check_count(count, count_of(agents))
    base = stacks.pile
    for agent in shuffled(agents, True):
        value = score(agent)
        if isinstance(value, float):
            _push_pair(value, agent)
    ranked = _in_order_of_keys(base, order)
    ranked.length = min(count, ranked.length)
    return tagged_like(agents, address_of(ranked))


@reporter("max-n-of", block_runners=0)
def max_n_of(count: int, agents: Agentset, score: Expression) -> Agentset:
    return _first_few(count, agents, score, BY_KEY_FALLING)


@reporter("min-n-of", block_runners=0)
def min_n_of(count: int, agents: Agentset, score: Expression) -> Agentset:
    return _first_few(count, agents, score, BY_KEY)

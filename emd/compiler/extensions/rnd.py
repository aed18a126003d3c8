"""The rnd extension. What is chosen keeps the order of the candidates, and agents are shuffled."""

from typing import cast

from emd.compiler.extensions.alias import Lottery, draw_lot, new_lottery
from emd.compiler.primitives.registry import Expression, Reporter, reporter
from emd.compiler.runtime.agentsets import count_of
from emd.compiler.runtime.sequences import copy_of, new_list
from emd.compiler.runtime.shuffles import shuffled_list
from emd.compiler.runtime.sorting import BY_KEY, new_sort, sort_in_place, sort_with
from emd.compiler.runtime.values import NOBODY, Agent, Agentset, List, Nobody, Value
from emd.compiler.runtime.world import new_array, new_floats
from emd.compiler.translator.intrinsics import member_like, tagged_like
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import ExtensionFailure, routine

MOST_REPEATS = 64  # in a row, before those that are chosen already are taken out of the lottery


def _weight(value: Value) -> float:
    if not isinstance(value, float):
        raise ExtensionFailure(f"Got {value} as a weight but all weights must be numbers.")
    if value < 0:
        raise ExtensionFailure(f"Got {value:java} as a weight but all weights must be >= 0.0.")
    return value


@routine
def _require(wanted: int, available: int) -> None:
    if available < wanted:
        raise ExtensionFailure(
            f"Requested {wanted} random item{wanted:plural} from {available}"
            f" candidate{available:plural}."
        )


def _weigh_agents(agents: Agentset, least: int, weight: Expression) -> tuple[List, Array[float]]:
    candidates = shuffled_list(agents)
    _require(least, candidates.length)
    weights = new_floats(candidates.length)
    for index in range(candidates.length):
        weights[index] = _weight(weight(member_like(agents, candidates.items[index])))
    return candidates, weights


def _weigh_items(items: List, least: int, weight: Reporter) -> tuple[List, Array[float]]:
    _require(least, items.length)
    weights = new_floats(items.length)
    for index in range(items.length):
        if weight.input_count > 1:
            raise ExtensionFailure(f"Task expected only 1 input but got {weight.input_count}.")
        weights[index] = _weight(weight(items.items[index]))
    return items, weights


def _choose_one(candidates: List, weights: Array[float]) -> Value:
    return candidates.items[draw_lot(new_lottery(weights, candidates.length))]


def _in_order(chosen: List, candidates: List) -> List:
    """Replace the indices by their candidates."""
    sort_in_place(chosen.items, chosen.length)
    for place in range(chosen.length):
        chosen.items[place] = candidates.items[int(cast(float, chosen.items[place]))]
    return chosen


@routine
def _choose_with_repeats(count: int, candidates: List, weights: Array[float]) -> List:
    chosen, lottery = new_list(count), new_lottery(weights, candidates.length)
    for place in range(count):
        chosen.items[place] = draw_lot(lottery)
    return _in_order(chosen, candidates)


def _place_in_scala_set(number: int) -> int:
    """A key that sorts whole numbers as Scala 2.12's hash trie lists them."""
    code = (number + ~(number << 9)) & 0xFFFFFFFF
    code ^= code >> 14
    code = (code + (code << 4)) & 0xFFFFFFFF
    code ^= code >> 10
    key = 0
    for shift in range(0, 35, 5):
        key = key << 5 | (code >> shift & 31)
    return key


def _as_in_scala_set(count: int) -> List:
    indices, keys = new_list(count), new_list(count)
    for index in range(count):
        indices.items[index], keys.items[index] = index, _place_in_scala_set(index)
    if count > 4:  # smaller sets keep their order
        order = new_sort(BY_KEY)
        order.keys = keys.items
        sort_with(order, indices.items, count)
    return indices


@routine
def _lottery_of_rest(entrants: List, weights: Array[float], is_chosen: Array[int]) -> Lottery:
    """Those that are chosen leave the list of indices."""
    kept, rest = 0, new_floats(entrants.length)
    for entrant in entrants:
        index = int(cast(float, entrant))
        if not is_chosen[index]:
            entrants.items[kept], rest[kept] = entrant, weights[index]
            kept += 1
    entrants.length = kept
    return new_lottery(rest, kept)


@routine
def _choose_distinct(count: int, candidates: List, weights: Array[float]) -> List:
    entrants, is_chosen = _as_in_scala_set(candidates.length), new_array(candidates.length)
    chosen, lottery = new_list(count), _lottery_of_rest(entrants, weights, is_chosen)
    found = repeats = 0
    while found < count:
        index = int(cast(float, entrants.items[draw_lot(lottery)]))
        if not is_chosen[index]:
            chosen.items[found], is_chosen[index] = index, 1
            found, repeats = found + 1, 0
        elif repeats == MOST_REPEATS:
            lottery, repeats = _lottery_of_rest(entrants, weights, is_chosen), 0
        else:
            repeats += 1
    return _in_order(chosen, candidates)


def _counted(count: int, name: str) -> int:
    if count < 0:
        raise ExtensionFailure(f"First input to {name} can't be negative.")
    return count


@reporter("rnd:weighted-one-of", block_runners=0)
def one_agent(agents: Agentset, weight: Expression) -> Agent | Nobody:
    if count_of(agents) == 0:
        return NOBODY
    return member_like(agents, _choose_one(*_weigh_agents(agents, 1, weight)))


@reporter("rnd:weighted-one-of-list")
def one_item(items: List, weight: Reporter) -> Value:
    return _choose_one(*_weigh_items(items, 1, weight))


@reporter("rnd:weighted-n-of", block_runners=0)
def some_agents(count: int, agents: Agentset, weight: Expression) -> Agentset:
    least = _counted(count, "WEIGHTED-N-OF")
    chosen = _choose_distinct(count, *_weigh_agents(agents, least, weight))
    return tagged_like(agents, copy_of(chosen.items, count))


@reporter("rnd:weighted-n-of-list")
def some_items(count: int, items: List, weight: Reporter) -> List:
    least = _counted(count, "WEIGHTED-N-OF-LIST")
    return _choose_distinct(count, *_weigh_items(items, least, weight))


@reporter("rnd:weighted-n-of-with-repeats", block_runners=0)
def agents_with_repeats(count: int, agents: Agentset, weight: Expression) -> List:
    least = min(_counted(count, "WEIGHTED-N-OF-WITH-REPEATS"), 1)
    return _choose_with_repeats(count, *_weigh_agents(agents, least, weight))


@reporter("rnd:weighted-n-of-list-with-repeats")
def items_with_repeats(count: int, items: List, weight: Reporter) -> List:
    least = min(_counted(count, "WEIGHTED-N-OF-LIST-WITH-REPEATS"), 1)
    return _choose_with_repeats(count, *_weigh_items(items, least, weight))

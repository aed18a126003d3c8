"""The Louvain method (Blondel and others, 2008), with NetLogo's draws and its rounding.

Each round moves groups of turtles between communities, which are the groups of the next round.
"""

from typing import cast

from emd.compiler.extensions.maps import VALUE, entry_for, new_map
from emd.compiler.extensions.nw_graph import Graph, arcs, current_graph
from emd.compiler.primitives.lists import make_list, number_range, remove_duplicates, sentence
from emd.compiler.primitives.registry import reporter
from emd.compiler.primitives.sorting import shuffle, sort
from emd.compiler.runtime.agentsets import popped_set
from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.links import INWARD, OUTWARD
from emd.compiler.runtime.sequences import new_list, popped_list
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import A_TURTLESET, List, Value
from emd.compiler.runtime.world import new_array, new_floats
from emd.compiler.translator.intrinsics import words
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import routine

_WORD_MASK = 0xFFFFFFFF


class Round(Struct):
    graph: Graph
    group_of: Array[int]  # for each of the graph's nodes
    # For each group
    members: List  # the numbers of its nodes
    neighbors: List  # the groups that its arcs lead to
    community: Array[int]
    # For each community: its arcs, and those that it shares with the group in hand
    inside: Array[float]
    inward: Array[float]
    outward: Array[float]
    shared: Array[float]
    all_arcs: float
    modularity: float


def _whole(value: Value) -> int:
    return int(cast(float, value))


def _part(lists: List, index: int) -> List:
    return cast(List, lists.items[index])


def _share(state: Round, inside: float, inward: float, outward: float) -> float:
    return (inside - inward * outward / state.all_arcs) / state.all_arcs


def _share_of(state: Round, index: int) -> float:
    return _share(state, state.inside[index], state.inward[index], state.outward[index])


@routine
def _count_arcs(state: Round, group: int, way: int, weight: float) -> float:
    """Add the weight to `shared` for each arc. The last of `shared` is for the group's own."""
    count = 0
    for number in _part(state.members, group):
        node = state.graph.nodes[_whole(number)]
        for arc in arcs(node, way):
            other = state.group_of[node.others[arc].number]
            index = state.members.length if other == group else state.community[other]
            state.shared[index] += weight
            count += 1
    return count


@routine
def _new_round(graph: Graph, members: List, neighbors: List) -> Round:
    """Each group starts as a community of its own."""
    state, count = cast(Round, allocate(words(Round))), members.length
    state.graph, state.members, state.neighbors = graph, members, neighbors
    state.group_of, state.community = new_array(graph.count), new_array(count)
    state.inside, state.shared = new_floats(count), new_floats(count + 1)
    state.inward, state.outward = new_floats(count), new_floats(count)
    for group in range(count):
        state.community[group] = group
        for number in _part(members, group):
            state.group_of[_whole(number)] = group
    for group in range(count):
        state.outward[group] = _count_arcs(state, group, OUTWARD, 1)
        state.inside[group] = state.shared[count]
        state.inward[group] = _count_arcs(state, group, INWARD, 0)
        state.all_arcs += _count_arcs(state, group, OUTWARD, -1)
    for group in range(count):
        state.modularity += _share_of(state, group)
    return state


def _other_communities(state: Round, group: int) -> List:
    base = stacks.pile
    for neighbor in _part(state.neighbors, group):
        if state.community[_whole(neighbor)] != state.community[group]:
            push(state.community[_whole(neighbor)])
    return remove_duplicates(popped_list(base))


def _ties(state: Round, index: int) -> float:
    return state.shared[index] + state.shared[state.members.length]


def _gain(state: Round, index: int, sign: float, inward: float, outward: float) -> float:
    """If the group in hand, with so many arcs, joins this community or leaves it."""
    inside = state.inside[index] + sign * _ties(state, index)
    new_in, new_out = state.inward[index] + sign * inward, state.outward[index] + sign * outward
    return _share(state, inside, new_in, new_out) - _share_of(state, index)


def _shift(state: Round, index: int, sign: float, inward: float, outward: float) -> None:
    state.inside[index] += sign * _ties(state, index)
    state.inward[index] += sign * inward
    state.outward[index] += sign * outward


@routine
def _moves(state: Round, group: int) -> bool:
    """To the community that raises the modularity most, if any does."""
    old = best = state.community[group]
    inward, outward = _count_arcs(state, group, INWARD, 1), _count_arcs(state, group, OUTWARD, 1)
    without = state.modularity + _gain(state, old, -1, inward, outward)
    for other in shuffle(_other_communities(state, group)):
        modularity = without + _gain(state, _whole(other), 1, inward, outward)
        if modularity > state.modularity:
            best, state.modularity = _whole(other), modularity
    if best != old:
        _shift(state, old, -1, inward, outward)
        _shift(state, best, 1, inward, outward)
    _count_arcs(state, group, INWARD, -1)
    _count_arcs(state, group, OUTWARD, -1)
    state.community[group] = best
    return best != old


def _place_in_trie(key: int) -> int:
    """Scala 2.12 mixes a key's bits, and then branches on five at a time, the lowest first."""
    mixed = (key + ~(key << 9)) & _WORD_MASK
    mixed ^= mixed >> 14
    mixed = (mixed + (mixed << 4)) & _WORD_MASK
    mixed ^= mixed >> 10
    place = 0
    for shift in range(0, 32, 5):
        place = place << 5 | (mixed >> shift) & 31
    return place


@routine
def _in_scala_order(keys: List) -> List:
    """That of a map, which up to four keys is the order in which they came."""
    if keys.length <= 4:
        return keys
    base, by_place = stacks.pile, new_map()
    for key in keys:
        push(_place_in_trie(_whole(key)))
        entry_for(by_place, float(_place_in_trie(_whole(key))))[VALUE] = key
    for place in sort(popped_list(base)):
        push(entry_for(by_place, place)[VALUE])
    return popped_list(base)


@routine
def _next_round(state: Round) -> Round:
    count = state.members.length
    members, reached, renumbered = new_list(count), new_list(count), new_array(count)
    for index in range(count):
        members.items[index] = reached.items[index] = make_list()
    for group in range(count):
        index, base = state.community[group], stacks.pile
        for neighbor in _part(state.neighbors, group):
            push(state.community[_whole(neighbor)])
        reached.items[index] = sentence(reached.items[index], popped_list(base))
        members.items[index] = sentence(members.items[index], state.members.items[group])
    base = stacks.pile
    for index in range(count):
        if _part(members, index).length:
            renumbered[index] = stacks.pile - base
            push(members.items[index])
    groups = popped_list(base)
    neighbors = new_list(groups.length)
    for index in range(count):
        if _part(members, index).length:
            for other in _in_scala_order(remove_duplicates(_part(reached, index))):
                push(renumbered[_whole(other)])
            neighbors.items[renumbered[index]] = popped_list(base)
    return _new_round(state.graph, groups, neighbors)


def _first_round(graph: Graph) -> Round:
    members, neighbors, base = new_list(graph.count), new_list(graph.count), stacks.pile
    for index in range(graph.count):
        for arc in arcs(graph.nodes[index], OUTWARD):
            push(graph.nodes[index].others[arc].number)
        neighbors.items[index] = popped_list(base)
        members.items[index] = make_list(float(index))
    return _new_round(graph, members, neighbors)


@reporter("nw:louvain-communities")
@routine
def louvain_communities() -> List:
    graph = current_graph()
    state, count = _first_round(graph), -1
    while state.members.length != count:
        count, has_moved = state.members.length, True
        while has_moved:
            has_moved = False
            for group in shuffle(number_range(float(count))):
                has_moved = _moves(state, _whole(group)) or has_moved
        state = _next_round(state)
    communities, base = new_list(count), stacks.pile
    for index in range(count):
        for number in _part(state.members, index):
            push(graph.nodes[_whole(number)].turtle)
        communities.items[index] = popped_set(A_TURTLESET, base)
    return communities

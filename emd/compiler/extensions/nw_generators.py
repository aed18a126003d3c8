"""Making networks. Their links run as they are made, even undirected ones from a later turtle."""

from typing import Any, cast

from emd.compiler import types
from emd.compiler.extensions.alias import draw_lot, new_lottery
from emd.compiler.extensions.maps import Map, entry_for, find, new_map, remove
from emd.compiler.primitives.registry import OptionalCommands, command
from emd.compiler.primitives.turtles import push_ordered_turtles, push_random_turtles
from emd.compiler.runtime.generator import draw_fraction, draw_index, draw_word
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.links import (
    EITHER_WAY,
    INWARD,
    OUTWARD,
    create_link,
    find_link,
    links,
    links_between,
)
from emd.compiler.runtime.sequences import pop_all
from emd.compiler.runtime.shuffles import shuffled
from emd.compiler.runtime.stacks import stacks
from emd.compiler.runtime.strictmath import power
from emd.compiler.runtime.values import (
    A_TURTLESET,
    BREED,
    DIRECTED,
    NOBODY,
    Agentset,
    Breed,
    Link,
    Linkset,
    Turtle,
    Turtleset,
)
from emd.compiler.runtime.world import new_array, new_floats, patch_in, world
from emd.compiler.translator.intrinsics import single, tagged_like
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import NAME, ExtensionFailure, Fatal, routine


@routine
def _check_breeds(turtles: Agentset, edges: Agentset) -> None:
    if not (isinstance(turtles, Turtleset) and turtles.role == BREED):
        raise ExtensionFailure("Expected input to be a turtle breed")
    if not (isinstance(edges, Linkset) and edges.role == BREED):
        raise ExtensionFailure("Expected the last input to be a link breed.")
    if world.link_breeds[0].count and (cast(Breed, edges).number == 0) != (links.unbreeded > 0):
        raise Fatal(f"{NAME} would mix links with and without a breed. Use --engine netlogo.")


def _generate(
    make: Any, turtles: Agentset, edges: Agentset, body: OptionalCommands, *inputs: Any
) -> None:
    """`make` leaves the turtles on the pile. They are shuffled even if there is no block."""
    _check_breeds(turtles, edges)
    base = stacks.pile
    make(cast(Breed, turtles), cast(Breed, edges), *inputs)
    for turtle in shuffled(tagged_like(A_TURTLESET, pop_all(base)), False):
        body(turtle)


def _at_least(least: int, count: int, things: str) -> int:
    if count < least:
        raise ExtensionFailure(
            f"The number of {things} in the generated network must be at least {least}."
        )
    return count


def _check_probability(probability: float, name: str) -> None:
    if not 0 <= probability <= 1:
        raise ExtensionFailure(f"The {name} probability must be between 0 and 1.")


def _new_nodes(breed: Breed, count: int) -> Array[Turtle]:
    base = stacks.pile
    push_random_turtles(breed, patch_in(0, 0), count)
    return cast(Array[Turtle], base)


@routine
def _random(turtles: Breed, edges: Breed, count: int, probability: float) -> None:
    _at_least(1, count, "nodes")
    _check_probability(probability, "connexion")
    nodes = _new_nodes(turtles, count)
    for source in range(count):
        spend(count)
        for target in range(0 if edges.direction == DIRECTED else source + 1, count):
            if target != source and draw_fraction() < probability:
                create_link(nodes[source], nodes[target], edges)


@command("nw:generate-random", block_runners=types.TURTLE)
def generate_random(
    turtles: Agentset, edges: Agentset, count: int, probability: float, body: OptionalCommands
) -> None:
    _generate(_random, turtles, edges, body, count, probability)


@routine
def _preferential(turtles: Breed, edges: Breed, count: int, degree: int) -> None:
    if _at_least(1, count, "nodes") <= _at_least(1, degree, "nodes"):
        raise Fatal("The number of turtles must be larger than the minimum degree.")
    nodes, made, total = (
        _new_nodes(turtles, degree + 1),
        cast(Array[Link], new_array(count * degree)),
        0,
    )
    for source in range(degree):
        for target in range(source + 1, degree + 1):
            made[total] = create_link(nodes[source], nodes[target], edges)
            total += 1
    for _ in range(degree + 1, count):
        newcomer, earlier = _new_nodes(turtles, 1)[0], total
        while total < earlier + degree:
            spend(1)
            link = made[draw_index(earlier)]
            end = link.end1 if draw_word() >> 31 else link.end2
            if find_link(newcomer, end, edges) is NOBODY:
                made[total] = create_link(newcomer, end, edges)
                total += 1


@command("nw:generate-preferential-attachment", block_runners=types.TURTLE)
def generate_preferential(
    turtles: Agentset, edges: Agentset, count: int, degree: int, body: OptionalCommands
) -> None:
    _generate(_preferential, turtles, edges, body, count, degree)


@routine
def _watts_strogatz(turtles: Breed, edges: Breed, count: int, reach: int, rewiring: float) -> None:
    if not 0 <= reach <= (_at_least(1, count, "nodes") - 1) >> 1:
        raise ExtensionFailure("Neighborhood size must be less than half the number of turtles.")
    _check_probability(rewiring, "rewire")
    nodes, order, pairs = cast(Array[Turtle], stacks.pile), new_array(count), new_map()
    push_ordered_turtles(turtles, count)
    for source in range(count):
        order[source] = source
        for step in range(1, reach + 1):
            entry_for(pairs, source * count + (source + step) % count)
    for source in range(count):
        for step in range(1, reach + 1):
            target = (source + step) % count
            if draw_fraction() < rewiring:
                remove(pairs, source * count + target)
                target = _draw_stranger(source, order, count, pairs)
                entry_for(pairs, source * count + target)
            create_link(nodes[source], nodes[target], edges)


def _draw_stranger(source: int, order: Array[int], count: int, pairs: Map) -> int:
    """There is one: the neighbour that the source has just lost."""
    tried = 0
    while True:
        spend(1)
        place = tried + draw_index(count - tried)
        other = order[place]
        order[place], order[tried] = order[tried], other
        if other != source and not (
            find(pairs, source * count + other) or find(pairs, other * count + source)
        ):
            return other
        tried += 1


@command("nw:generate-watts-strogatz", block_runners=types.TURTLE)
def generate_watts_strogatz(
    turtles: Agentset,
    edges: Agentset,
    count: int,
    reach: int,
    rewiring: float,
    body: OptionalCommands,
) -> None:
    _generate(_watts_strogatz, turtles, edges, body, count, reach, rewiring)


def _join_ring(nodes: Array[Turtle], count: int, edges: Breed) -> None:
    for index in range(count):
        create_link(nodes[index], nodes[(index + 1) % count], edges)


@routine
def _ring(turtles: Breed, edges: Breed, count: int) -> None:
    _join_ring(_new_nodes(turtles, _at_least(3, count, "nodes")), count, edges)


@routine
def _star(turtles: Breed, edges: Breed, count: int) -> None:
    nodes = _new_nodes(turtles, _at_least(1, count, "nodes"))
    for index in range(1, count):
        create_link(nodes[index], nodes[0], edges)


@routine
def _wheel(turtles: Breed, edges: Breed, count: int, way: int) -> None:
    if way == EITHER_WAY and edges.direction == DIRECTED:
        raise ExtensionFailure("Expected input to be an undirected link breed")
    if way != EITHER_WAY and edges.direction != DIRECTED:
        raise ExtensionFailure("Expected input to be a directed link breed")
    nodes, hub = _new_nodes(turtles, _at_least(4, count, "nodes")), count - 1
    _join_ring(nodes, hub, edges)
    for rim in range(hub):
        create_link(
            nodes[hub if way == OUTWARD else rim], nodes[rim if way == OUTWARD else hub], edges
        )


def _declare_shape(name: str, make: Any, *inputs: int) -> None:
    def generate(turtles: Agentset, edges: Agentset, count: int, body: OptionalCommands) -> None:
        _generate(make, turtles, edges, body, count, *inputs)

    command(f"nw:generate-{name}", block_runners=types.TURTLE)(generate)


_declare_shape("ring", _ring)
_declare_shape("star", _star)
_declare_shape("wheel", _wheel, EITHER_WAY)
_declare_shape("wheel-inward", _wheel, INWARD)
_declare_shape("wheel-outward", _wheel, OUTWARD)


@routine
def _join_once(source: Turtle, target: Turtle, edges: Breed, is_two_way: bool) -> None:
    for _ in links_between(source, target):
        return
    create_link(source, target, edges)
    if is_two_way:
        create_link(target, source, edges)


@routine
def _join_grid(
    nodes: Array[Turtle], edges: Breed, rows: int, columns: int, wraps: bool, is_two_way: bool
) -> None:
    for row in range(rows):
        for column in range(columns):
            node = nodes[row * columns + column]
            if wraps or row + 1 < rows:
                _join_once(node, nodes[(row + 1) % rows * columns + column], edges, is_two_way)
            if wraps or column + 1 < columns:
                _join_once(node, nodes[row * columns + (column + 1) % columns], edges, is_two_way)


def _grid_size(rows: int, columns: int) -> int:
    return _at_least(2, rows, "rows") * _at_least(2, columns, "columns")


def _lattice(turtles: Breed, edges: Breed, rows: int, columns: int, wraps: bool) -> None:
    nodes = _new_nodes(turtles, _grid_size(rows, columns))
    _join_grid(nodes, edges, rows, columns, wraps, edges.direction == DIRECTED)


@command("nw:generate-lattice-2d", block_runners=types.TURTLE)
def generate_lattice(
    turtles: Agentset, edges: Agentset, rows: int, columns: int, wraps: bool, body: OptionalCommands
) -> None:
    _generate(_lattice, turtles, edges, body, rows, columns, wraps)


def _gap(own: int, other: int, size: int, wraps: bool) -> int:
    around = other - own + (-size if own < size >> 1 else size)
    return min(abs(other - own), abs(around)) if wraps else abs(other - own)


@routine
def _small_world(
    turtles: Breed, edges: Breed, rows: int, columns: int, exponent: float, wraps: bool
) -> None:
    """Kleinberg's (2000). As in JUNG, a node's row is its number over the number of rows."""
    count = _grid_size(rows, columns)
    targets, distant, weights = new_array(count), new_array(count), new_floats(count)
    for source in range(count):
        found = 0
        for other in range(count):
            across = _gap(source % columns, other % columns, columns, wraps)
            distance = across + _gap(source // rows, other // columns, rows, wraps)
            if distance > 1:
                distant[found], weights[found] = other, single(power(distance, -exponent))
                found += 1
        if found == 0:
            raise Fatal(f"{NAME} needs a larger lattice.")
        targets[source] = distant[draw_lot(new_lottery(weights, found))]
    nodes = _new_nodes(turtles, count)
    _join_grid(nodes, edges, rows, columns, wraps, False)
    for index in range(count):
        if targets[index] == index:
            raise Fatal(
                f"{NAME} linked a turtle to itself. Use a square lattice, or --engine netlogo."
            )
        _join_once(nodes[index], nodes[targets[index]], edges, False)


@command("nw:generate-small-world", block_runners=types.TURTLE)
def generate_small_world(
    turtles: Agentset,
    edges: Agentset,
    rows: int,
    columns: int,
    exponent: float,
    wraps: bool,
    body: OptionalCommands,
) -> None:
    _generate(_small_world, turtles, edges, body, rows, columns, exponent, wraps)

"""Arranging turtles by their links."""

from typing import Annotated, cast

from emd.compiler.primitives.registry import command
from emd.compiler.runtime import strictmath
from emd.compiler.runtime.agentsets import (
    count_of,
    is_marked,
    is_member,
    mark_all,
    membership,
    new_mark,
)
from emd.compiler.runtime.generator import draw_fraction
from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.links import links_of, other_end
from emd.compiler.runtime.sequences import popped_list
from emd.compiler.runtime.shuffles import shuffled, shuffled_list
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.ties import turn_to
from emd.compiler.runtime.topology import TO_RADIANS, patch_toward
from emd.compiler.runtime.turtles import jump, move
from emd.compiler.runtime.values import (
    NOBODY,
    Agentset,
    Link,
    Linkset,
    List,
    Turtle,
    Turtleset,
    Value,
)
from emd.compiler.runtime.world import new_array, new_floats, patch_in, world
from emd.compiler.translator.intrinsics import sqrt, words
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import NAME, Failure, Fatal, routine


def _clamped(value: float, low: float, high: float) -> float:
    return high if value > high else low if value < low else value


@routine
def _place(turtle: Turtle, x: float, y: float) -> None:
    """No further out than the centres of the outermost patches."""
    if x != x or y != y:
        raise Fatal(f"{NAME} found no position for {turtle:bare}.")
    move(turtle, _clamped(x, world.min_x, world.max_x), _clamped(y, world.min_y, world.max_y))


@command("layout-circle")
@routine
def layout_circle(nodes: Agentset | List, radius: float) -> None:
    if isinstance(nodes, Agentset) and not isinstance(nodes, Turtleset):
        raise Failure("Patches are immovable.")
    if isinstance(nodes, Agentset):
        index, count = 0, count_of(nodes)
        for turtle in shuffled(nodes, False):
            _put_on_circle(turtle, index * 360.0 / count, radius)
            index += 1
    else:
        spend(nodes.length)
        for index in range(nodes.length):
            _put_on_circle(nodes.items[index], index * 360.0 / nodes.length, radius)


@routine
def _put_on_circle(turtle: Value, heading: float, radius: float) -> None:
    x, y = world.min_x + (world.width >> 1), world.min_y + (world.height >> 1)
    if isinstance(turtle, Turtle):
        if patch_toward(patch_in(x, y), heading, radius) is NOBODY:
            raise Failure("Cannot access patches beyond the limits of current world.")
        move(turtle, x, y)
        turn_to(turtle, heading)
        jump(turtle, radius)


class _Springs(Struct):
    """The nodes' marks count up from `first_mark`. A last place stands for all other turtles."""

    count: int
    first_mark: int
    degrees: Array[float]
    x: Array[float]
    y: Array[float]
    push_x: Array[float]
    push_y: Array[float]
    force_x: Annotated[Array[float], "forces across"]
    force_y: Annotated[Array[float], "forces along"]


def _position_in(springs: _Springs, turtle: Turtle) -> int:
    return turtle.mark - springs.first_mark if turtle.mark >= springs.first_mark else springs.count


def _damping(springs: _Springs, first: int, second: int) -> float:
    return max((springs.degrees[first] + springs.degrees[second]) / 2, 1.0)


def _exert(springs: _Springs, first: int, second: int, dx: float, dy: float) -> None:
    springs.push_x[first] += dx
    springs.push_y[first] += dy
    springs.push_x[second] -= dx
    springs.push_y[second] -= dy


def _new_springs(nodes: List, edges: Linkset) -> _Springs:
    springs, count = cast(_Springs, allocate(words(_Springs))), nodes.length
    springs.count, springs.first_mark = count, world.last_mark + 1
    springs.x, springs.y, springs.degrees = (
        new_floats(count),
        new_floats(count),
        new_floats(count + 1),
    )
    springs.push_x, springs.push_y = new_floats(count + 1), new_floats(count + 1)
    springs.force_x, springs.force_y = new_floats(count), new_floats(count)
    for index in range(count):
        turtle = cast(Turtle, nodes.items[index])
        turtle.mark, springs.x[index], springs.y[index] = new_mark(), turtle.x, turtle.y
    for link in edges:
        springs.degrees[_position_in(springs, cast(Link, link).end1)] += 1
        springs.degrees[_position_in(springs, cast(Link, link).end2)] += 1
    springs.degrees[count] = 0.0
    return springs


def _pull(springs: _Springs, link: Link, stiffness: float, length: float) -> None:
    first, second = _position_in(springs, link.end1), _position_in(springs, link.end2)
    dx, dy = link.end2.x - link.end1.x, link.end2.y - link.end1.y
    distance, damping = sqrt(dx * dx + dy * dy), _damping(springs, first, second)
    if distance == 0:
        _exert(springs, first, second, stiffness * length / damping, 0.0)
    else:
        force = stiffness * (distance - length) / damping
        _exert(springs, first, second, force * dx / distance, force * dy / distance)


def _repel(springs: _Springs, first: int, repulsion: float) -> None:
    """From all later nodes. The forces are found apart from their sums, so vectors can do it."""
    x, y, across, along = springs.x, springs.y, springs.force_x, springs.force_y
    count, overlaps = springs.count, 0
    for second in range(first + 1, count):
        dx, dy = x[second] - x[first], y[second] - y[first]
        distance = sqrt(dx * dx + dy * dy)
        force = repulsion / (distance * distance) / _damping(springs, first, second)
        across[second], along[second] = -(force * dx / distance), -(force * dy / distance)
        overlaps += int((dx == 0) & (dy == 0))
    for second in range(first + 1, count if overlaps else 0):
        if x[second] == x[first] and y[second] == y[first]:
            angle = 360 * draw_fraction() * TO_RADIANS
            push = -(repulsion / _damping(springs, first, second))
            across[second] = push * strictmath.sin(angle)
            along[second] = push * strictmath.cos(angle)
    total_x, total_y = springs.push_x[first], springs.push_y[first]
    for second in range(first + 1, count):
        total_x += across[second]
        total_y += along[second]
        springs.push_x[second] -= across[second]
        springs.push_y[second] -= along[second]
    springs.push_x[first], springs.push_y[first] = total_x, total_y


@command("layout-spring")
@routine
def layout_spring(
    turtles: Turtleset, edges: Linkset, stiffness: float, length: float, repulsion: float
) -> None:
    """One step of Fruchterman and Reingold's method."""
    nodes = shuffled_list(turtles)
    springs, size = _new_springs(nodes, edges), float(world.width + world.height)
    for link in edges:
        _pull(springs, cast(Link, link), stiffness, length)
    for first in range(nodes.length):
        spend(nodes.length - first)
        _repel(springs, first, repulsion)
    if nodes.length > 1:
        for pushes in (springs.push_x, springs.push_y):
            pushes[0] += draw_fraction() * (size / 1e10) - size / 1e10 / 2
    for index in range(nodes.length):
        turtle = cast(Turtle, nodes.items[index])
        dx = _clamped(springs.push_x[index], -size / 50, size / 50)
        dy = _clamped(springs.push_y[index], -size / 50, size / 50)
        _place(turtle, turtle.x + dx, turtle.y + dy)


@command("layout-tutte")
@routine
def layout_tutte(turtles: Turtleset, edges: Linkset, radius: float) -> None:
    """The links' other ends go on a circle, and each turtle to the middle of its neighbours."""
    base, mark = stacks.pile, mark_all(turtles)
    for link in edges:
        for end in (cast(Link, link).end1, cast(Link, link).end2):
            if not is_marked(end, mark):
                end.mark = mark
                push(end)
    layout_circle(popped_list(base), radius)
    nodes, edge_mark = shuffled_list(turtles), membership(edges)
    x, y = new_floats(nodes.length), new_floats(nodes.length)
    for index in range(nodes.length):
        x[index], y[index] = _among_neighbors(cast(Turtle, nodes.items[index]), edges, edge_mark)
    for index in range(nodes.length):
        _place(cast(Turtle, nodes.items[index]), x[index], y[index])


def _among_neighbors(turtle: Turtle, edges: Linkset, mark: int) -> tuple[float, float]:
    x, y, degree = 0.0, 0.0, 0.0
    for each in shuffled(world.link_breeds[0], False):
        link = cast(Link, each)
        if (link.end1 is turtle or link.end2 is turtle) and is_member(link, edges, mark):
            x, y, degree = x + other_end(link, turtle).x, y + other_end(link, turtle).y, degree + 1
    dx, dy = _clamped(x / degree - turtle.x, -100, 100), _clamped(y / degree - turtle.y, -100, 100)
    return dx + turtle.x, dy + turtle.y


class _Tree(Struct):
    """In breadth-first order, so a node's children lie together, up to those of the next."""

    nodes: List
    first_children: Array[int]
    depths: Array[float]


def _spanning_tree(turtles: Turtleset, edges: Linkset, root: Turtle) -> _Tree:
    tree, base = cast(_Tree, allocate(words(_Tree))), stacks.pile
    edge_mark, waiting = membership(edges), mark_all(turtles)
    tree.first_children, tree.depths = new_array(turtles.length + 2), new_floats(turtles.length + 1)
    root.mark, index = 0, 0
    push(root)
    while base + index < stacks.pile:
        tree.first_children[index], parent = stacks.pile - base, cast(Turtle, base[index])
        for link in links_of(parent):
            child = other_end(link, parent)
            if is_member(link, edges, edge_mark) and is_marked(child, waiting):
                child.mark, tree.depths[stacks.pile - base] = 0, tree.depths[index] + 1
                push(child)
        index += 1
    tree.nodes, tree.first_children[index] = popped_list(base), index
    return tree


def _bearings(tree: _Tree) -> Array[float]:
    """Children share their parent's arc by the weights of their branches."""
    count, children = tree.nodes.length, tree.first_children
    weights, starts, ends = new_floats(count), new_floats(count), new_floats(count)
    for node in range(count - 1, -1, -1):
        weights[node] = children[node + 1] - children[node] + 1
        for child in range(children[node], children[node + 1]):
            weights[node] = max(weights[node], weights[child] * 0.8)
    ends[0] = 360.0
    for node in range(count):
        total, start = 0.0, starts[node]
        for child in range(children[node], children[node + 1]):
            total += weights[child]
        for child in range(children[node], children[node + 1]):
            starts[child] = start
            ends[child] = start = start + (ends[node] - starts[node]) * weights[child] / total
        starts[node] = (starts[node] + ends[node]) / 2
    return starts


@command("layout-radial")
@routine
def layout_radial(turtles: Turtleset, edges: Linkset, root: Turtle) -> None:
    tree = _spanning_tree(turtles, edges, root)
    bearings, deepest = _bearings(tree), tree.depths[tree.nodes.length - 1]
    gap = (min(world.width, world.height) - 1) / 2 / max(deepest + 0.2, 1.0)
    for index in range(tree.nodes.length):
        turtle = cast(Turtle, tree.nodes.items[index])
        turn_to(turtle, bearings[index])
        move(turtle, (world.min_x + world.max_x) / 2, (world.min_y + world.max_y) / 2)
        jump(turtle, tree.depths[index] * gap)

"""When two values are equal, and which of two comes first."""

from typing import cast

from emd.compiler.runtime.agentsets import count_of, is_marked, mark_all
from emd.compiler.runtime.limits import descend
from emd.compiler.runtime.values import (
    BREED,
    Agentset,
    Breed,
    Closure,
    Container,
    Growable,
    Link,
    List,
    Mortal,
    Nobody,
    Patch,
    String,
    Turtle,
    Value,
    bits,
    index_of,
    is_dead,
)
from emd.compiler.translator.intrinsics import call_address, current_site, is_known
from emd.compiler.translator.markers import NAME, Fatal, inlinable, routine, routine_with


def is_nobody(value: Value) -> bool:
    return isinstance(value, Nobody) or is_dead(value)


def equal(left: Value, right: Value) -> bool:
    """It branches on the right one, which in a loop is usually the same each time."""
    if (is_known(isinstance(left, float)) and isinstance(left, float)) or isinstance(right, float):
        return cast(float, left) == cast(float, right)  # any other value is a NaN, and so unequal
    if isinstance(right, bool | Patch | Closure) or (isinstance(right, Mortal) and right.who >= 0):
        return left is right
    if isinstance(right, Mortal | Nobody):
        return is_nobody(left)  # all the dead are equal
    return left is right or (_may_be_equal(left, right) and _equal_otherwise(left, right))


@inlinable
def _may_be_equal(left: Value, right: Value) -> bool:
    """Most unequal strings and agentsets fail this quick test."""
    if isinstance(right, String):
        return isinstance(left, String) and _end_alike(left, right)
    if isinstance(right, Agentset):
        return isinstance(left, Agentset) and count_of(left) == count_of(right)
    return True


def spell_alike(first: String, second: String) -> bool:
    """Whatever the case of their letters from A to Z."""
    if first.length != second.length:
        return False
    for index in range(first.length):
        if _lowered(cast(float, first.items[index])) != _lowered(cast(float, second.items[index])):
            return False
    return True


def _lowered(unit: float) -> float:
    return unit + 32 if ord("A") <= unit <= ord("Z") else unit


def _end_alike(left: String, right: String) -> bool:
    last = left.length - 1
    return left.length == right.length and (last < 0 or left.items[last] is right.items[last])


@routine
def _equal_otherwise(left: Value, right: Value) -> bool:
    if bits(left) >> 48 != bits(right) >> 48:
        return False
    if isinstance(left, Agentset):
        return _same_agents(left, cast(Agentset, right))
    if isinstance(left, Container):
        descend()
        return left.kind == cast(Container, right).kind and cast(
            bool, call_address(left.compare, current_site(), left, right)
        )
    first, second = cast(Growable, left), cast(Growable, right)
    if first.length != second.length:
        return False
    descend()
    others = second.items
    for item in first:
        if not equal(item, others[0]):
            return False
        others += 1
    return True


def _same_agents(left: Agentset, right: Agentset) -> bool:
    if left.role == right.role == BREED and cast(Breed, left).number * cast(Breed, right).number:
        return count_of(left) == count_of(right) == 0
    mark = mark_all(left)
    for agent in right:
        if not is_marked(agent, mark):
            return False
    return count_of(left) == count_of(right)


@routine
def hash_of(value: Value) -> int:
    """The same for equal values."""
    if isinstance(value, float):
        return mixed(bits(value + 0.0))
    if isinstance(value, Agentset):
        return bits(value) >> 48
    if isinstance(value, Container):
        raise Fatal(
            f"{NAME} is not compiled for arrays, matrices and tables. Use --engine netlogo."
        )
    if not isinstance(value, List | String):
        return 0 if is_nobody(value) else mixed(bits(value))
    if isinstance(value, List) or not value.hash:  # a list's changes when a turtle in it dies
        descend()
        total = 1
        for item in value:
            total = mixed(total + hash_of(item))
        value.hash = total
    return value.hash


def mixed(number: int) -> int:
    product = (number ^ (number >> 32)) * 0x2545F4914F6CDD1D
    return product ^ (product >> 29)


def are_comparable(left: Value, right: Value) -> bool:
    if isinstance(left, float):
        return isinstance(right, float)
    return isinstance(left, String | Mortal | Patch) and bits(left) >> 48 == bits(right) >> 48


@routine_with("alwaysinline")
def order_of(left: Value, right: Value) -> int:
    """Below 0 if the left comes first. As in Java's sorting, -0 comes before 0."""
    if isinstance(left, float):
        first, second = _sortable(bits(left)), _sortable(bits(right))
        return int(first > second) - int(first < second)
    return _order_of_others(left, right)


@routine
def _order_of_others(left: Value, right: Value) -> int:
    if isinstance(left, Turtle | Patch):
        return _number_of(left) - _number_of(right)
    if isinstance(left, Link):
        return _order_of_links(left, cast(Link, right))
    one, other = cast(String, left), cast(String, right)
    for index in range(min(one.length, other.length)):
        if one.items[index] is not other.items[index]:
            return int(cast(float, one.items[index]) - cast(float, other.items[index]))
    return one.length - other.length


def _number_of(agent: Value) -> int:
    return index_of(agent) if isinstance(agent, Patch) else max(cast(Turtle, agent).who, -1)


def _order_of_links(left: Link, right: Link) -> int:
    first = _number_of(left.end1) - _number_of(right.end1)
    second = _number_of(left.end2) - _number_of(right.end2)
    return first if first else second if second else left.breed.number - right.breed.number


def _sortable(number: int) -> int:
    return number ^ ((number >> 63) & (2**63 - 1))

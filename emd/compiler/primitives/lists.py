"""Lists, and the primitives that treat a string as a list of its characters."""

from typing import TypeAlias, cast

from emd.compiler.primitives.registry import Fixed, reporter
from emd.compiler.runtime.agentsets import alive, is_member
from emd.compiler.runtime.equality import equal
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.sequences import (
    allocate_sequence,
    copy_of,
    extended,
    joined,
    new_list,
    pop_all,
    slice_of,
    spliced,
)
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.tables import entry_for, new_table
from emd.compiler.runtime.values import (
    A_LIST,
    FIXED,
    Agent,
    Agentset,
    List,
    String,
    Turtle,
    Turtleset,
    Value,
    bits,
)
from emd.compiler.translator.intrinsics import array_of, ceil, literal, tagged_like
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import AS_WRITTEN, NAME, Failure, routine, routine_with

Items: TypeAlias = List | String


@reporter("list", usual=2)
def make_list(*values: Value) -> List:
    result = new_list(len(values))
    for index, value in enumerate(values):
        result.items[index] = value
    return result


@reporter("sentence", "se", usual=2)
def sentence(*parts: Value) -> List:
    result: List = literal(())
    for part in parts:
        result = _appended(result, part)
    return result


@routine
def _appended(items: List, part: Value) -> List:
    if not isinstance(part, List):
        return put_last(part, items)
    return tagged_like(A_LIST, joined(items, part)) if items.length else part


@reporter("lput")
def put_last(value: Value, items: List) -> List:
    return tagged_like(A_LIST, extended(items, array_of(value), 1, False))


@reporter("fput")
def put_first(value: Value, items: List) -> List:
    return tagged_like(A_LIST, extended(items, array_of(value), 1, True))


@reporter("range", usual=1, least=1)
def number_range(*bounds: float) -> List:
    if len(bounds) > 3:
        raise Failure("range expects at most three arguments")
    if len(bounds) == 1:
        return _range(0, bounds[0], 1)
    return _range(bounds[0], bounds[1], bounds[2] if len(bounds) == 3 else 1.0)


@routine
def _range(start: float, stop: float, step: float) -> List:
    if step == 0:
        raise Failure("The step-size for range must be non-zero.")
    steps = (stop - start) / step
    last_place = cast(float, bits(abs(steps)) + 1) - abs(steps)
    count = ceil(steps - 2 * last_place)
    if not count < 2**31:
        raise Failure("Range results in too many elements.")
    result = new_list(int(max(count, 0.0)))
    for index in range(result.length):
        result.items[index] = index * step + start
    return result


@reporter("enough values")
def enough_values(keyword: Fixed, values: List, count: int) -> List:
    """For `let` or `set` of several names."""
    if values.length < count:
        raise Failure(
            f"The list of values for {keyword} must be at least as long as the list of names. "
            f" We need {count} value(s) but only got {values.length} from the list {values}."
        )
    return values


@reporter("length")
def length(items: Items) -> float:
    return items.length


@reporter("empty?")
def is_empty(items: Items) -> bool:
    return items.length == 0


@routine_with("noreturn cold")
def _refuse_index(index: int, items: Items, names_string: bool) -> None:
    if index < 0:
        raise Failure(f"{index:grouped} isn't greater than or equal to zero.")
    if names_string and isinstance(items, String):
        raise Failure(
            f"Can't find element {index:grouped} of the string {items}, which is only of length"
            f" {items.length:grouped}."
        )
    raise Failure(
        f"Can't find element {index:grouped} of the list {items}, which is only of length"
        f" {items.length:grouped}."
    )


def _at(items: Items, index: int) -> Value:
    found = items.items[index]
    return found if isinstance(items, List) else tagged_like(items, _letter(found))


@routine
def _letter(unit: Value) -> int:
    address = allocate_sequence(1)
    tagged_like(A_LIST, address).items[0] = unit
    return address


def part(items: Items, start: int, stop: int) -> Items:
    return tagged_like(items, slice_of(items, start, stop))


@reporter("item")
def item(index: int, items: Items) -> Value:
    if not 0 <= index < items.length:
        _refuse_index(index, items, False)
    return _at(items, index)


@routine_with("noreturn cold")
def _refuse_empty(items: Items, names_primitive: bool) -> None:
    if names_primitive and isinstance(items, List):
        raise Failure(f"{NAME} got an empty list as input.")
    if names_primitive:
        raise Failure(f"{AS_WRITTEN} got an empty string as input.")
    if isinstance(items, List):
        raise Failure("List is empty.")
    raise Failure("String is empty.")


def last_index(items: Items, names_primitive: bool) -> int:
    if items.length == 0:
        _refuse_empty(items, names_primitive)
    return items.length - 1


@reporter("first")
def first(items: Items) -> Value:
    last_index(items, False)
    return _at(items, 0)


@reporter("last")
def last(items: Items) -> Value:
    return _at(items, last_index(items, False))


@reporter("but-first", "butfirst", "bf")
def but_first(items: Items) -> Items:
    return part(items, 1, last_index(items, True) + 1)


@reporter("but-last", "butlast", "bl")
def but_last(items: Items) -> Items:
    return part(items, 0, last_index(items, True))


def check_span(start: int, stop: int) -> None:
    if start < 0:
        raise Failure(f"{start:grouped} is less than zero.")
    if stop < start:
        raise Failure(f"{stop:grouped} is less than {start:grouped}.")


@reporter("sublist")
@routine
def sublist(items: List, start: int, stop: int) -> List:
    check_span(start, stop)
    if stop > items.length:
        raise Failure(
            f"{stop:grouped} is greater than the length of the input list ({items.length:grouped})."
        )
    return cast(List, part(items, start, stop))


def _as_string(value: Value) -> String:
    if not isinstance(value, String):
        raise Failure(f"{NAME} expected input to be a string but got {value:got} instead.")
    return value


@routine
def _put_at(index: int, items: Items, removed: int, value: Value) -> int:
    if not 0 <= index <= items.length - removed:
        _refuse_index(index, items, True)
    if isinstance(items, List):
        return spliced(items, index, removed, array_of(value), 1)
    return spliced(items, index, removed, _as_string(value).items, cast(String, value).length)


@reporter("replace-item")
def replace_item(index: int, items: Items, value: Value) -> Items:
    return tagged_like(items, _put_at(index, items, 1, value))


@reporter("insert-item")
def insert_item(index: int, items: Items, value: Value) -> Items:
    return tagged_like(items, _put_at(index, items, 0, value))


@reporter("remove-item")
def remove_item(index: int, items: Items) -> Items:
    if not 0 <= index < items.length:
        _refuse_index(index, items, True)
    return tagged_like(items, spliced(items, index, 1, items.items, 0))


@reporter("reverse")
@routine
def reverse(items: Items) -> Items:
    result = tagged_like(items, allocate_sequence(items.length))
    for index in range(items.length):
        result.items[index] = items.items[items.length - 1 - index]
    if isinstance(items, String):
        _mend_surrogates(result.items, result.length)
    return result


def _mend_surrogates(units: Array[Value], count: int) -> None:
    index = 0
    while index + 1 < count:
        low, high = cast(float, units[index]), cast(float, units[index + 1])
        if 0xDC00 <= low <= 0xDFFF and 0xD800 <= high <= 0xDBFF:
            units[index], units[index + 1] = high, low
            index += 1
        index += 1


def _matches_at(text: String, index: int, wanted: String) -> bool:
    if index + wanted.length > text.length:
        return False
    others = text.items + index
    for unit in wanted:
        if unit is not others[0]:
            return False
        others += 1
    return True


@routine
def _find(value: Value, items: Items) -> int:
    if isinstance(items, String):
        wanted = _as_string(value)
        for start in range(items.length + 1):
            if _matches_at(items, start, wanted):
                return start
        return -1
    index = 0
    for each in items:
        if equal(each, value):
            return index
        index += 1
    return -1


@reporter("position", is_backward=True)
def position(value: Value, items: Items) -> float | bool:
    index = _find(value, items)
    return False if index < 0 else float(index)


@reporter("member?", is_backward=True)
def has_member(value: Value, items: Items | Agentset) -> bool:
    return _has_agent(value, items) if isinstance(items, Agentset) else _find(value, items) >= 0


@routine
def _has_agent(value: Value, agents: Agentset) -> bool:
    if not isinstance(value, Agent):
        raise Failure(f"{NAME} expected input to be an agent but got {value:got} instead.")
    alive(value)
    if isinstance(value, Turtle) != isinstance(agents, Turtleset):
        return False
    if agents.role != FIXED:
        return is_member(value, agents, 0)
    spend(agents.length >> 2)
    for start in range(0, agents.length, 64):
        found = 0
        for index in range(start, min(start + 64, agents.length)):  # which vectors can do
            found |= int(agents.items[index] is value)
        if found:
            return True
    return False


@reporter("remove")
@routine
def remove(value: Value, items: Items) -> Items:
    base = stacks.pile
    if isinstance(items, List):
        for each in items:
            if not equal(each, value):
                push(each)
    else:
        unwanted, index = _as_string(value), 0
        spend(items.length)
        while index < items.length:
            if unwanted.length and _matches_at(items, index, unwanted):
                index += unwanted.length
            else:
                push(items.items[index])
                index += 1
    return tagged_like(items, pop_all(base))


@reporter("remove-duplicates")
@routine
def remove_duplicates(items: List) -> List:
    seen = new_table(items.length)
    for each in items:
        entry_for(seen, each)
    return tagged_like(A_LIST, copy_of(seen.keys, seen.count))

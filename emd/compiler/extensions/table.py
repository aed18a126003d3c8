"""The table extension."""

from typing import cast

from emd.compiler.extensions.containers import container_of
from emd.compiler.extensions.maps import (
    KEY,
    VALUE,
    Map,
    clear,
    entries,
    entry_for,
    find,
    new_map,
    remove,
)
from emd.compiler.primitives.lists import make_list, put_last
from emd.compiler.primitives.registry import Expression, Reporter, command, reporter
from emd.compiler.runtime.limits import descend
from emd.compiler.runtime.sequences import copy_of, popped_list
from emd.compiler.runtime.shuffles import shuffled
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import TABLE, Agentset, List, String, Value
from emd.compiler.translator.intrinsics import literal, tagged_like
from emd.compiler.translator.markers import ExtensionFailure, routine


def as_table(value: Value) -> Map:
    return cast(Map, container_of(TABLE, value))


@routine
def _is_valid(key: Value) -> bool:
    if not isinstance(key, List):
        return isinstance(key, float | String | bool)
    descend()
    for item in key:
        if not _is_valid(item):
            return False
    return True


def _valid(key: Value) -> Value:
    if not (isinstance(key, float | String) or _is_valid(key)):
        raise ExtensionFailure(
            f"{key} is not a valid table key (a table key may only be a number, a string, true or"
            " false, or a list whose items are valid keys)"
        )
    return key


@reporter("table:make")
def make() -> Value:
    return new_map()


@command("table:clear")
def clear_table(table: Value) -> None:
    clear(as_table(table))


@command("table:put")
def put(table: Value, key: Value, value: Value) -> None:
    entry_for(as_table(table), _valid(key))[VALUE] = value


@command("table:remove")
def remove_key(table: Value, key: Value) -> None:
    remove(as_table(table), key)


@reporter("table:get")
def get(table: Value, key: Value) -> Value:
    entry = find(as_table(table), key)
    if not entry:
        raise ExtensionFailure(f"No value for {key} in table.")
    return entry[VALUE]


@reporter("table:get-or-default")
def get_or_default(table: Value, key: Value, default: Value) -> Value:
    entry = find(as_table(table), key)
    return entry[VALUE] if entry else default


@reporter("table:has-key?")
def has_key(table: Value, key: Value) -> bool:
    return cast(int, find(as_table(table), key)) != 0


@reporter("table:length")
def length(table: Value) -> float:
    return as_table(table).size


@routine
def _column(table: Value, column: int) -> List:
    base = stacks.pile
    for entry in entries(as_table(table)):
        push(entry[column])
    return popped_list(base)


@reporter("table:keys")
def keys(table: Value) -> List:
    return _column(table, KEY)


@reporter("table:values")
def values(table: Value) -> List:
    return _column(table, VALUE)


@reporter("table:to-list")
@routine
def to_list(table: Value) -> List:
    base = stacks.pile
    for entry in entries(as_table(table)):
        push(make_list(entry[KEY], entry[VALUE]))
    return popped_list(base)


@reporter("table:from-list")
@routine
def from_list(pairs: List) -> Value:
    table = new_map()
    for pair in pairs:
        if not (isinstance(pair, List) and pair.length >= 2):
            raise ExtensionFailure(f"expected a two-element list: {pair}")
        entry_for(table, pair.items[0])[VALUE] = pair.items[1]
    return table


@reporter("table:counts")
@routine
def counts(items: List) -> Value:
    table = new_map()
    for item in items:
        entry = entry_for(table, item)
        entry[VALUE] = cast(float, entry[VALUE]) + 1
    return table


@routine
def _add_to_group(table: Map, key: Value, item: Value) -> None:
    entry = entry_for(table, _valid(key))
    group = entry[VALUE]
    entry[VALUE] = put_last(item, group if isinstance(group, List) else literal(()))


@reporter("table:group-items")
def group_items(items: List, key: Reporter) -> Value:
    key.require_inputs(1)
    table = new_map()
    for item in items:
        _add_to_group(table, key(item), item)
    return table


@reporter("table:group-agents", block_runners=0)
def group_agents(agents: Agentset, key: Expression) -> Value:
    table = new_map()
    for agent in shuffled(agents, True):
        _add_to_group(table, key(agent), agent)
    for entry in entries(table):
        group = cast(List, entry[VALUE])
        entry[VALUE] = tagged_like(agents, copy_of(group.items, group.length))
    return table

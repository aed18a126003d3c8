"""Making and calling anonymous procedures, and the code of `run` strings."""

from typing import TYPE_CHECKING, Any, cast

from emd.compiler.runtime.heap import allocate
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.tables import Table, entry_for, new_table
from emd.compiler.runtime.values import Anyone, Closure, List, Signal, String, Value
from emd.compiler.translator.intrinsics import array_of, call_address, tagged_like, words
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import Failure, host, routine, state
from emd.model.tokens import Source

if TYPE_CHECKING:
    from emd.compiler.machine import Machine

REMEMBERED_STRINGS = 4096
# In operations, whether or not an earlier simulation compiled the string
NEW_STRING_COST, LETTER_COST = 20_000, 1000


class Known(Struct):
    """A string's closure for one setting, and the same for its other settings."""

    setting: List
    closure: Closure
    other: Known


class RunStrings(Struct):
    table: Table  # from a string to its Known


run_strings = state(RunStrings)


def new_closure(kind: Closure, code: int, source: Value, count: int, *captured: Any) -> Closure:
    closure: Closure = tagged_like(kind, allocate(words(Closure) + len(captured)))
    closure.code, closure.source, closure.input_count = code, source, count
    for index, value in enumerate(captured):
        closure.captured[index] = value
    return closure


def captured_by(closure: Closure, index: int) -> Value:
    return closure.captured[index]


def new_cell(value: Value) -> Array[Value]:
    """The home of a variable that closures share and that changes."""
    cell = cast(Array[Value], allocate(1))
    cell[0] = value
    return cell


def read_item(items: Array[Value], index: int) -> Value:
    return items[index]


def write_item(items: Array[Value], index: int, value: Value) -> None:
    items[index] = value


def call_closure(closure: Closure, agent: Anyone, asker: Anyone, *inputs: Value) -> Value | Signal:
    return call_on_items(closure, agent, asker, array_of(*inputs), len(inputs))


def call_on_items(
    closure: Closure, agent: Anyone, asker: Anyone, inputs: Array[Value], count: int
) -> Value | Signal:
    require_inputs(closure, count)
    return call_address(closure.code, closure, agent, asker, inputs)


def require_inputs(closure: Closure, count: int) -> None:
    check_input_count(closure.input_count, count)


def check_input_count(wanted: int, count: int) -> None:
    if count < wanted:
        if wanted == 1:
            raise Failure("anonymous procedure expected 1 input, but only got 0")
        raise Failure(f"anonymous procedure expected {wanted} inputs, but only got {count}")


@host
def _compile_string(machine: Machine, text: str, setting: Any) -> Any:
    reports, _, names = setting
    return machine.snippets.closure_for(Source(text, machine.place), list(names), reports)


@routine
def compiled(text: String, setting: List) -> Closure:
    """The string as a closure that takes the caller's local variables. `setting` is a constant
    that says whether it reports, the caller's site, and the variables' names."""
    table = run_strings.table
    if not table or table.count == table.capacity:
        table = run_strings.table = new_table(REMEMBERED_STRINGS)
    entry = entry_for(table, text)
    table.keys[entry] = text  # next time the very same string is found without comparing
    known = cast(Known, table.values[entry])
    while known and known.setting is not setting:
        known = known.other
    if not known:
        spend(NEW_STRING_COST + LETTER_COST * text.length)
        closure = _compile_string(text, setting)
        known = cast(Known, allocate(words(Known)))
        known.setting, known.closure = setting, closure
        known.other = cast(Known, table.values[entry])
        table.values[entry] = cast(Value, known)
    return known.closure

"""What only strings can do. The rest is shared with lists."""

from typing import TYPE_CHECKING, Any, cast

from emd.compiler.primitives.lists import check_span, part
from emd.compiler.primitives.registry import reporter
from emd.compiler.runtime.sequences import joined, pop_all
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import A_STRING, String, Value
from emd.compiler.translator.intrinsics import literal, tagged_like
from emd.compiler.translator.markers import Failure, host, routine
from emd.errors import InputError
from emd.model.tokens import Kind, Source, read_literal, scan

if TYPE_CHECKING:
    from emd.compiler.machine import Machine

SHORT_PLACES = 6  # Java writes a number with no more decimals than this as anyone would


@host
def _printed(machine: Machine, value: Any) -> str:
    return machine.format("{0}", value)


@routine
def as_text(value: Value) -> String:
    if isinstance(value, String):
        return value
    if isinstance(value, bool):
        return literal("true") if value else literal("false")
    if isinstance(value, float):
        size = abs(value)
        if size <= 2**53 and int(size) == size:
            return _in_digits(value < 0, int(size), 1)
        scale = 10
        while 0.001 <= size < 1e7 and scale <= 10**SHORT_PLACES:
            digits = int(size * scale + 0.5)
            if digits / scale == size:
                return _in_digits(value < 0, digits, scale)
            scale *= 10
    return _printed(value)


@routine
def _in_digits(is_negative: bool, digits: int, scale: int) -> String:
    """The digits divided by the scale, which is a power of ten."""
    base, unit = stacks.pile, scale
    if is_negative:
        push(ord("-"))
    while unit * 10 <= digits:
        unit *= 10
    while unit:
        push(ord("0") + digits // unit % 10)
        if unit == scale > 1:
            push(ord("."))
        unit //= 10
    return tagged_like(A_STRING, pop_all(base))


@reporter("word", usual=2)
def word(*parts: Value) -> String:
    result: String = literal("") if len(parts) == 0 else as_text(parts[0])
    for later in parts[1:]:
        result = tagged_like(A_STRING, joined(result, as_text(later)))
    return result


@reporter("substring")
@routine
def substring(text: String, start: int, stop: int) -> String:
    check_span(start, stop)
    if stop > text.length:
        raise Failure(
            f"{stop:grouped} is too big for {text}, which is only of length {text.length:grouped}."
        )
    return cast(String, part(text, start, stop))


@host
def _read(machine: Machine, text: str) -> Any:
    tokens = scan(Source(text, machine.place), is_data=True)
    try:
        value = read_literal(next(tokens), tokens)
        if next(tokens).kind is not Kind.END:
            raise Failure("Extra characters after literal.")
    except InputError as error:
        raise Failure(error.message) from None
    return value


@reporter("read-from-string")
def read_from_string(text: String) -> Value:
    return _read(text)

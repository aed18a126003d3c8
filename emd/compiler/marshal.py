"""Values between Python and compiled code, and how NetLogo prints them."""

import ctypes
import string
import struct
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from emd.compiler import types
from emd.compiler.frontend.program import Breed
from emd.compiler.java_numbers import grouped_text, java_text
from emd.compiler.runtime import values
from emd.compiler.translator.layout import WORD, as_ctypes, words_in
from emd.compiler.translator.markers import Fatal
from emd.model.tokens import MAX_EXACT_INTEGER, Literal, write_literal

MOST_ITEMS_READ = 50_000_000  # lists that share parts can be vast when written out
DEEPEST_READ = 5000
_JAVA_CLASSES = {
    "array": "ArrayExtension$LogoArray",
    "matrix": "MatrixExtension$LogoMatrix",
    "table": "Table",
}
_BITS, _DOUBLE = struct.Struct("q"), struct.Struct("d")


@dataclass(frozen=True)
class Printed:
    """A value that is no Literal, as far as Python needs to know it."""

    text: str
    mask: int
    breed: Breed | None = None
    entries: tuple[Any, ...] | None = None  # of a table


@dataclass(frozen=True)
class NewClosure:
    mask: int
    code: int
    captured: Sequence[Literal]


def encode(
    value: Literal | NewClosure,
    allocate: Callable[[int], int],
    encode_item: Callable[[Literal], int] | None = None,
) -> int:
    """The value's 64 bits. `allocate` gives the address of so many zeroed words."""
    if value is None:
        return types.boxed(types.NOBODY)
    if isinstance(value, bool):
        return types.boxed(types.BOOLEAN, value)
    if isinstance(value, int | float):
        return int(_BITS.unpack(_DOUBLE.pack(value))[0])
    if isinstance(value, NewClosure):
        fields = [value.code] + [0] * (words_in(values.Closure) - 1)
        words = array("q", fields + [encode(each, allocate) for each in value.captured])
        return types.boxed(value.mask, _filled(allocate(len(words)), words))
    if isinstance(value, str):
        items: array[Any] = array("d", iter(array("H", value.encode("utf-16-le", "surrogatepass"))))
    else:
        items = array("q", map(encode_item or partial(encode, allocate=allocate), value))
    header = words_in(values.Growable)
    address = allocate(header + len(items) + 1)
    sequence = as_ctypes(values.Growable).from_address(address)
    sequence.length, sequence.items = len(items), _filled(address + header * WORD, items)
    return types.boxed(types.STRING if isinstance(value, str) else types.LIST, address)


def _filled(address: int, words: array[Any]) -> int:
    ctypes.memmove(address, words.tobytes(), len(words) * WORD)
    return address


def _view(layout: type, bits: int) -> Any:
    return as_ctypes(layout).from_address(bits & types.PAYLOAD)


def _items(bits: int, code: str) -> array[Any]:
    sequence = _view(values.Sequence, bits)
    return array(code, ctypes.string_at(sequence.items, sequence.length * WORD))


class Marshal:
    def __init__(self, breeds: list[Breed], link_breeds: list[Breed], world: Any) -> None:
        self._breeds, self._link_breeds = breeds, link_breeds
        self._world = world
        self._items_left = 0

    def decode(self, bits: int) -> Any:
        """A Literal, in which anything else stands as a Printed."""
        self._items_left = MOST_ITEMS_READ
        return self._decode(bits)

    def _decode(self, bits: int, depth: int = 0) -> Any:
        mask = types.type_of_bits(bits)
        if mask == types.NUMBER:
            return _DOUBLE.unpack(_BITS.pack(bits))[0]
        if mask in (types.BOOLEAN, types.NOBODY):
            return bool(bits & 1) if mask == types.BOOLEAN else None
        if mask == types.CONTAINER:
            return self._describe_container(_view(values.Container, bits), depth)
        if not mask & (types.STRING | types.LIST):
            return self._describe(bits, mask)
        self._items_left -= _view(values.Sequence, bits).length + 10
        if self._items_left < 0:
            raise Fatal(f"A value with over {MOST_ITEMS_READ} items is too large to write out.")
        if mask == types.STRING:
            return (
                array("H", map(int, _items(bits, "d")))
                .tobytes()
                .decode("utf-16-le", "surrogatepass")
            )
        if depth > DEEPEST_READ:
            raise Fatal("A value nests too deeply.")
        return tuple([self._decode(item, depth + 1) for item in _items(bits, "q")])

    def _describe(self, bits: int, mask: int) -> Printed:
        if mask == types.OBSERVER:
            return Printed("observer", mask)
        if mask == types.PATCH:
            row, column = divmod(bits & types.PAYLOAD, self._world.width)
            return Printed(f"(patch {self._world.min_x + column} {self._world.max_y - row})", mask)
        breeds = self._link_breeds if mask & (types.LINK | types.LINKSET) else self._breeds
        if mask & types.MORTAL:
            agent = _view(values.Link if mask == types.LINK else values.Turtle, bits)
            ends = (agent.end1, agent.end2) if mask == types.LINK else (bits,)
            numbers = " ".join(str(_view(values.Turtle, end).who) for end in ends)
            singular = breeds[agent.breed_bit.bit_length() - 1].singular
            return Printed(f"({singular} {numbers})" if agent.who >= 0 else "nobody", mask)
        if not mask & types.AGENTSET:
            source = self._decode(_view(values.Closure, bits).source)
            return Printed(f"({types.type_name(mask)}: {source})", mask)
        role = _view(values.Agentset, bits).role
        if role == values.BREED:
            breed = breeds[_view(values.Breed, bits).number]
            return Printed(breed.plural, mask, breed)
        if role == values.ALL_PATCHES:
            return Printed("patches", mask)
        members = _items(bits, "q")
        if mask == types.PATCHSET:
            return Printed(f"(agentset, {len(members)} patch{'es' * (len(members) != 1)})", mask)
        count = sum(_view(values.Mortal, member).who >= 0 for member in members)
        kind = types.type_name(types.members_of(mask))
        return Printed(f"(agentset, {count} {kind}{'s' * (count != 1)})", mask)

    def _describe_container(self, container: Any, depth: int) -> Printed:
        items, width = self._decode(container.contents, depth + 1), container.width
        rows = [items[start : start + width] for start in range(0, len(items), width or 1)]
        entries = None
        if container.kind == values.ARRAY:
            text = "array: " + printed(items, as_code=True)[1:-1]
        elif container.kind == values.MATRIX:
            text = f"matrix:  [ {''.join(f'[ {printed(row)[1:-1]} ]' for row in rows)} ]"
        else:
            entries = tuple(row[:2] for row in rows if row[2] is True)
            text = "table: " + printed(entries, as_code=True)
        return Printed(f"{{{{{text}}}}}", types.CONTAINER, entries=entries)


def printed(value: Any, as_code: bool = False) -> str:
    """As `print` shows it, or as `write` does."""
    if isinstance(value, Printed):
        return value.text
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) <= MAX_EXACT_INTEGER
        return str(int(value)) if is_whole else java_text(value)
    if isinstance(value, tuple):
        return f"[{' '.join([printed(item, as_code) for item in value])}]"
    return value if isinstance(value, str) and not as_code else write_literal(value)


def _type_name(value: Any) -> str:
    if isinstance(value, Printed) and value.mask == types.CONTAINER:
        extension = value.text[2:].partition(":")[0]
        return f"org.nlogo.extensions.{extension}.{_JAVA_CLASSES[extension]}"
    mask = value.mask if isinstance(value, Printed) else types.type_of_literal(value)
    return types.type_name(types.AGENTSET if mask & types.AGENTSET else mask)


def _as_in_java(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_in_java, value))}]"
    if isinstance(value, Printed) and value.mask & types.AGENT:
        return value.text.strip("()")
    return java_text(value) if isinstance(value, float) else printed(value)


# The styles of markers.Failure.
_STYLES: dict[str, Callable[[Any], str]] = {
    "": printed,
    "written": lambda value: printed(value, as_code=True),
    "java": _as_in_java,
    "grouped": grouped_text,
    "type": _type_name,
    "a_type": lambda value: types.with_article(_type_name(value)),
    "got": lambda v: "NOBODY" if v is None else f"the {_type_name(v)} {printed(v, as_code=True)}",
    "was": lambda v: "NOBODY" if v is None else f"the {_type_name(v)} {printed(v)}",
    "plural": lambda count: "s" * (count != 1),
    "bare": lambda agent: agent.text[1:-1],
    "capitals": lambda breed: breed.text.upper(),
    "singular": lambda breed: breed.breed.singular,
    "capital_singular": lambda breed: breed.breed.singular.upper(),
}


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _STYLES[format_spec](value)


def message(template: str, inputs: Sequence[Any], primitive: str = "") -> str:
    return _Formatter().format(template, *inputs, name=primitive.upper(), written=primitive)

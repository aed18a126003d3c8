"""The csv extension, which follows version 1.0 of Apache Commons CSV. Python does the work."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from emd.compiler.open_files import read_data
from emd.compiler.primitives.lists import make_list
from emd.compiler.primitives.registry import command, reporter
from emd.compiler.runtime.values import List, String
from emd.compiler.translator.markers import ExtensionFailure, Fatal, host
from emd.model.tokens import MAX_EXACT_INTEGER, NUMBER, Literal

if TYPE_CHECKING:
    from emd.compiler.machine import Machine

_BLANKS = "".join(map(chr, range(33)))  # what Java trims
_DECIMAL = re.compile(rf"({NUMBER.pattern})[dDfF]?[\x00- ]*")


def _delimiter(given: tuple[str, ...]) -> str:
    delimiter = given[0][:1] if given else ","
    if delimiter in ("", '"', "\r", "\n"):
        raise Fatal("The delimiter must be a character other than a quote or a line break.")
    return delimiter


def _value(text: str) -> Literal:
    """Java allows a letter and blanks after a number, if that has a point or an exponent."""
    if number := _DECIMAL.fullmatch(text):
        value, digits = float(number[1]), text.removeprefix("-")
        if not number[1].removeprefix("-").isdigit():
            return value if math.isfinite(value) else text
        if (
            digits.isdigit()
            and abs(value) < 1e19
            and int(digits.lstrip("0") or 0) <= MAX_EXACT_INTEGER
        ):
            return value
    return {"TRUE": True, "FALSE": False}.get(text.upper(), text)


def _rows(text: str, delimiter: str) -> Iterator[tuple[Literal, ...]]:
    """Empty lines are passed over."""
    stop = re.escape(delimiter)
    quoted, plain = rf'"((?:[^"]+|"")*+)"[^\S\r\n{stop}]*', rf'(?!")([^\r\n{stop}]*)'
    cell = re.compile(rf"(?:{quoted}|{plain})({stop}|[\r\n]+|\Z)")
    position, row = len(text) - len(text.lstrip("\r\n")), list[Literal]()
    while position < len(text) or row:
        if not (found := cell.match(text, position)):
            line = text.count("\n", 0, position) + 1
            raise Fatal(f"On line {line} of the CSV, a quote is not closed, or text follows it.")
        row.append(_value(found[2] if found[1] is None else found[1].replace('""', '"')))
        position = found.end()
        if found[3] != delimiter:
            yield tuple(row)
            row = []


def _cell(text: str, is_first: bool, delimiter: str) -> str:
    if text:
        is_odd_start = text[0] <= "#" or (
            is_first and not (text[0].isascii() and text[0].isalnum())
        )
        is_quoted = is_odd_start or text[-1] <= " " or any(c in text for c in f'\r\n"{delimiter}')
    else:
        is_quoted = is_first
    return '"' + text.replace('"', '""') + '"' if is_quoted else text


def _lines(machine: Machine, rows: tuple[Any, ...], given: tuple[str, ...]) -> Iterator[str]:
    delimiter = _delimiter(given)
    for row in rows:
        if not isinstance(row, tuple):
            raise ExtensionFailure(
                machine.format("Expected a list of lists, but {0} was one of the elements.", row)
            )
        texts = (machine.format("{0}", value) for value in row)
        cells = (_cell(text, index == 0, delimiter) for index, text in enumerate(texts))
        yield delimiter.join(cells).strip(_BLANKS)


@host
def _parse_row(text: str, *delimiter: str) -> Any:
    return next(_rows(text, _delimiter(delimiter)), ("",))


@host
def _parse(text: str, *delimiter: str) -> Any:
    return tuple(_rows(text, _delimiter(delimiter)))


@host
def _read(machine: Machine, name: str, *delimiter: str) -> Any:
    path = machine.files.path(name)
    try:
        return tuple(_rows(read_data(path), _delimiter(delimiter)))
    except OSError:
        raise ExtensionFailure(f"Couldn't find file: {path}") from None


@host
def _join(machine: Machine, rows: Any, *delimiter: str) -> str:
    return "\n".join(_lines(machine, rows, delimiter))


@host
def _write(machine: Machine, name: str, rows: Any, *delimiter: str) -> None:
    path = machine.files.path(name)
    try:
        with machine.files.open_for_writing(path, "w") as file:
            for line in _lines(machine, rows, delimiter):
                print(line, file=file)
    except OSError:
        raise ExtensionFailure(f"Couldn't create file: {path}") from None


@reporter("csv:from-row", usual=1, least=1)
def from_row(text: String, *delimiter: String) -> List:
    return _parse_row(text, *delimiter)


@reporter("csv:from-string", usual=1, least=1)
def from_string(text: String, *delimiter: String) -> List:
    return _parse(text, *delimiter)


@reporter("csv:from-file", usual=1, least=1)
def from_file(name: String, *delimiter: String) -> List:
    return _read(name, *delimiter)


@reporter("csv:to-row", usual=1, least=1)
def to_row(row: List, *delimiter: String) -> String:
    return _join(make_list(row), *delimiter)


@reporter("csv:to-string", usual=1, least=1)
def to_string(rows: List, *delimiter: String) -> String:
    return _join(rows, *delimiter)


@command("csv:to-file", usual=2, least=2)
def to_file(name: String, rows: List, *delimiter: String) -> None:
    _write(name, rows, *delimiter)

"""The decorators and exceptions that have a meaning of their own in the subset.

A function without a decorator is expanded wherever it is called, and so adapts to all that is
known there about its inputs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from emd.compiler.translator.assembly import Operand
from emd.compiler.translator.layout import Struct, Type

INLINABLE = "inlinehint"
ROUTINES: dict[str, Routine] = {}
HOST_FUNCTIONS: dict[str, HostFunction] = {}
STATES: dict[str, type[Struct]] = {}


class Failure(Exception):
    """A runtime error, which `carefully` can catch. Raise it with a string or an f-string.

    `{x}` is the value as `print` shows it, and `{x!r}` as `write` does. After a colon may come
    `java` (a number as Java prints it), `grouped` (as NetLogo's translatable messages do),
    `a_type`, `got` (its type and value), or another of the styles in marshal.py.
    """

    PREFIX = ""


class Fatal(Failure):
    """A limit was passed. Nothing catches this."""


class ExtensionFailure(Failure):
    """The same in an extension, which NetLogo says before the message."""

    PREFIX = "Extension exception: "


class Placeholder(str):
    """Text for a message that is filled in only when the error occurs."""


NAME = Placeholder("{name}")  # the primitive that is running, in capitals
AS_WRITTEN = Placeholder("{written}")  # the same in lower case


def _symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


@dataclass(frozen=True)
class Routine:
    function: Callable[..., Any]
    symbol: str
    attributes: str


@dataclass(frozen=True)
class HostFunction:
    function: Callable[..., Any]
    symbol: str


@dataclass(frozen=True)
class Intrinsic:
    """Python that runs while compiling. It is given the Translator, and then the inputs."""

    function: Callable[..., Any]


def routine_with[F: Callable[..., Any]](attributes: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        symbol = _symbol(function)
        assert symbol not in ROUTINES
        ROUTINES[symbol] = Routine(function, symbol, attributes)
        return cast(F, ROUTINES[symbol])

    return register


def routine[F: Callable[..., Any]](function: F) -> F:
    """Compile the function once, into the runtime library."""
    return routine_with("")(function)


def inlinable[F: Callable[..., Any]](function: F) -> F:
    """A routine that a model's optimised code also gets a copy of, for LLVM to expand."""
    return routine_with(INLINABLE)(function)


def host(function: Callable[..., Any]) -> Callable[..., Any]:
    """Leave the function in Python: compiled code calls back, and values are converted.

    If its first input is named `machine`, that is supplied.
    """
    HOST_FUNCTIONS[_symbol(function)] = marked = HostFunction(function, _symbol(function))
    return cast(Callable[..., Any], marked)


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], Intrinsic(function))


def state[S: Struct](struct: type[S]) -> S:
    """The one instance of a structure, at a fixed address."""
    symbol = f"state.{struct.__name__}"
    STATES[symbol] = struct
    return cast(S, Operand(f"@{symbol}", Type("i64", struct=struct)))

"""The Translator, which writes one function: calling each kind of callable, and leaving blocks."""

from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FunctionType
from typing import Any, cast

from emd.compiler import types
from emd.compiler.translator import operators
from emd.compiler.translator.assembly import Code, Join, Module, Operand, operand
from emd.compiler.translator.definitions import definition_of
from emd.compiler.translator.layout import INT, VOID, Type, holding, machine_type
from emd.compiler.translator.markers import (
    HOST_FUNCTIONS,
    INLINABLE,
    ROUTINES,
    HostFunction,
    Intrinsic,
    Routine,
)

MESSAGE_INPUTS = 3
ANY = holding(types.ANYTHING)


@dataclass(frozen=True)
class Stream:
    """A generator that has been called. A `for` over it becomes the generator's own loop."""

    function: Callable[..., Any]
    inputs: Sequence[Any]
    site: Any


class Exit:
    """The end of a loop or function. Going there runs the `finally` blocks that lie between."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._depth = len(translator.cleanups)
        self._join = Join(translator.code)
        self.meet = self._join.meet

    def take(self, value: Any = None) -> None:
        for cleanup in reversed(self._translator.cleanups[self._depth :]):
            cleanup()
        self._join.arrive(value)


class Translator:
    def __init__(self, code: Code, site: Any = 0) -> None:
        self.code = code
        self.site = site  # which primitive, on which of the modeller's lines, is running
        self.cleanups: list[Callable[[], None]] = []

    @contextmanager
    def at(self, site: Any) -> Iterator[None]:
        outer, self.site = self.site, site
        yield
        self.site = outer

    def call(self, function: Any, *inputs: Any) -> Any:
        if isinstance(function, Intrinsic):
            return function.function(self, *inputs)
        if isinstance(function, Routine):
            return self._call_routine(function, inputs)
        if isinstance(function, HostFunction):
            return self._call_host(function, inputs)
        is_builtin = isinstance(function, type | FunctionType | type(abs))
        if is_builtin and function in operators.BUILTINS:
            if function in (isinstance, cast) or not operators.are_known(*inputs):
                return operators.BUILTINS[function](self.code, *inputs)
        elif isinstance(function, FunctionType):
            if definition_of(function).is_generator:
                return Stream(function, inputs, self.site)
            return self.expand(function, inputs)
        return function(*inputs)

    def expand(
        self, function: Any, inputs: Sequence[Any], on_yield: Callable[[Any], None] | None = None
    ) -> Any:
        from emd.compiler.translator.frames import Frame  # the two call each other

        return Frame(self, function, on_yield).run(inputs)

    def _call_routine(self, routine: Routine, inputs: Sequence[Any]) -> Any:
        code, definition = self.code, definition_of(routine.function)
        values = [
            code.convert(value, cast(Type, kind))
            for value, (_, kind) in zip(inputs, definition.inputs, strict=True)
        ]
        kind = definition.result or VOID
        result = code.call(kind, routine.symbol, [operand(self.site), *values], routine.attributes)
        if "noreturn" in routine.attributes:
            code.end("unreachable")
        return None if kind is VOID else result

    def _call_host(self, function: HostFunction, inputs: Sequence[Any]) -> Any:
        number = sorted(HOST_FUNCTIONS).index(function.symbol)
        result = self.call(
            ROUTINES["failure.call_host"], number, self.array_of(inputs), len(inputs)
        )
        # Its `machine` input has a type that is imported only for mypy.
        annotation = get_annotations(function.function, format=Format.FORWARDREF)["return"]
        kind = holding(types.STRING) if annotation is str else machine_type(annotation) or ANY
        return None if kind is VOID else self.code.convert(result, kind)

    def fail(self, template: str, values: Sequence[Any], is_fatal: bool = False) -> None:
        inputs = is_fatal, self.code.literal(template), *values
        if len(values) > MESSAGE_INPUTS:
            self.call(HOST_FUNCTIONS["failure._explain"], *inputs)
            self.code.end("unreachable")
        else:
            self.call(ROUTINES["failure.fail"], *inputs, *[0.0] * (MESSAGE_INPUTS - len(values)))

    def array_of(self, values: Sequence[Any]) -> Operand:
        """The values, boxed, side by side in the function's frame."""
        code, kind = self.code, Type("i64", item=ANY, region="values")
        if not values:
            return Operand("0", kind)
        room = code.reserve(f"[{len(values)} x i64]")
        for index, value in enumerate(values):
            value = code.literal(value) if isinstance(value, str) else value
            code.store(ANY, code.offset(room, "i64", index), kind.region, value)
        return code.address(room, kind)


def compile_routine(module: Module, routine: Routine, linkage: str = "") -> None:
    """A routine's first input is the site of its caller, so that its errors point there."""
    definition = definition_of(routine.function)
    kinds = [cast(Type, kind) for _, kind in definition.inputs]
    code = Code(module, routine.symbol, definition.result or VOID, [INT, *kinds])
    site, *inputs = code.inputs
    result = Translator(code, site).expand(routine.function, inputs)
    if code.is_live:
        code.end("ret void" if code.result is VOID else f"ret {code.convert(result, code.result)}")
    code.finish(routine.attributes, linkage)


def copy_inlinable_routines(module: Module) -> None:
    """Those that the module calls, and those that they call."""
    while wanted := [
        routine
        for name in module.imports
        if (routine := ROUTINES.get(name))
        and routine.attributes == INLINABLE
        and name not in module.copies
    ]:
        for routine in wanted:
            compile_routine(module, routine, "available_externally")
            module.copies[routine.symbol] = module.functions.pop(routine.symbol)

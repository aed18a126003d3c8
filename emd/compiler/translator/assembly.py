"""Writing LLVM's assembly as text, which is several times quicker than llvmlite's builder."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from emd.compiler import types
from emd.compiler.translator.layout import BOOL, FLOAT, INT, VOID, Type, holding
from emd.model.tokens import Literal, write_literal

CONSTANTS = "constants"  # the symbol of a module's table of strings and lists


class Operand(NamedTuple):
    """A value that exists when the program runs. All else is known while compiling."""

    ref: str
    type: Type

    def __str__(self) -> str:
        return f"{self.type.llvm} {self.ref}"


def operand(value: Any) -> Operand:
    if isinstance(value, Operand):
        return value
    if isinstance(value, bool):
        return Operand(str(value).lower(), BOOL)
    if isinstance(value, int):
        return Operand(str(value), INT)
    return Operand(f"0x{struct.pack('>d', value).hex()}", FLOAT)


class Module:
    def __init__(self, optimise: bool = True) -> None:
        self.optimise = optimise  # if not, the code takes every step that NetLogo does
        self.constants: list[Literal] = []
        self.functions: dict[str, str] = {}
        self.copies: dict[str, str] = {}  # of functions that are also imported
        self.tables: list[str] = []
        self.imports: dict[str, str] = {}  # each symbol's declaration
        self._constant_slots: dict[str, int] = {}
        self._regions: dict[str, int] = {}
        self._numbers = 0

    def new_number(self) -> int:
        self._numbers += 1
        return self._numbers

    def constant_slot(self, value: Literal) -> int:
        slot = self._constant_slots.setdefault(write_literal(value), len(self.constants))
        if slot == len(self.constants):
            self.constants.append(value)
        return slot

    def region(self, name: str) -> str:
        """Metadata that tells LLVM that accesses to different regions never overlap."""
        return f"!tbaa !{2 * self._regions.setdefault(name, len(self._regions) + 1) + 1}"

    def text(self) -> str:
        defined = self.functions | self.copies
        lines = [line for name, line in self.imports.items() if name not in defined]
        lines += [*self.tables, *defined.values(), '!0 = !{!"regions"}', "!1 = !{}"]
        for name, number in self._regions.items():
            lines.append(f'!{2 * number} = !{{!"{name}", !0, i64 0}}')
            lines.append(f"!{2 * number + 1} = !{{!{2 * number}, !{2 * number}, i64 0}}")
        return "\n".join(lines)


@dataclass
class Label:
    name: str
    is_reached: bool = False


class Code:
    """One function. What is written where control cannot reach is dropped."""

    def __init__(self, module: Module, name: str, result: Type, inputs: list[Type]) -> None:
        self.module = module
        self.name = name
        self.result = result
        self.inputs = [Operand(f"%in{index}", kind) for index, kind in enumerate(inputs)]
        self.is_live = True
        self.label = "start"
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._count = 0

    def finish(self, attributes: str = "", linkage: str = "") -> None:
        self.end("unreachable")
        inputs = ", ".join(map(str, self.inputs))
        head = (
            f"define {linkage} {self.result.llvm} @{self.name}({inputs}) nounwind {attributes} {{"
        )
        self.module.functions[self.name] = "\n".join(
            [head, "start:", *self._slots, *self._lines, "}"]
        )

    def _fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    # Instructions

    def do(self, instruction: str) -> None:
        if self.is_live:
            self._lines.append(instruction)

    def get(self, kind: Type, instruction: str) -> Operand:
        if not self.is_live:
            return Operand("undef", kind)
        name = self._fresh("%v")
        self._lines.append(f"{name} = {instruction}")
        return Operand(name, kind)

    def call(self, result: Type, name: str, inputs: list[Operand], attributes: str = "") -> Operand:
        signature = ", ".join(each.type.llvm for each in inputs)
        self.module.imports[name] = (
            f"declare {result.llvm} @{name}({signature}) nounwind {attributes}"
        )
        return self.call_pointer(result, f"@{name}", inputs)

    def call_pointer(self, result: Type, pointer: str, inputs: list[Operand]) -> Operand:
        instruction = f"call {result.llvm} {pointer}({', '.join(map(str, inputs))})"
        if result is VOID:
            self.do(instruction)
            return Operand("undef", VOID)
        return self.get(result, instruction)

    # Memory

    def reserve(self, llvm: str) -> str:
        """Room in the function's frame."""
        name = self._fresh("%slot")
        self._slots.append(f"{name} = alloca {llvm}, align 16")
        return name

    def symbol(self, name: str) -> str:
        self.module.imports[name] = f"@{name} = external global [0 x i64]"
        return f"@{name}"

    def pointer(self, address: Operand) -> str:
        if address.ref.startswith("@"):
            return self.symbol(address.ref[1:])
        return self.get(INT, f"inttoptr {address} to ptr").ref

    def offset(self, pointer: str, llvm: str, count: str | int) -> str:
        if count in (0, "0"):
            return pointer
        return self.get(INT, f"getelementptr {llvm}, ptr {pointer}, i64 {count}").ref

    def address(self, pointer: str, kind: Type = INT) -> Operand:
        return self.get(kind, f"ptrtoint ptr {pointer} to i64")

    def load(self, kind: Type, pointer: str, region: str) -> Operand:
        value = self.get(kind, f"load {kind.llvm}, ptr {pointer}, {self.module.region(region)}")
        return self.get(INT, f"zext {value} to i64") if kind.size < 8 else value

    def store(self, kind: Type, pointer: str, region: str, value: Any) -> None:
        if kind.size < 8:
            value = self.get(kind, f"trunc {operand(value)} to {kind.llvm}")
        self.do(f"store {self.convert(value, kind)}, ptr {pointer}, {self.module.region(region)}")

    def literal(self, value: Literal) -> Any:
        """Strings and lists are built when the module is loaded, so that its code can be cached."""
        if value is None:
            return Operand(str(types.boxed(types.NOBODY)), holding(types.NOBODY))
        if isinstance(value, bool | float):
            return value
        slot = self.offset(self.symbol(CONSTANTS), "i64", self.module.constant_slot(value))
        kind = holding(types.STRING if isinstance(value, str) else types.LIST)
        return self.get(kind, f"load i64, ptr {slot}, !invariant.load !1")

    # Conversions

    def convert(self, value: Any, kind: Type) -> Operand:
        """The same value in another representation. Unboxing does not check the type."""
        if type(value) is int and kind.mask:
            value = float(value)
        source = operand(value)
        if source.type is INT and kind.mask:
            source = self.get(FLOAT, f"sitofp {source} to double")
        assert not (kind is INT and source.type.mask), f"{source} is no int"
        return self.reinterpret(source, kind)

    def reinterpret(self, source: Operand, kind: Type) -> Operand:
        """The same 64 bits as another type. A boolean's bits are those of its box."""
        if source.type.llvm == kind.llvm:
            if source.ref.startswith("@") and not kind.struct:
                return self.address(self.pointer(source), kind)
            return Operand(source.ref, kind)
        if source.type is FLOAT:
            source = self.get(INT, f"bitcast {source} to i64")
        elif source.type is BOOL:
            bit = self.get(INT, f"zext {source} to i64")
            source = self.get(INT, f"or {bit}, {types.boxed(types.BOOLEAN)}")
        if kind is FLOAT:
            return self.get(FLOAT, f"bitcast {source} to double")
        if kind is BOOL:
            return self.get(BOOL, f"trunc {source} to i1")
        return Operand(source.ref, kind)

    def narrow(self, value: Any, kind: Type) -> Any:
        """Fit a value to an annotation, but keep all that is known about it."""
        if not isinstance(value, Operand):
            return float(value) if type(value) is int and kind.mask else value
        if kind.is_boxed:
            known = types.NUMBER if value.type is INT else value.type.mask
            kind = holding(known & kind.mask or kind.mask)
        elif kind.item and value.type.item:
            kind = replace(value.type, inline_length=None)
        return self.convert(value, kind)

    def has_type(self, value: Any, mask: int) -> Operand | bool:
        value = operand(value)
        possible = value.type.mask
        if not possible & ~mask or not possible & mask:
            return bool(possible & mask)
        if possible & mask & types.NUMBER:
            if possible & mask != types.NUMBER:
                return self.get(BOOL, f"xor {self.has_type(value, possible & ~mask)}, true")
            return self.get(BOOL, f"fcmp ord {self.reinterpret(value, FLOAT)}, 0.0")
        tag = self.get(INT, f"lshr {value}, {types.PAYLOAD_BITS}")
        tests = []
        for first, last in _tag_ranges(possible & mask, possible & ~mask):
            above = self.get(INT, f"sub {tag}, {first}") if last > first else None
            test = f"ule {above}, {last - first}" if above else f"eq {tag}, {first}"
            tests.append(self.get(BOOL, f"icmp {test}"))
        while len(tests) > 1:
            tests.append(self.get(BOOL, f"or {tests.pop()}, {tests.pop().ref}"))
        return tests[0]

    # Control flow

    def new_label(self) -> Label:
        return Label(self._fresh("b"))

    def end(self, terminator: str, *successors: Label) -> None:
        if self.is_live:
            self._lines.append(terminator)
            self.is_live = False
            for label in successors:
                label.is_reached = True

    def jump(self, label: Label) -> None:
        self.end(f"br label %{label.name}", label)

    def branch(self, condition: Operand | bool, yes: Label, no: Label) -> None:
        if isinstance(condition, bool):
            self.jump(yes if condition else no)
        else:
            self.end(f"br {condition}, label %{yes.name}, label %{no.name}", yes, no)

    def enter(self, label: Label) -> None:
        """Go on at the label, from the present place too if control reaches it."""
        self.jump(label)
        if label.is_reached:
            self._lines.append(f"{label.name}:")
            self.is_live, self.label = True, label.name

    @contextmanager
    def when(self, condition: Operand | bool) -> Iterator[None]:
        yes, after = self.new_label(), self.new_label()
        self.branch(condition, yes, after)
        self.enter(yes)
        yield
        self.enter(after)


def _tag_ranges(wanted: int, unwanted: int) -> list[tuple[int, int]]:
    """Runs of tags that cover the wanted types. They may span types that cannot occur."""
    ranges: list[tuple[int, int]] = []
    is_open = False
    for bit in (1 << position for position in range(wanted.bit_length())):
        if bit & wanted:
            first = ranges.pop()[0] if is_open else types.tag(bit)
            ranges.append((first, types.tag(bit)))
        is_open = bool(bit & wanted or (is_open and not bit & unwanted))
    return ranges


class Slot:
    """A variable that is assigned more than once."""

    def __init__(self, code: Code, kind: Type) -> None:
        self.code = code
        self.type = kind
        self._pointer = code.reserve(kind.llvm)

    def load(self) -> Operand:
        return self.code.get(self.type, f"load {self.type.llvm}, ptr {self._pointer}")

    def store(self, value: Any) -> None:
        self.code.do(f"store {self.code.convert(value, self.type)}, ptr {self._pointer}")


class Join:
    """A place where paths meet, each with a value. The result has the leanest type for all."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._arrivals: list[tuple[Label, Any]] = []

    def arrive(self, value: Any = None) -> None:
        if self._code.is_live:
            self._arrivals.append((self._code.new_label(), value))
            self._code.jump(self._arrivals[-1][0])

    def meet(self, value: Any = None) -> Any:
        """Arrive from the present place, and go on where all have met."""
        code = self._code
        if not self._arrivals:
            return value
        self.arrive(value)
        (label, first), *others = self._arrivals
        if not others:
            code.enter(label)
            return first
        is_tuple = type(first) is tuple
        if isinstance(first, bool) and all(other is first for _, other in others):
            self._arrivals = [(label, None) for label, _ in self._arrivals]
            self.meet()
            return first
        rows = [() if v is None else v if is_tuple else (v,) for _, v in self._arrivals]
        kinds = [_common_type(column) for column in zip(*rows, strict=True)]
        meeting, sources = code.new_label(), []
        for (label, _), row in zip(self._arrivals, rows, strict=True):
            code.enter(label)
            refs = [code.convert(each, kind).ref for each, kind in zip(row, kinds, strict=True)]
            sources.append([f"[{ref}, %{code.label}]" for ref in refs])
            code.jump(meeting)
        code.enter(meeting)
        merged = tuple(
            code.get(kind, f"phi {kind.llvm} {', '.join(column)}")
            for kind, column in zip(kinds, zip(*sources, strict=True), strict=True)
        )
        return merged if is_tuple else next(iter(merged), None)


def _common_type(values: tuple[Any, ...]) -> Type:
    kinds = {operand(value).type for value in values}
    if len(kinds) == 1:
        return kinds.pop()
    mask = 0
    for kind in kinds:
        mask |= kind.mask or types.NUMBER
    return holding(mask)

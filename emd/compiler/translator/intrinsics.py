"""What the subset cannot say in Python: single instructions, addresses, and the C library."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from emd.compiler import types
from emd.compiler.translator.assembly import Operand, operand
from emd.compiler.translator.calls import ANY, Stream, Translator
from emd.compiler.translator.layout import (
    BOOL,
    FLOAT,
    INT,
    VOID,
    Struct,
    Type,
    holding,
    words_in,
)
from emd.compiler.translator.markers import ROUTINES, intrinsic

_POINTER, _INT32 = Type("ptr"), Type("i32")
JUMP_BUFFER_WORDS = 64


def _float_function(name: str) -> Callable[..., float]:
    def write(t: Translator, *inputs: Any) -> Operand:
        return t.code.call(FLOAT, f"llvm.{name}.f64", [t.code.convert(x, FLOAT) for x in inputs])

    return intrinsic(write)


sqrt = _float_function("sqrt")
floor = _float_function("floor")
ceil = _float_function("ceil")


@intrinsic
def fmod(t: Translator, x: Any, y: Any) -> Operand:
    """Java's `%`: the result has the sign of x."""
    return t.code.get(FLOAT, f"frem {t.code.convert(x, FLOAT)}, {t.code.convert(y, FLOAT).ref}")


@intrinsic
def single(t: Translator, x: Any) -> Operand:
    """Java's `(float)`. After one operation on such numbers, it gives Java's result."""
    narrow = t.code.get(Type("float"), f"fptrunc {t.code.convert(x, FLOAT)} to float")
    return t.code.get(FLOAT, f"fpext {narrow} to double")


@intrinsic
def java_int(t: Translator, x: Any) -> Any:
    """Java's `(int)`, which stops at the ends of 32 bits."""
    if isinstance(x, float):
        return max(-(2**31), min(2**31 - 1, int(x)))
    narrow = t.code.call(_INT32, "llvm.fptosi.sat.i32.f64", [t.code.convert(x, FLOAT)])
    return t.code.get(INT, f"sext {narrow} to i64")


@intrinsic
def is_known(t: Translator, value: Any) -> bool:
    """Is the value known while compiling?"""
    return not isinstance(value, Operand)


@intrinsic
def pick(t: Translator, condition: Any, yes: Any, no: Any) -> Any:
    """One of two like values, without a branch that the processor would often misjudge."""
    if not isinstance(condition, Operand):
        return yes if condition else no
    code, kind = t.code, operand(yes).type
    kind = holding(kind.mask | operand(no).type.mask) if kind.is_boxed else kind
    first, second = (code.reinterpret(operand(each), INT) for each in (yes, no))
    chosen = code.get(INT, f"select {condition}, {first}, {second}, !unpredictable !1")
    return code.reinterpret(chosen, kind)


def _all_passing(agents: Any) -> Iterator[tuple[Any, bool]]:
    for agent in agents:
        yield agent, True


@intrinsic
def sifted(t: Translator, agents: Any) -> Any:
    """Pairs of an agent and whether it belongs, so that a filter's last test needs no branch."""
    if isinstance(agents, Stream) and agents.function is kept:
        return agents.inputs[0]
    return t.call(_all_passing, agents)


def kept(pairs: Any) -> Iterator[Any]:
    """The stream of which `sifted` gives these pairs."""
    for agent, passes in pairs:
        if passes:
            yield agent


@intrinsic
def literal(t: Translator, value: Any) -> Any:
    """A Python string or tuple as a NetLogo string or list."""
    return t.code.literal(value)


@intrinsic
def literal_floats(t: Translator, numbers: tuple[float, ...]) -> Operand:
    """A constant array."""
    module, kind = t.code.module, Type("i64", item=FLOAT, region="constant floats")
    name, items = f"floats.{module.new_number()}", ", ".join(map(str, map(operand, numbers)))
    module.tables.append(f"@{name} = private constant [{len(numbers)} x double] [{items}]")
    return t.code.address(f"@{name}", kind)


@intrinsic
def words(t: Translator, struct: type[Struct]) -> int:
    return words_in(struct)


@intrinsic
def array_of(t: Translator, *values: Any) -> Operand:
    return t.array_of(values)


@intrinsic
def frame_words(t: Translator, count: int) -> Operand:
    """The address of room in the running function's frame."""
    return t.code.address(t.code.reserve(f"[{count} x i64]"))


def prototype(single: int) -> Any:
    """A value with the tag of one type and nothing behind it."""
    return Operand(str(types.boxed(single)), holding(single))


@intrinsic
def tagged_like(t: Translator, model: Operand, address: Any) -> Operand:
    """The value at an address, with the tag of `model`."""
    code, mask = t.code, model.type.mask
    if mask.bit_count() == 1:
        tag = operand(types.boxed(mask))
    else:
        tag = code.get(INT, f"and {model}, {~types.PAYLOAD}")
    return code.get(model.type, f"or {tag}, {operand(address).ref}")


@intrinsic
def member_like(t: Translator, group: Any, agent: Any) -> Operand:
    """The agent, which is known to be of the same kind as the agent or the agents of `group`."""
    kinds = types.members_of(group.type.mask) if isinstance(group, Operand) else types.AGENT
    return t.code.convert(agent, holding(kinds or types.AGENT))


@intrinsic
def sample_of(t: Translator, source: Operand, value: Operand) -> Operand:
    """The value, which is known to have the same type as `source`."""
    return t.code.convert(value, source.type)


@intrinsic
def copy_words(t: Translator, target: Operand, source: Operand, count: Any) -> None:
    """The two may overlap."""
    pointers = [Operand(t.code.pointer(each), _POINTER) for each in (target, source)]
    size = t.code.get(INT, f"shl {operand(count)}, 3")
    t.code.call(VOID, "llvm.memmove.p0.p0.i64", [*pointers, size, operand(False)])


@intrinsic
def prefetch(t: Translator, address: Operand) -> None:
    """Start to bring memory into the cache. The address may be invalid."""
    hints = [Operand(hint, _INT32) for hint in "031"]  # to read, to keep, and as data
    t.code.call(VOID, "llvm.prefetch.p0", [Operand(t.code.pointer(address), _POINTER), *hints])


@intrinsic
def zero_bytes(t: Translator, target: Operand, count: Any) -> None:
    inputs = [Operand(t.code.pointer(target), _POINTER), Operand("0", Type("i8")), operand(count)]
    t.code.call(VOID, "llvm.memset.p0.i64", [*inputs, operand(False)])


@intrinsic
def call_address(t: Translator, address: Operand, *inputs: Any) -> Operand:
    """Call code that takes and returns words: integers as they are, and all else boxed."""
    values = [operand(each) for each in inputs]
    raw = [t.code.reinterpret(each, INT) if each.type in (FLOAT, BOOL) else each for each in values]
    return t.code.call_pointer(holding(ANY.mask | types.SIGNAL), t.code.pointer(address), raw)


@intrinsic
def code_of(t: Translator, routine: Any) -> Operand:
    """The address of a routine of the same library. Its first input is a site."""
    return t.code.address(f"@{routine.symbol}")


@intrinsic
def call_by_name(t: Translator, symbol: str, *inputs: Any) -> Any:
    """Call a routine whose module cannot be imported, because it imports the caller's."""
    return t.call(ROUTINES[symbol], *inputs)


@intrinsic
def stack_position(t: Translator) -> Operand:
    return t.code.address(t.code.call(_POINTER, "llvm.stacksave.p0", []).ref)


@intrinsic
def spill_registers(t: Translator) -> None:
    """Make the running function save every register in its frame."""
    t.code.call(VOID, "llvm.eh.unwind.init", [])


@intrinsic
def set_jump(t: Translator, buffer: Operand) -> Operand:
    """False now, and true when `long_jump` comes back here. On Windows the null frame asks for
    no unwinding, which generated code could not take; elsewhere it is ignored."""
    result = t.code.call(_INT32, "_setjmp", [buffer, operand(0)], "returns_twice")
    return t.code.get(BOOL, f"icmp ne {result}, 0")


@intrinsic
def long_jump(t: Translator, buffer: Operand) -> None:
    name = "longjmp" if sys.platform == "win32" else "_longjmp"
    t.code.call(VOID, name, [buffer, Operand("1", _INT32)], "noreturn")
    t.code.end("unreachable")


@intrinsic
def current_site(t: Translator) -> Any:
    return t.site


@intrinsic
def rarely(t: Translator, condition: Any) -> Any:
    """The condition, with word to LLVM that it is seldom true."""
    return t.code.call(BOOL, "llvm.expect.i1", [operand(condition), operand(False)])


@intrinsic
def max_32(t: Translator, x: Operand, y: Operand) -> Operand:
    """For numbers that fit in 32 bits, of which a vector holds twice as many."""
    sides = [t.code.get(_INT32, f"trunc {side} to i32") for side in (x, y)]
    return t.code.get(INT, f"zext {t.code.call(_INT32, 'llvm.umax.i32', sides)} to i64")


@intrinsic
def remainder_32(t: Translator, x: Operand, y: Operand) -> Operand:
    """For numbers that fit in 32 bits, whose division is quicker."""
    left, right = (t.code.get(_INT32, f"trunc {side} to i32") for side in (x, y))
    return t.code.get(INT, f"zext {t.code.get(_INT32, f'urem {left}, {right.ref}')} to i64")

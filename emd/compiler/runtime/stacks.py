"""Two stacks for values that are needed only briefly, and so spare the heap."""

from emd.compiler.runtime.heap import out_of_memory
from emd.compiler.runtime.values import Value
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import state


class Stacks(Struct):
    pile: Array[Value]  # the top of the items of lists and agentsets that are being gathered
    pile_end: Array[Value]
    shuffles: Array[Value]  # the top of the agents that are waiting for their turn
    shuffles_end: Array[Value]


stacks = state(Stacks)


def push(value: Value) -> None:
    push_if(value, True)


def push_if(value: Value, is_wanted: bool) -> None:
    """Without a branch, which the processor could not foresee."""
    top = stacks.pile
    if not top < stacks.pile_end:
        out_of_memory()
    top[0] = value
    stacks.pile = top + int(is_wanted)


def reserve(count: int) -> Array[Value]:
    """Room on the pile, with whatever was there. Setting the pile's top to it gives it back."""
    base = stacks.pile
    if stacks.pile_end - base < count:
        out_of_memory()
    stacks.pile = base + count
    return base

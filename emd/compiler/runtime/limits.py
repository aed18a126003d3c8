"""Limits on a runaway model. They count operations, never seconds, so they are reproducible."""

from emd.compiler.translator.intrinsics import stack_position
from emd.compiler.translator.layout import Struct
from emd.compiler.translator.markers import Fatal, routine_with, state

STACK_BYTES = 32 * 2**20


class Limits(Struct):
    fuel: int  # the operations that this step has left
    operations: int
    turtles: int
    stack_floor: int


limits = state(Limits)


def spend(operations: int) -> None:
    """An operation is one turn of a loop, or one agent or item visited."""
    limits.fuel -= operations
    if limits.fuel < 0:
        _run_out()


@routine_with("noreturn cold")
def _run_out() -> None:
    raise Fatal(
        f"Stopped after {limits.operations} operations in one step. If this is no endless"
        " loop, raise the limit on operations."
    )


def descend() -> None:
    """At the start of code that may be running already."""
    if stack_position() < limits.stack_floor:
        raise Fatal("stack overflow (recursion too deep)")
    spend(1)

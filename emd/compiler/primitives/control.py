"""Branches, loops, and leaving a procedure."""

from typing import TYPE_CHECKING

from emd.compiler.primitives.arithmetic import whole
from emd.compiler.primitives.registry import (
    Attempt,
    Commands,
    Expression,
    Here,
    LaterCondition,
    command,
    reporter,
)
from emd.compiler.runtime.lifecycle import succeeds
from emd.compiler.runtime.limits import limits, spend
from emd.compiler.runtime.values import Anyone, Value
from emd.compiler.translator.markers import Failure, host

if TYPE_CHECKING:
    from emd.compiler.machine import Machine


@command("if", writes=False)
def when(condition: bool, body: Commands) -> None:
    if condition:
        body()


@command("ifelse", "if-else", writes=False)
def if_else(condition: bool, yes: Commands, no: Commands) -> None:
    """The parser nests the longer forms."""
    if condition:
        yes()
    else:
        no()


@reporter("ifelse-value", precedence=3)
def if_else_value(condition: bool, yes: Expression, no: Expression) -> Value:
    return yes() if condition else no()


@reporter("no branch")
def no_branch() -> Value:
    raise Failure(
        "IFELSE-VALUE found no true conditions and no else branch. If you don't wish to error"
        " when no conditions are true, add a final else branch."
    )


@command("while", writes=False)
def repeat_while(condition: LaterCondition, body: Commands) -> None:
    while condition():
        spend(1)
        body()


@command("loop", writes=False)
def loop(body: Commands) -> None:
    while True:
        spend(1)
        body()


@command("repeat", writes=False)
def repeat(count: float, body: Commands) -> None:
    for _ in range(whole(count)):
        spend(1)
        body()


@command("stop", writes=False)
def stop(scope: Here) -> None:
    scope.stop()


@command("report", writes=False)
def report(scope: Here, value: Value) -> None:
    scope.report(value)


@command("error", writes=False)
def error(message: Value) -> None:
    raise Failure(f"{message}")


@host
def _last_message(machine: Machine) -> str:
    return machine.error.message


@command("carefully", writes=False)
def carefully(self: Anyone, attempt: Attempt, recover: Commands) -> None:
    """The attempt runs as if the agent had asked itself."""
    if not succeeds(attempt, self, self):
        recover()


@reporter("error-message")
def error_message() -> Value:
    """The parser reads this into a local variable, at the start of `carefully`'s second block."""
    return _last_message()


@command("without-interruption", writes=False)
def without_interruption(self: Anyone, body: Commands) -> None:
    body(self)


@command("__ignore", writes=False)
def ignore(value: Value) -> None:
    """Only its input does anything."""


@reporter("last input")
def last_input(*values: Value) -> Value:
    return values[len(values) - 1]


@command("__next-step")
def next_step() -> None:
    """The limit on operations starts anew."""
    limits.fuel = limits.operations

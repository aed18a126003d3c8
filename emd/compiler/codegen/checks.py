"""The run-time checks around a primitive's code, in the translator's subset."""

from emd.compiler.primitives.registry import Fixed
from emd.compiler.primitives.world import check_left_behind
from emd.compiler.runtime.agentsets import refuse_disturbance
from emd.compiler.runtime.values import (
    NOBODY,
    Agentset,
    Anyone,
    Closure,
    Link,
    Linkset,
    Observer,
    String,
    Turtle,
    Turtleset,
    Value,
    is_dead,
)
from emd.compiler.runtime.world import world
from emd.compiler.translator.intrinsics import literal
from emd.compiler.translator.markers import NAME, ExtensionFailure, Failure, routine_with


def refuse_input(name: Fixed, wanted: Fixed, value: Value) -> None:
    raise Failure(f"{name} expected input to be {wanted} but got {value:got} instead.")


def refuse_extension_input(wanted: Fixed, value: Value) -> None:
    if value is NOBODY:
        raise ExtensionFailure(f"Expected this input to be {wanted} but got NOBODY")
    raise ExtensionFailure(f"Expected this input to be {wanted} but got {value:was} instead.")


def refuse_answer(agent: Anyone, value: Value) -> None:
    raise Failure(f"{NAME} expected a true/false value from {agent}, but got {value} instead.")


def refuse_runner(only: Fixed, agent: Anyone | Agentset) -> None:
    _refuse_runner(literal(only), agent)


@routine_with("noreturn cold")
def _refuse_runner(only: String, agent: Anyone | Agentset) -> None:
    if isinstance(agent, Observer):
        raise Failure(f"this code can't be run by the observer{only}")
    if isinstance(agent, Turtle | Turtleset):
        raise Failure(f"this code can't be run by a turtle{only}")
    if isinstance(agent, Link | Linkset):
        raise Failure(f"this code can't be run by a link{only}")
    raise Failure(f"this code can't be run by a patch{only}")


def refuse_lookup(owner: Fixed, which: Fixed, agent: Anyone) -> None:
    if isinstance(agent, Link):
        raise Failure(f"a link can't access a {owner} variable without specifying which {which}")
    if isinstance(agent, Turtle):
        raise Failure(f"A turtle can't access a {owner} variable without specifying which {which}.")
    raise Failure(f"A patch can't access a {owner} variable without specifying which {which}.")


def refuse(message: Fixed) -> None:
    raise Failure(f"{message}")


def input_count(closure: Closure) -> int:
    return closure.input_count


def count_captured(closure: Closure, count: int, cells: int) -> None:
    closure.captured_count, closure.cell_count = count, cells


def check_caller(agent: Anyone) -> None:
    if is_dead(agent):
        refuse_disturbance()


def rebuildings() -> int:
    return world.rebuildings


def check_kept(before: int, *pairs: tuple[Value, Value]) -> None:
    """Each pair is a local variable before and after code that may have resized the world."""
    if world.rebuildings != before:
        for old, new in pairs:
            if old is new:
                check_left_behind(old)

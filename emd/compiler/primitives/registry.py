"""Declaring a primitive. Its annotations are its syntax, its types and its checks.

    @reporter("patch-ahead")
    def patch_ahead(self: Turtle, distance: float) -> Patch | Nobody:
        return patch_toward(self, self.heading, distance)

An input named `self` is the running agent, and says who may run the primitive. Others take a
checked value (`int` is a number with its fraction dropped), or one of the forms declared here.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Annotated, Any, Protocol, TypeAlias, get_args, get_origin

from emd.compiler import types
from emd.compiler.runtime.values import Agent, Anyone, Closure, List, Value
from emd.compiler.translator.layout import machine_type
from emd.compiler.translator.markers import Routine

NORMAL_PRECEDENCE = 10


class Form(Enum):
    VALUE = auto()
    WHOLE = auto()
    AGENTS = auto()
    CROWD = auto()
    DEFERRED = auto()
    BLOCK = auto()
    TEST = auto()
    VARIABLE = auto()
    COMMANDS = auto()
    OPTIONAL_COMMANDS = auto()
    ATTEMPT = auto()
    FUNCTION = auto()
    LINK_VARIABLE = auto()
    # These are supplied, not written
    SELF = auto()
    SCOPE = auto()
    FIXED = auto()


class Code(Protocol):
    """Bracketed code. Each call writes it out again, so a primitive should call it once."""

    is_small: bool  # it may be called twice
    is_empty: bool
    may_disturb: bool  # it may make or kill agents
    is_order_free: bool  # see frontend/independence.py
    sets_patches: bool  # then it is order-free only if patches run it
    name: str  # of a Variable
    input_count: int  # of an anonymous procedure

    def __call__(self, *inputs: Any) -> Any: ...
    def store(self, agent: Agent, value: Value) -> None:
        """Set a Variable."""

    def require_inputs(self, count: int) -> None:
        """Fail if an anonymous procedure takes more, even if it will never be called."""


class Scope(Protocol):
    """The procedure around the primitive."""

    myself: Anyone
    is_in_block: bool  # such as that of `ask` or `carefully`

    def stop(self) -> None: ...
    def report(self, value: Value) -> None: ...
    def run_setting(self, reports: bool) -> List: ...
    def run_inputs(self) -> tuple[Value, ...]: ...


# An agentset that may never be built: it can be iterated once, in its own order.
Agents: TypeAlias = Annotated[Iterable[Agent], Form.AGENTS, types.AGENTSET]
Places: TypeAlias = Annotated[Any, Form.AGENTS, types.LOCATED | types.sets_of(types.LOCATED)]
# The same, for a primitive that takes all the agents before it does anything else.
Crowd: TypeAlias = Annotated[Any, Form.CROWD, types.AGENT | types.AGENTSET]
Choices: TypeAlias = Annotated[Any, Form.CROWD, types.LIST | types.AGENTSET]
Condition: TypeAlias = Annotated[Code, Form.DEFERRED, types.BOOLEAN]  # evaluated when it is called
LaterCondition: TypeAlias = Annotated[Code, Form.BLOCK, types.BOOLEAN]  # the same, in brackets
Expression: TypeAlias = Annotated[Code, Form.BLOCK, types.ANYTHING]  # block() or block(agent)
Test: TypeAlias = Annotated[Code, Form.TEST, types.BOOLEAN]  # test(agent)
Variable: TypeAlias = Annotated[Code, Form.VARIABLE, types.ANYTHING]  # a patch variable, by name
# A link variable, by name: its slot, whether each breed owns it, and that name.
LinkVariable: TypeAlias = Annotated[List, Form.LINK_VARIABLE, types.LIST]
Commands: TypeAlias = Annotated[Code, Form.COMMANDS, 0]  # body() or body(agent)
OptionalCommands: TypeAlias = Annotated[Code, Form.OPTIONAL_COMMANDS, 0]
Attempt: TypeAlias = Annotated[Closure, Form.ATTEMPT, types.COMMAND]  # a block, as a closure
Reporter: TypeAlias = Annotated[Code, Form.FUNCTION, types.REPORTER]  # anonymous: f(inputs...)
Command: TypeAlias = Annotated[Code, Form.FUNCTION, types.COMMAND]
Here: TypeAlias = Annotated[Scope, Form.SCOPE, 0]
Fixed: TypeAlias = Annotated[int, Form.FIXED, 0]  # a breed's number, or a variable's slot


@dataclass(frozen=True)
class Input:
    form: Form
    mask: int
    written_mask: int = 0  # what NetLogo's compiler allows, if that is less


@dataclass(eq=False)
class Primitive:
    name: str
    code: Any  # a function in the subset, or a routine
    is_command: bool
    precedence: int = NORMAL_PRECEDENCE
    is_infix: bool = False
    usual: int | None = None  # how many inputs it takes outside parentheses, if that can vary
    least: int = 0
    block_runners: int | None = None  # who runs its block: None is self, and 0 the first agentset
    writes: bool | None = None  # whether it changes the world; by default, commands do
    stops_early: bool = False  # it may not visit all of its Agents
    is_backward: bool = False  # NetLogo evaluates its inputs from right to left
    # The hidden state, such as a plot's "ranges", that it depends on and that it changes
    reads: str = ""
    alters: str = ""
    function: Callable[..., Any] = field(init=False)

    def __post_init__(self) -> None:
        self.function = self.code.function if isinstance(self.code, Routine) else self.code

    @property
    def extension(self) -> str:
        return self.name.rpartition(":")[0]

    @cached_property
    def parameters(self) -> list[Input]:
        """One for each of the function's; a starred one comes last, and stands for many."""
        hints = self.function.__annotations__
        return [_input(name, hint) for name, hint in hints.items() if name != "return"]

    @cached_property
    def inputs(self) -> list[Input]:
        return [each for each in self.parameters if each.form.value < Form.SELF.value]

    @cached_property
    def runners(self) -> int:
        return next((each.mask for each in self.parameters if each.form is Form.SELF), types.ANYONE)

    @cached_property
    def is_stream(self) -> bool:
        origin: object = get_origin(self.function.__annotations__["return"])
        return origin is Iterator

    @cached_property
    def result(self) -> int:
        hint = self.function.__annotations__["return"]
        if self.is_stream:
            return types.sets_of(_mask(get_args(hint)[0]))
        return 0 if self.is_command else _mask(hint)


def _mask(hint: Any) -> int:
    kind = machine_type(float if hint is int else hint)
    assert kind is not None, hint
    return kind.mask


def _input(name: str, hint: Any) -> Input:
    if get_origin(hint) is Annotated:
        return Input(*get_args(hint)[1:])
    return Input(
        Form.SELF if name == "self" else Form.WHOLE if hint is int else Form.VALUE, _mask(hint)
    )


PRIMITIVES: dict[str, Primitive] = {}


def _declare[F: Callable[..., Any]](
    is_command: bool, names: tuple[str, ...], options: dict[str, Any]
) -> Callable[[F], F]:
    def register(function: F) -> F:
        primitive = Primitive(names[0], function, is_command, **options)
        for name in names:
            assert name not in PRIMITIVES, name
            PRIMITIVES[name] = primitive
        return function

    return register


def reporter[F: Callable[..., Any]](
    *names: str, infix: int = 0, **options: Any
) -> Callable[[F], F]:
    """`infix` is the precedence of an operator. A name may hold <breeds>, <breed>, <links> or
    <link>. One with a blank cannot be written in a model: the compiler puts it in."""
    return _declare(
        False, names, options | ({"precedence": infix, "is_infix": True} if infix else {})
    )


def command[F: Callable[..., Any]](*names: str, **options: Any) -> Callable[[F], F]:
    return _declare(True, names, {"precedence": 0, "writes": True} | options)


def setter[F: Callable[..., Any]](name: str) -> Callable[[F], F]:
    """What `set` does for the built-in variable that the reporter of this name reads."""
    return command(f"set {name}")

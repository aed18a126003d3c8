"""The syntax tree. Every node keeps its token, and so its place in the source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeGuard

from emd.compiler import types
from emd.compiler.primitives.registry import PRIMITIVES, Primitive
from emd.model.tokens import Literal, Token

if TYPE_CHECKING:
    from emd.compiler.frontend.independence import Access


@dataclass(eq=False)
class Local:
    """An input or a `let` variable."""

    name: str
    mask: int = types.ANYTHING  # all that is ever assigned to it
    is_input: bool = False
    is_in_ask: bool = False  # declared inside an `ask` or an anonymous procedure
    is_closed_over: bool = False  # by any anonymous procedure
    escapes: bool = False  # into one that is not expanded in place
    is_set: bool = False

    @property
    def is_in_frame(self) -> bool:
        """NetLogo treats these specially: `run` strings see them, and so does its optimiser."""
        return self.is_input or not (self.is_in_ask or self.is_closed_over)


@dataclass(eq=False)
class Node:
    token: Token
    children: list[Node]
    mask: int = 0  # the types that it may report
    runners: int = field(default=types.ANYONE, init=False)  # for statements and blocks

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


@dataclass(eq=False, kw_only=True)
class Constant(Node):
    value: Literal


@dataclass(eq=False, kw_only=True)
class Read(Node):
    local: Local


@dataclass(eq=False, kw_only=True)
class Assign(Node):
    local: Local
    declares: bool


@dataclass(eq=False, kw_only=True)
class Apply(Node):
    """A primitive with its inputs. Variables other than locals are read and set by primitives."""

    primitive: Primitive
    fixed: tuple[Any, ...] = ()
    called: str = ""  # by NetLogo when an input has the wrong type, if not by its own name


@dataclass(eq=False, kw_only=True)
class Call(Node):
    procedure: Procedure


class CallAt(Call):
    """Its last child is the procedure's address, so its code serves other procedures too."""


class Statements(Node):
    """A command block, or the body of a procedure."""


class Bracketed(Node):
    """A reporter block: one child."""


class Lookup(Bracketed):
    """The block of an `of` that holds just a variable, which NetLogo reads without running it."""


@dataclass(eq=False, kw_only=True)
class Lambda(Node):
    """Its children are its text, as a constant, and its body: Statements or Bracketed."""

    inputs: list[Local]
    is_inline: bool  # it is written straight into a primitive that calls it
    is_attempt: bool = False  # the first block of `carefully`
    takes_any_count: bool = False  # it is the bare name of a primitive such as `list`
    objections: dict[int, str] = field(default_factory=dict)  # a string's, to each wrong runner


@dataclass(eq=False)
class Procedure:
    name: Token
    is_command: bool
    inputs: list[Local]
    tokens: list[Token]  # of its body, up to `end`
    symbol: str
    body: Statements = field(init=False)
    runners: int = types.ANYONE
    result: int = types.ANYTHING
    effects: int = 0
    is_recursive: bool = False
    access: Access | None = None  # found when it is first needed


def constant(token: Token, value: Literal) -> Constant:
    return Constant(token, [], types.type_of_literal(value), value=value)


def is_apply(node: Node, *names: str) -> bool:
    return isinstance(node, Apply) and node.primitive.name in names


def is_variable(node: Node) -> TypeGuard[Apply]:
    """Does it read a variable that is not local?"""
    return isinstance(node, Apply) and f"set {node.primitive.name}" in PRIMITIVES

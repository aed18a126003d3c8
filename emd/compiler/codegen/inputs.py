"""Applying a primitive: each input is given to its code in the form that it asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from emd.compiler import types
from emd.compiler.codegen import checks
from emd.compiler.codegen.functions import Function
from emd.compiler.frontend.effects import KILLS, WRITES, effects_of
from emd.compiler.frontend.independence import Access, access_of
from emd.compiler.frontend.tree import (
    Apply,
    Bracketed,
    Lambda,
    Local,
    Node,
    Read,
    Statements,
    is_variable,
)
from emd.compiler.primitives.functions import follow
from emd.compiler.primitives.registry import PRIMITIVES, Form, Input
from emd.compiler.runtime import agentsets, closures
from emd.compiler.translator.assembly import Operand
from emd.compiler.translator.calls import ANY, Exit, Stream
from emd.compiler.translator.intrinsics import java_int, prototype
from emd.model.tokens import Literal

SMALL_BLOCK = 60


@dataclass(frozen=True)
class AgentStream(Stream):
    kind: Operand  # an agentset with the tag that this one would have


def apply(function: Function, node: Apply, may_stream: bool = False) -> Any:
    primitive = node.primitive
    wanted = [
        primitive.inputs[min(i, len(primitive.inputs) - 1)] for i in range(len(node.children))
    ]
    pairs = list(zip(node.children, wanted, strict=True))
    step = -1 if primitive.is_backward else 1
    written = [_input(function, node, child, form) for child, form in pairs[::step]][::step]
    if not function.code.is_live:
        return None
    if primitive.block_runners == 0 and not primitive.extension:
        _require_members(function, node, written)
    supplied = {Form.SELF: function.context.agent, Form.SCOPE: Scope(function)}
    fixed = iter(node.fixed)
    leading = [
        next(fixed) if each.form is Form.FIXED else supplied[each.form]
        for each in primitive.parameters
        if each not in primitive.inputs
    ]
    result = function.call(primitive.code, *leading, *written)
    if not isinstance(result, Stream):
        return result
    if primitive.result == types.AGENTSET:
        kind = function.call(agentsets.kind_of, written[0])
    else:
        kind = prototype(primitive.result)
    stream = AgentStream(result.function, result.inputs, result.site, kind)
    return stream if may_stream else function.call(agentsets.collect, kind, stream)


def _require_members(function: Function, node: Apply, inputs: list[Any]) -> None:
    for block in node.children:
        if type(block) is Bracketed:
            for child, given in zip(node.children, inputs, strict=True):
                target = given.kind if isinstance(given, AgentStream) else given
                if child.mask & types.AGENTSET and target.type.mask & types.AGENTSET:
                    function.require_members(block, target)


def _input(function: Function, owner: Apply, node: Node, wanted: Input) -> Any:
    if function.code.module.optimise and isinstance(node, Apply) and _can_fuse(node, owner, wanted):
        with function.translator.at(function.sites.of_node(node)):
            return apply(function, node, may_stream=True)
    if wanted.form is Form.FUNCTION and isinstance(node, Lambda):
        return InlineLambda(function, node)
    if isinstance(node, Statements | Bracketed) or wanted.form is Form.DEFERRED:
        return Block(function, node, wanted)
    value = function.typed(function.value(node), wanted.mask, _expected(owner, wanted), owner)
    if wanted.form is Form.FUNCTION:
        return CalledClosure(function, value, wanted.mask)
    return function.call(java_int, value) if wanted.form is Form.WHOLE else value


def _expected(owner: Apply, wanted: Input) -> str:
    """What NetLogo says that it expected, where that is not simply the input's type."""
    name = owner.primitive.name
    if name in ("turtle-set", "patch-set", "link-set"):
        return types.a_type(wanted.mask & ~types.LIST)
    if name.split()[0] == "of" and is_variable(read := owner.children[0].children[0]):
        owners = read.primitive.runners
        return "" if owners == types.ANYONE else types.a_type(owners | types.sets_of(owners))
    is_general = name == "<breeds>-on" and not owner.fixed[0]
    return types.a_type(types.AGENT | types.AGENTSET) if is_general else ""


def _can_fuse(producer: Apply, consumer: Apply, wanted: Input) -> bool:
    """May the two take turns, agent by agent, where NetLogo runs one after the other?"""
    if not producer.primitive.is_stream or producer.mask & ~wanted.mask:
        return False
    if wanted.form is not Form.AGENTS:
        return wanted.form is Form.CROWD
    blocks = [child for child in consumer.children if isinstance(child, Bracketed)]
    if (blocks or consumer.primitive.stops_early) and any(
        isinstance(node, Bracketed) for node in producer.walk()
    ):
        return False  # an error, or a draw, of the one could come before those of the other
    return not any(effects_of(each) & (WRITES | KILLS) for each in (producer, *blocks))


def _weight(node: Node) -> int:
    """Roughly the size of its code, given that a small block may be written twice."""
    total = 1 + sum(map(_weight, node.children))
    return 2 * total if isinstance(node, Statements | Bracketed) else total


@dataclass
class Block:
    """Bracketed code, or an input that is evaluated only if need be."""

    function: Function
    node: Node
    wanted: Input

    @cached_property
    def is_small(self) -> bool:
        return _weight(self.node) <= SMALL_BLOCK

    @property
    def is_empty(self) -> bool:
        return not self.node.children

    @property
    def may_disturb(self) -> bool:
        return bool(effects_of(self.node) & (WRITES | KILLS))

    @cached_property
    def _access(self) -> Access:
        return access_of(self.node)

    @property
    def is_order_free(self) -> bool:
        return self.function.code.module.optimise and self._access.is_order_free

    @property
    def sets_patches(self) -> bool:
        return self._access.sets_patches

    @property
    def name(self) -> str:
        return self.node.token.text.upper()

    def store(self, agent: Operand, value: Any) -> None:
        variable = self.node.children[0]
        assert is_variable(variable)
        setter = PRIMITIVES[f"set {variable.primitive.name}"]
        self.function.call(setter.code, agent, *variable.fixed, value)

    def __call__(self, agent: Operand | None = None) -> Any:
        function = self.function
        if agent is None:
            return self._run()
        end = Exit(function.translator)
        with function.within(
            agent=agent,
            myself=function.context.agent,
            stop=end.take,
            on_death=end.take,
            is_in_block=True,
        ):
            if isinstance(self.node, Bracketed):
                function.require_runners(self.node)
            result = end.meet(self._run())
        if isinstance(self.node, Bracketed) and effects_of(self.node) & KILLS:
            function.call(checks.check_caller, function.context.agent)
        return result

    def _run(self) -> Any:
        function, node, agent = self.function, self.node, self.function.context.agent
        if isinstance(node, Statements):
            return function.statements(node)
        value = function.value(node.children[0] if isinstance(node, Bracketed) else node)
        if self.wanted.form is not Form.TEST:
            return function.typed(value, self.wanted.mask)
        return function.checked(
            value, types.BOOLEAN, lambda wrong: function.call(checks.refuse_answer, agent, wrong)
        )


@dataclass
class InlineLambda:
    function: Function
    node: Lambda

    @property
    def input_count(self) -> int:
        return 0 if self.node.takes_any_count else len(self.node.inputs)

    def require_inputs(self, count: int) -> None:
        self.function.call(closures.check_input_count, self.input_count, count)

    def __call__(self, *inputs: Any) -> Any:
        function = self.function
        node = _for_count(self.node, len(inputs)) if self.node.takes_any_count else self.node
        body = node.children[1]
        with function.within():
            function.bind_inputs(node, inputs)
            if isinstance(body, Statements):
                return function.statements(body)
            return function.value(body.children[0])


def _for_count(node: Lambda, count: int) -> Lambda:
    text, body = node.children
    inputs = [Local(f"_{index}") for index in range(count)]
    reads: list[Node] = [Read(node.token, [], types.ANYTHING, local=local) for local in inputs]
    call = replace(body.children[0], children=reads)
    return replace(node, inputs=inputs, children=[text, replace(body, children=[call])])


@dataclass
class CalledClosure:
    function: Function
    closure: Operand
    mask: int

    @property
    def input_count(self) -> Any:
        return self.function.call(checks.input_count, self.closure)

    def require_inputs(self, count: int) -> None:
        self.function.call(closures.require_inputs, self.closure, count)

    def __call__(self, *inputs: Any) -> Any:
        function, context = self.function, self.function.context
        ending = function.call(
            closures.call_closure, self.closure, context.agent, context.myself, *inputs
        )
        if self.mask == types.REPORTER:
            return function.code.convert(ending, ANY)
        function.call(follow, Scope(function), ending)
        return function.leave_if_dead()


@dataclass
class Scope:
    """See registry.Scope."""

    function: Function

    @property
    def myself(self) -> Operand:
        return self.function.context.myself

    @property
    def is_in_block(self) -> bool:
        return self.function.context.is_in_block

    def stop(self) -> None:
        self.function.context.stop()

    def report(self, value: Any) -> None:
        self.function.context.report(value)

    def run_setting(self, reports: bool) -> Any:
        """The names are as Snippets.closure_for takes them."""
        function = self.function
        seen = function.in_frame()
        hidden = tuple(local.name for local in function.frame if local not in seen)
        slots = tuple(local.name for local in function.frame if local.is_in_frame)
        names: Literal = (*(local.name for local in seen), hidden, slots)
        return self.function.code.literal((reports, float(self.function.translator.site), names))

    def run_inputs(self) -> tuple[Any, ...]:
        return tuple(map(self.function.read, self.function.in_frame()))

"""Writing the machine-level function of a procedure or a closure.

Both take `self` and `myself`, and every input and result is boxed. Within a function, numbers and
booleans are unboxed wherever their type is known.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from emd.compiler import types
from emd.compiler.codegen import checks
from emd.compiler.frontend.effects import KILLS, RESIZES, effects_of
from emd.compiler.frontend.tree import (
    Apply,
    Assign,
    Call,
    CallAt,
    Constant,
    Lambda,
    Local,
    Lookup,
    Node,
    Procedure,
    Read,
    Statements,
    is_apply,
)
from emd.compiler.runtime import closures, limits, values
from emd.compiler.sites import Sites
from emd.compiler.translator.assembly import Code, Module, Operand, Slot, operand
from emd.compiler.translator.calls import ANY, Exit, Translator
from emd.compiler.translator.intrinsics import prototype
from emd.compiler.translator.layout import FLOAT, INT, VOID, Type, holding
from emd.compiler.translator.markers import NAME
from emd.compiler.translator.operators import truth

_PLAIN = types.NUMBER | types.BOOLEAN | types.STRING | types.NOBODY
_ANYONE = holding(types.ANYONE)
_VALUES = Type("i64", item=ANY, region="values")
_ENDING = holding(types.ANYTHING | types.SIGNAL)
# What NetLogo calls a variable that these agents can read, and its owner
_OWNERS = {
    types.TURTLE: ("turtle", "turtle"),
    types.LINK: ("link", "link"),
    types.MORTAL: ("turtle or link", "agent"),
    types.TURTLE | types.PATCH: ("patch", "patch"),
}


@dataclass(frozen=True)
class Context:
    """Who is running, and where each way of leaving goes."""

    agent: Operand
    myself: Operand
    stop: Callable[[], None]
    report: Callable[[Any], None]
    on_death: Callable[[], None]
    is_in_block: bool = False  # such as that of `ask` or `carefully`


@dataclass(frozen=True)
class Cell:
    """A variable on the heap, because closures share it and it changes."""

    address: Operand


class Function:
    def __init__(self, code: Code, sites: Sites, agent: Operand, myself: Operand) -> None:
        self.code = code
        self.sites = sites
        self.translator = Translator(code)
        self.call = self.translator.call
        self.locals: dict[Local, Any] = {}
        self.frame: list[Local] = []  # the procedure's variables, but for those within an `ask`
        self.end = Exit(self.translator)
        self.context = Context(agent, myself, self.end.take, self.end.take, self.end.take)

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        """What is declared or learnt inside is forgotten after."""
        outer, count = self.context, len(self.locals)
        self.context = replace(outer, **changes)
        yield
        self.context = outer
        while len(self.locals) > count:
            self.locals.popitem()

    def refusal(self, message: str) -> Callable[..., None]:
        return lambda *_: self.call(checks.refuse, message)

    def finish(self, result: Any = None, **options: str) -> None:
        result = self.end.meet(result)
        if self.code.is_live:
            kind = self.code.result
            self.code.end("ret void" if kind is VOID else f"ret {self.code.convert(result, kind)}")
        self.code.finish(**options)

    # Checks

    def checked(self, value: Any, mask: int, refuse: Callable[[Any], None]) -> Any:
        fits = self.code.has_type(value, mask)
        if fits is not True:
            good, bad = self.code.new_label(), self.code.new_label()
            self.code.branch(fits, good, bad)
            self.code.enter(bad)
            refuse(value)
            self.code.enter(good)
        return self.code.narrow(value, holding(mask))

    def typed(self, value: Any, mask: int, expected: str = "", owner: Apply | None = None) -> Any:
        wanted, name = expected or types.a_type(mask), owner.called or NAME if owner else NAME
        if owner and owner.primitive.extension:
            return self.checked(
                value, mask, partial(self.call, checks.refuse_extension_input, wanted)
            )
        return self.checked(value, mask, partial(self.call, checks.refuse_input, name, wanted))

    def require_runners(self, node: Node) -> None:
        agent = self._check_runner(node, self.context.agent, node.runners)
        self.context = replace(self.context, agent=agent)

    def require_members(self, block: Node, target: Operand) -> None:
        """NetLogo checks a reporter block against a set's kind, even if the set is empty."""
        self._check_runner(block, target, types.AGENT | types.sets_of(block.runners))

    def _check_runner(self, node: Node, runner: Operand, mask: int) -> Any:
        if isinstance(node, Lookup):
            refuse = partial(self.call, checks.refuse_lookup, *_OWNERS[node.runners])
        else:
            name = types.RUNNER_NAMES.get(node.runners)
            only = "" if not name else f", only {'the' if name == 'observer' else 'a'} {name}"
            refuse = partial(self.call, checks.refuse_runner, only)
        with self.translator.at(self.sites.of_node(node)):
            return self.checked(runner, mask, refuse)

    # Local variables

    def declare(self, local: Local, value: Any) -> None:
        if local.is_set and local.escapes:
            value = Cell(self.call(closures.new_cell, value))
        elif local.is_set:
            slot = Slot(self.code, holding(local.mask))
            slot.store(value)
            value = slot
        self.locals[local] = value

    def in_frame(self) -> list[Local]:
        """The variables that a `run` string can see."""
        return [local for local in self.locals if local.is_in_frame]

    def read(self, local: Local) -> Any:
        home = self.locals[local]
        if isinstance(home, Cell):
            return self.code.narrow(
                self.call(closures.read_item, home.address, 0), holding(local.mask)
            )
        return home.load() if isinstance(home, Slot) else home

    def assign(self, node: Assign) -> None:
        value = self.value(node.children[0])
        if node.declares:
            self.declare(node.local, value)
        elif isinstance(home := self.locals[node.local], Cell):
            self.call(closures.write_item, home.address, 0, value)
        else:
            home.store(value)

    # Statements and expressions

    def statements(self, block: Node) -> None:
        with self.within():
            for statement in block.children:
                if not self.code.is_live:
                    break
                self.require_runners(statement)
                effects = effects_of(statement)
                if effects & RESIZES and self.context.agent.type.mask & types.OBSERVER:
                    self.resizing(statement)
                else:
                    self.value(statement)
                if effects & KILLS:
                    self.leave_if_dead()

    def resizing(self, statement: Node) -> None:
        """No local variable may keep agents of the old world."""
        held = {local: self.read(local) for local in self.locals if local.mask & ~_PLAIN}
        before = self.call(checks.rebuildings)
        self.value(statement)
        if held and self.code.is_live:
            with self.translator.at(self.sites.of_node(statement)):
                pairs = [(old, self.read(local)) for local, old in held.items()]
                self.call(
                    checks.check_kept, before, *[p for p in pairs if isinstance(p[0], Operand)]
                )

    def leave_if_dead(self) -> None:
        if self.code.is_live and self.context.agent.type.mask & types.MORTAL:
            with self.code.when(truth(self.code, self.call(values.is_dead, self.context.agent))):
                self.context.on_death()

    def value(self, node: Node) -> Any:
        from emd.compiler.codegen.inputs import apply  # the two call each other

        result: Any = None
        if self.code.is_live:
            with self.translator.at(self.sites.of_node(node)):
                if isinstance(node, Constant):
                    result = self.code.literal(node.value)
                elif isinstance(node, Read):
                    result = self.read(node.local)
                elif isinstance(node, Apply):
                    result = apply(self, node)
                elif isinstance(node, Call):
                    result = self.call_procedure(node)
                elif isinstance(node, Lambda):
                    result = self.closure(node)
                else:
                    assert isinstance(node, Assign)
                    self.assign(node)
        return result if self.code.is_live else Operand("undef", ANY)

    def call_procedure(self, node: Call) -> Operand:
        procedure, context = node.procedure, self.context
        inputs = [self.code.convert(self.value(child), ANY) for child in node.children]
        kind = VOID if procedure.is_command else ANY
        inputs[:0] = context.agent, context.myself
        if isinstance(node, CallAt):
            address = self.code.get(INT, f"fptosi {self.code.convert(inputs.pop(), FLOAT)} to i64")
            result = self.code.call_pointer(kind, self.code.pointer(address), inputs)
        else:
            result = self.code.call(kind, procedure.symbol, inputs)
        return (
            result
            if kind is VOID
            else self.code.convert(result, holding(procedure.result or ANY.mask))
        )

    def closure(self, node: Lambda) -> Operand:
        used = {each.local: None for each in node.walk() if isinstance(each, Read | Assign)}
        shares_frame = node.is_attempt or node.mask == types.REPORTER
        if shares_frame and any(is_apply(each, "run", "runresult") for each in node.walk()):
            used |= dict.fromkeys(self.in_frame())
        homes = {
            local: home.load() if isinstance(home, Slot) else home
            for local, home in self.locals.items()
            if local in used
        }
        name = f"closure.{self.code.module.new_number()}"
        frame = self.frame if shares_frame else []
        write_closure(self.code.module, self.sites, name, node, homes, frame, "internal")
        captured = [
            self.code.reinterpret(home.address, ANY) if isinstance(home, Cell) else home
            for home in _captured(homes).values()
        ]
        address, source = self.code.address(f"@{name}"), self.value(node.children[0])
        closure: Operand = self.call(
            closures.new_closure, prototype(node.mask), address, source, len(node.inputs), *captured
        )
        cells = sum(isinstance(home, Cell) for home in homes.values())
        self.call(checks.count_captured, closure, len(captured), cells)
        return closure

    def bind_inputs(self, node: Lambda, inputs: Sequence[Any]) -> None:
        for runner, message in node.objections.items():
            self.checked(self.context.agent, types.ANYONE & ~runner, self.refusal(message))
        if not isinstance(node.children[1], Statements):  # statements are checked one by one
            self.require_runners(node)
        for local, value in zip(node.inputs, inputs, strict=False):
            self.declare(local, value)


def _captured(homes: dict[Local, Any]) -> dict[Local, Any]:
    """The cells, and then the values that are not known while compiling."""
    return {
        local: home
        for kind in (Cell, Operand)
        for local, home in homes.items()
        if isinstance(home, kind)
    }


def write_procedure(module: Module, sites: Sites, procedure: Procedure) -> None:
    kinds = [holding(procedure.runners), _ANYONE, *[ANY] * len(procedure.inputs)]
    code = Code(module, procedure.symbol, VOID if procedure.is_command else ANY, kinds)
    function = Function(code, sites, *code.inputs[:2])
    function.translator.site = sites.of_node(procedure.body)
    declared = [
        node.local for node in procedure.body.walk() if isinstance(node, Assign) and node.declares
    ]
    function.frame = [*procedure.inputs, *(each for each in declared if not each.is_in_ask)]
    if procedure.is_recursive:
        function.call(limits.descend)
    for local, value in zip(procedure.inputs, code.inputs[2:], strict=True):
        function.declare(local, value)
    if procedure.is_command:
        endings = {"report": function.refusal("REPORT can only be used inside TO-REPORT.")}
    else:
        name = procedure.name.text.upper()
        endings = {
            "stop": function.refusal("STOP is not allowed inside TO-REPORT."),
            "on_death": function.refusal(f"the {name} procedure failed to report a result"),
        }
    with function.within(**endings):
        function.statements(procedure.body)
    if not procedure.is_command:
        function.call(
            checks.refuse, "Reached end of reporter procedure without REPORT being called."
        )
    function.finish()


def write_closure(
    module: Module,
    sites: Sites,
    name: str,
    node: Lambda,
    homes: dict[Local, Any],
    frame: list[Local],
    linkage: str = "",
) -> None:
    """`homes` has the variables from outside, as they are there."""
    code = Code(module, name, _ENDING, [holding(node.mask), _ANYONE, _ANYONE, _VALUES])
    closure, agent, myself, inputs = code.inputs
    function = Function(code, sites, agent, myself)
    function.translator.site, function.frame = sites.of_node(node), frame
    function.call(limits.descend)
    function.locals = dict(homes)
    for index, (local, home) in enumerate(_captured(homes).items()):
        bits = function.call(closures.captured_by, closure, index)
        if isinstance(home, Cell):
            function.locals[local] = Cell(code.reinterpret(bits, _VALUES))
        else:
            function.locals[local] = code.convert(bits, home.type)
    given = [function.call(closures.read_item, inputs, each) for each in range(len(node.inputs))]
    function.bind_inputs(node, given)
    body = node.children[1]
    if not isinstance(body, Statements):
        function.finish(function.value(body.children[0]), linkage=linkage)
        return
    finished, stopped = (
        code.reinterpret(operand(s), _ENDING) for s in (values.FINISHED, values.STOPPED)
    )
    endings: dict[str, Any] = {"on_death": partial(function.end.take, finished)}
    if node.is_attempt:
        endings["is_in_block"] = True
    with function.within(stop=partial(function.end.take, stopped), **endings):
        function.statements(body)
    function.finish(finished, linkage=linkage)

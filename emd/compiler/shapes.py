"""The shape of a `run` string: what is left to compile once its particulars are variables.

A search's rules differ in their weights, their signs and their factors. All three are taken out,
so that sums with as many terms have one shape. No result changes, to the last bit.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from emd.compiler import types
from emd.compiler.frontend.effects import KILLS, RESIZES
from emd.compiler.frontend.tree import (
    Apply,
    Assign,
    Call,
    CallAt,
    Constant,
    Lambda,
    Local,
    Node,
    Read,
    Statements,
    constant,
    is_apply,
)
from emd.compiler.primitives import PRIMITIVES
from emd.compiler.sites import Sites
from emd.model.tokens import Literal

_ARITHMETIC = ("+", "-", "*", "/", "unary -")


def generalise(snippet: Lambda, addresses: Mapping[str, int]) -> dict[Local, Literal]:
    """Rewrite it, and give the values of the variables from outside that it then reads. A
    primitive may be compiled by what its inputs do, so only arithmetic is looked into."""
    pending: list[Node] = [snippet]
    while pending:
        node = pending.pop()
        if isinstance(node, Apply) and is_apply(node, "+", "-"):
            _weigh_terms(node)
        for index, child in enumerate(node.children):
            if isinstance(child, Call):
                procedure = child.procedure
                inputs = [
                    *child.children,
                    constant(child.token, float(addresses[procedure.symbol])),
                ]
                node.children[index] = CallAt(child.token, inputs, child.mask, procedure=procedure)
                node.children[index].runners = child.runners
        pending += [
            child
            for child in node.children
            if not isinstance(child, Apply) or is_apply(child, *_ARITHMETIC)
        ]
    return _hoist_constants(snippet)


def _weigh_terms(node: Apply) -> None:
    """`a - b * c` becomes `1 * a + -1 * b * c`, where all are sure to be numbers."""
    if all(_is_number(child) for child in node.children):
        left, right = node.children
        sign = -1 if is_apply(node, "-") else 1
        left = left if is_apply(left, "+", "-") else _weighted(left, 1)
        node.children = [left, _weighted(right, sign)]
        node.token, node.primitive = node.token._replace(text="+"), PRIMITIVES["+"]


def _is_number(node: Node) -> bool:
    return (node.procedure.result if isinstance(node, Call) else node.mask) == types.NUMBER


def _weighted(term: Node, sign: int) -> Node:
    """With a constant as its first factor."""
    if isinstance(term, Constant) and isinstance(term.value, int | float):
        return constant(term.token, sign * float(term.value))
    if is_apply(term, "*") and _is_number(term.children[0]):
        return replace(term, children=[_weighted(term.children[0], sign), term.children[1]])
    factors = [constant(term.token, float(sign)), term]
    return Apply(term.token._replace(text="*"), factors, types.NUMBER, primitive=PRIMITIVES["*"])


def _hoist_constants(snippet: Lambda) -> dict[Local, Literal]:
    constants: dict[Local, Literal] = {}
    for node in snippet.walk():
        for index, child in enumerate(node.children):
            if isinstance(child, Constant):
                local = Local("", types.type_of_literal(child.value), is_closed_over=True)
                constants[local] = child.value
                node.children[index] = Read(child.token, [], child.mask, local=local)
    return constants


def shape_of(snippet: Lambda, sites: Sites) -> tuple[Any, ...]:
    """All that its machine code depends on."""
    numbers: dict[Local, int] = {}
    shape = []
    for node in snippet.walk():
        details: Any = None
        if isinstance(node, Apply):
            details = node.primitive, node.fixed[:1], node.called
        elif isinstance(node, CallAt):
            procedure = node.procedure
            details = procedure.is_command, procedure.result, procedure.effects & (KILLS | RESIZES)
        elif isinstance(node, Call):
            details = node.procedure
        elif isinstance(node, Read | Assign):
            local = node.local
            details = numbers.setdefault(local, len(numbers)), local.name, local.mask
            details += (isinstance(node, Assign) and node.declares,)
        elif isinstance(node, Lambda):
            details = tuple(local.name for local in node.inputs), node.mask
            details += (node.runners, *node.objections.items())
        elif isinstance(node, Statements):
            details = tuple(statement.runners for statement in node.children)
        shape.append((type(node), len(node.children), sites.of_node(node), details))
    return tuple(shape)

"""What running a piece of code may do, beyond reporting a value."""

from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from emd.compiler import types
from emd.compiler.frontend.tree import Apply, Call, Lambda, Node, Procedure, is_apply
from emd.compiler.primitives.registry import Form, Primitive
from emd.compiler.runtime.breeds import count_death
from emd.compiler.runtime.closures import call_on_items
from emd.compiler.runtime.generator import draw_word
from emd.compiler.runtime.lifecycle import make_patches
from emd.compiler.translator.markers import Routine

WRITES, DRAWS, KILLS, RESIZES = 1, 2, 4, 8
UNKNOWN = WRITES | DRAWS | KILLS | RESIZES
_SIGNS: dict[Any, int] = {draw_word: DRAWS, count_death: KILLS, make_patches: RESIZES}


def _named_by(function: Callable[..., Any]) -> Iterator[Any]:
    codes, named = [function.__code__], [cell.cell_contents for cell in function.__closure__ or ()]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        named += map(function.__globals__.get, code.co_names)
    for found in named:
        if isinstance(found, Routine | FunctionType):
            yield getattr(found, "function", found)


@cache
def _effects_of_primitive(primitive: Primitive) -> int:
    """All but writing is read off its code, so that no declaration can be forgotten."""
    reached = [primitive.function]
    for function in reached:
        reached += [inner for inner in _named_by(function) if inner not in reached]
    if call_on_items in reached or primitive.name == "sort-by":
        return UNKNOWN
    signs = (each for code, each in _SIGNS.items() if getattr(code, "function", code) in reached)
    return sum(signs) | (WRITES if primitive.writes else 0)


def own_effects(node: Apply) -> int:
    """Without those of its inputs. One agent takes no shuffle."""
    inputs = list(zip(node.primitive.inputs, node.children, strict=False))
    if any(each.form is Form.FUNCTION and not isinstance(child, Lambda) for each, child in inputs):
        return UNKNOWN
    if node.primitive.name == "of" and not node.children[1].mask & types.AGENTSET:
        return 0
    return _effects_of_primitive(node.primitive)


def effects_of(tree: Node) -> int:
    """Setting a local variable does not count: a reporter block cannot do it."""
    effects = 0
    for node in tree.walk():
        if isinstance(node, Call):
            effects |= node.procedure.effects
        elif isinstance(node, Apply):
            effects |= own_effects(node)
    return effects


def summarise(procedures: list[Procedure]) -> None:
    """Give each procedure its effects and its result's types, and find the recursive ones."""
    callees: dict[Procedure, set[Procedure]] = {}
    passed_on: list[tuple[Procedure, Procedure]] = []  # the first reports the second's result
    for procedure in procedures:
        nodes = list(procedure.body.walk())
        callees[procedure] = {node.procedure for node in nodes if isinstance(node, Call)}
        procedure.effects = effects_of(procedure.body)
        procedure.result = 0
        for node in nodes:
            if is_apply(node, "report") and isinstance(call := node.children[0], Call):
                passed_on.append((procedure, call.procedure))
            elif is_apply(node, "report"):
                procedure.result |= node.children[0].mask
            elif is_apply(node, "run", "__apply") or (
                is_apply(node, "foreach") and not isinstance(node.children[0], Lambda)
            ):
                procedure.result = types.ANYTHING
    while pairs := [(own, other) for own, other in passed_on if other.result & ~own.result]:
        for own, other in pairs:
            own.result |= other.result
    for procedure in procedures:
        reached, pending = set(), list(callees[procedure])
        while pending:
            if (callee := pending.pop()) not in reached:
                reached.add(callee)
                procedure.effects |= callee.effects
                pending += callees.get(callee, ())
        procedure.is_recursive = procedure in reached

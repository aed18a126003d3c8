"""The rewrites of NetLogo's own optimiser that a model can notice.

They are no optimisations here: each changes which random numbers are drawn, the order of an
agentset, or a result, and so must happen exactly where NetLogo's does.
"""

from typing import TypeGuard

from emd.compiler import types
from emd.compiler.frontend.parser import PATCH_VARIABLES
from emd.compiler.frontend.tree import Apply, Constant, Lookup, Node, Read, is_apply, is_variable
from emd.compiler.primitives import PRIMITIVES

_SUMMARIES = {"sum": "of to add", "mean": "of to add", "max": "of to rank", "min": "of to rank"}
_GLOBALS = (
    "the global",
    "the number widget",
    "the switch",
    "the text box",
    "the number box",
    "the chooser",
)


def rewrite(node: Node) -> Node:
    node.children = [rewrite(child) for child in node.children]
    if not isinstance(node, Apply) or not node.children:
        return node
    _mark_lookup(node)
    return _short_step(node) or _filter(node) or _use_of_filter(node) or _count_test(node) or node


def _made(name: str, model: Node, children: list[Node], mask: int | None = None) -> Apply:
    primitive = PRIMITIVES[name]
    return Apply(model.token, children, mask or primitive.result, primitive=primitive)


def _merged(node: Node, naming: Node) -> Apply:
    """NetLogo makes one primitive of the two, which has the second one's name."""
    assert isinstance(node, Apply)
    node.called = naming.token.text.upper()
    return node


def _mark_lookup(node: Apply) -> None:
    block = node.children[0]
    read = block.children[0] if is_apply(node, "of") else node
    if is_variable(read) and read.primitive.runners != types.ANYONE:
        node.children[0] = Lookup(block.token, block.children)


def _is_number(node: Node) -> TypeGuard[Constant]:
    return isinstance(node, Constant) and isinstance(node.value, float)


def _short_step(node: Apply) -> Node | None:
    """`jump` moves by even the least distance, which `forward` does not."""
    distance = node.children[0]
    if node.primitive.name == "forward" and _is_number(distance):
        assert isinstance(distance.value, float)
        if abs(distance.value) < 1:
            return _made("jump", node, [distance])
    return None


def _filter(node: Apply) -> Node | None:
    """`other` goes before `with`, and a row or column of patches is listed from its low end."""
    first = node.children[0]
    if node.primitive.name == "other" and is_apply(first, "with"):
        agents, test = first.children
        others = _merged(_made("other", node, [agents], first.mask), first)
        return _made("other with", first, [others, test], first.mask)
    if node.primitive.name != "with":
        return None
    if is_apply(first, "other"):
        return _made("other with", node, [_merged(first, node), node.children[1]], node.mask)
    comparison = node.children[1].children[0]
    if is_apply(first, "patches") and is_apply(comparison, "="):
        for coordinate, value in (comparison.children, comparison.children[::-1]):
            is_local = isinstance(value, Read) and value.local.is_in_frame
            if is_apply(coordinate, "pxcor", "pycor") and (
                _is_number(value) or is_local or is_apply(value, *_GLOBALS)
            ):
                return _made(
                    "patch column" if is_apply(coordinate, "pxcor") else "patch row", node, [value]
                )
    return None


def _use_of_filter(node: Apply) -> Node | None:
    name, first = node.primitive.name, node.children[0]
    if name == "one-of" and is_apply(first, "with"):
        return _merged(_made("one-of with", first, first.children), node)
    if name == "any?" and is_apply(first, "with", "other with"):
        return _merged(_made("any with", first, first.children), node)
    if name in ("count", "any?") and is_apply(first, "other"):
        _merged(first, node)
    if name == "sum" and is_apply(first, "of"):
        block, agents = first.children
        if is_apply(block.children[0], *PATCH_VARIABLES) and is_apply(
            agents, "neighbors", "neighbors4"
        ):
            return _made("sum of neighbors", node, first.children)
    if name in _SUMMARIES and is_apply(first, "of"):  # this one changes nothing but speed
        node.children = [_made(_SUMMARIES[name], first, first.children, first.mask)]
    return None


def _count_test(node: Apply) -> Node | None:
    """A count against a constant: a filter may stop early, or the constant lose its fraction."""
    name = node.primitive.name
    if name not in ("=", "!=", "<", ">"):
        return None
    for side, (count, bound) in enumerate((node.children, node.children[::-1])):
        if is_apply(count, "count") and _is_number(bound):
            assert isinstance(bound.value, float)
            agents = count.children[0]
            if not is_apply(agents, "with", "other with", "other"):
                bound.value = float(max(-(2**31), min(int(bound.value), 2**31 - 1)))
                _merged(count, node)
            elif is_apply(agents, "with") and bound.value == 0 and name != "<>"[side]:
                some = _merged(_made("any with", agents, agents.children), node)
                return _made("not", node, [some]) if name == "=" else some
    return None

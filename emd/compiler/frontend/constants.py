"""NetLogo computes a pure primitive of constants while it compiles, and so rejects all of a string
that has `1 / 0` on a path which is never taken. Here a string starts by computing those."""

from emd.compiler.frontend.tree import Apply, Bracketed, Constant, Node
from emd.compiler.primitives import PRIMITIVES

_PURE = """
    + - * / ^ = != < > <= >= and or xor not abs acos approximate-hsb approximate-rgb asin atan
    but-first but-last ceiling cos empty? exp extract-hsb first floor fput hsb insert-item int item
    last length list ln log lput max mean median member? min mod modes position precision remainder
    remove remove-duplicates remove-item replace-item reverse round scale-color sentence shade-of?
    sin sort sqrt standard-deviation sublist substring subtract-headings sum tan variance word
    wrap-color"""
_PRIMITIVES = {PRIMITIVES[name] for name in (*_PURE.split(), "unary -")}


def _gather(node: Node, found: list[Node]) -> bool:
    """Add the largest computations of constants, and say whether the node is a constant."""
    count = len(found)
    are_constant = [_gather(child, found) for child in node.children]
    if isinstance(node, Apply) and node.primitive in _PRIMITIVES and all(are_constant):
        found[count:] = [node]
        return True
    return isinstance(node, Constant)


def compute_constants_first(body: Node) -> None:
    found: list[Node] = []
    _gather(body, found)
    if not isinstance(body, Bracketed):
        ignore = PRIMITIVES["__ignore"]
        body.children[:0] = [Apply(each.token, [each], primitive=ignore) for each in found]
    elif found and found != body.children:
        (value,) = body.children
        last = Apply(value.token, [*found, value], value.mask, primitive=PRIMITIVES["last input"])
        body.children = [last]

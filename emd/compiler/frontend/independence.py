"""Finding the blocks that agents may run in any order, with the same result.

Such a block draws no random number, and changes nothing but the running agent's own variables.
None of those is read through another agent.
"""

from dataclasses import dataclass, field
from typing import Any

from emd.compiler.frontend.effects import own_effects
from emd.compiler.frontend.tree import Apply, Assign, Bracketed, Call, Local, Node, Statements

# Built-in and declared variables that are plain storage. Positions and headings are not.
_OF_PATCHES = {"the patch variable", "pcolor", "plabel", "plabel-color"}
_OF_OTHERS = {
    *("the turtle variable", "the breed variable", "the link variable", "the link breed variable"),
    *("color", "label", "label-color", "shape", "hidden?", "size", "pen-size", "thickness"),
}
_VARIABLES = _OF_PATCHES | _OF_OTHERS
_SETTERS = {f"set {name}": name for name in _VARIABLES} | dict.fromkeys(
    ("hide-turtle", "show-turtle", "hide-link", "show-link"), "hidden?"
)
_CONTROL = {
    *("if", "ifelse", "while", "loop", "repeat", "foreach"),
    *("stop", "report", "error", "carefully", "__ignore"),
}

type Variable = tuple[str, tuple[Any, ...]]  # the primitive that reads it, and its slot


@dataclass
class Access:
    own_reads: set[Variable] = field(default_factory=set)
    far_reads: set[Variable] = field(default_factory=set)  # in a block that another agent runs
    writes: set[Variable] = field(default_factory=set)
    does_more: bool = False

    @property
    def is_order_free(self) -> bool:
        return not (self.does_more or self.writes & self.far_reads)

    @property
    def sets_patches(self) -> bool:
        return any(name in _OF_PATCHES for name, _ in self.writes)

    def add(self, other: Access, is_far: bool) -> None:
        (self.far_reads if is_far else self.own_reads).update(other.own_reads)
        self.far_reads |= other.far_reads
        self.writes |= other.writes
        self.does_more |= other.does_more or (is_far and bool(other.writes))


def access_of(block: Node, *inputs: Local) -> Access:
    access, declared = Access(), set(inputs)
    pending = [(block, False)]
    while pending and not access.does_more:
        node, is_far = pending.pop()
        if isinstance(node, Assign):
            declared.update([node.local] * node.declares)
            access.does_more = node.local not in declared
        elif isinstance(node, Call):
            access.add(_of_call(node), is_far)
        elif isinstance(node, Apply):
            access.add(_of_primitive(node), is_far)
        is_for_others = isinstance(node, Apply) and node.primitive.block_runners is not None
        for child in reversed(node.children):
            is_block = isinstance(child, Statements | Bracketed)
            pending.append((child, is_far or (is_for_others and is_block)))
    return access


def _of_call(node: Call) -> Access:
    procedure = node.procedure
    if procedure.access is None:
        procedure.access = Access(does_more=True)  # which a call from within itself finds
        procedure.access = access_of(procedure.body, *procedure.inputs)
    return procedure.access


def _of_primitive(node: Apply) -> Access:
    """The `nw` extension reads links' variables by name, and keeps what it has found."""
    primitive, slot = node.primitive, node.fixed[:1]
    if primitive.name in _SETTERS:
        return Access(writes={(_SETTERS[primitive.name], slot)})
    if primitive.name in _VARIABLES:
        return Access(own_reads={(primitive.name, slot)})
    if primitive.is_command and primitive.name not in _CONTROL:
        return Access(does_more=True)
    has_state = primitive.reads or primitive.alters or primitive.extension == "nw"
    return Access(does_more=bool(own_effects(node) or has_state))

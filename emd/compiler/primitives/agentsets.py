"""Asking, filtering and choosing agents.

`ask` and `of` shuffle, and so draw random numbers. `with` and its kin go in the set's own order.
"""

import math
from collections.abc import Iterator
from typing import cast

from emd.compiler.primitives.lists import last_index
from emd.compiler.primitives.registry import (
    Agents,
    Choices,
    Commands,
    Crowd,
    Expression,
    Fixed,
    Here,
    Test,
    command,
    reporter,
)
from emd.compiler.runtime.agentsets import (
    alive,
    count_of,
    has_no_dead,
    is_marked,
    kind_of,
    living,
    mark_all,
    new_mark,
    popped_set,
    set_mark,
    watched,
)
from emd.compiler.runtime.generator import draw_index, skip_shuffle
from emd.compiler.runtime.limits import descend
from emd.compiler.runtime.sequences import allocate_sequence, pop_all, popped_list, popped_view
from emd.compiler.runtime.shuffles import in_turn, line_up, may_reorder, settle, shuffled
from emd.compiler.runtime.stacks import push, stacks
from emd.compiler.runtime.values import (
    A_PATCHSET,
    A_TURTLESET,
    NOBODY,
    Agent,
    Agentset,
    Anyone,
    Linkset,
    List,
    Nobody,
    Observer,
    Patch,
    Patchset,
    Sequence,
    Turtle,
    Turtleset,
    Value,
    bits,
    is_kind_of,
)
from emd.compiler.runtime.world import world
from emd.compiler.translator.intrinsics import (
    floor,
    is_known,
    kept,
    member_like,
    sample_of,
    sifted,
    tagged_like,
)
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import NAME, Failure, inlinable, routine


@reporter("<breeds>")
def breed_set(breed: Fixed) -> Turtleset:
    return cast(Turtleset, world.breeds[breed])


@reporter("patches")
def patches() -> Patchset:
    return world.patches


@reporter("no-turtles")
def no_turtles() -> Turtleset:
    return tagged_like(A_TURTLESET, allocate_sequence(0))


@reporter("no-patches")
def no_patches() -> Patchset:
    return tagged_like(A_PATCHSET, allocate_sequence(0))


@reporter("self")
def own_self(self: Agent) -> Agent:
    return self


@reporter("myself")
def myself(self: Agent, scope: Here) -> Agent:
    asker = scope.myself
    if isinstance(asker, Observer):
        raise Failure("There is no agent for MYSELF to refer to.")
    return asker


def _is_lone(target: Crowd, code: Commands | Expression) -> bool:
    """Does this one agent get a copy of the code that runs without a shuffle?"""
    is_agent = not is_known(target) and isinstance(target, Agent)
    return (code.is_small or is_known(is_agent)) and is_agent


@command("ask", block_runners=0, writes=False)
def ask(self: Anyone, target: Crowd, body: Commands) -> None:
    if _is_lone(target, body):
        body(alive(cast(Agent, target)))
        return
    if not (is_known(target) or isinstance(self, Observer)):
        _refuse_everyone(target)
    is_free = (
        body.is_order_free
        and (not body.sets_patches or isinstance(kind_of(target), Patchset))
        and may_reorder()
    )
    for agent in in_turn(target, False, is_free):
        body(agent)


@inlinable
def _refuse_everyone(target: Value) -> None:
    if target is world.breeds[0]:
        raise Failure("Only the observer can ASK the set of all turtles.")
    if target is world.patches:
        raise Failure("Only the observer can ASK the set of all patches.")


@reporter("of", infix=11, block_runners=0)
def of(block: Expression, target: Crowd) -> Value:
    return _values_of(block, target, False, False)


@reporter("of to add", block_runners=0)
def of_to_add(block: Expression, target: Crowd) -> Value:
    return _values_of(block, target, True, True)


@reporter("of to rank", block_runners=0)
def of_to_rank(block: Expression, target: Crowd) -> Value:
    return _values_of(block, target, True, False)


def _values_of(block: Expression, target: Crowd, is_summarised: bool, is_added: bool) -> Value:
    if _is_lone(target, block):
        return block(alive(cast(Agent, target)))
    base, is_set = stacks.pile, is_known(target) or isinstance(target, Agentset)
    is_free = (
        is_summarised
        and block.is_order_free
        and is_set
        and (is_known(target) or has_no_dead(target))
        and may_reorder()
    )
    for agent in in_turn(target, True, is_free):
        push(block(agent))
    if is_free:
        return _to_summarise(base, is_added)
    values = popped_list(base)
    return values if block.is_small or is_set else values.items[0]


@routine
def _to_summarise(base: Array[Value], is_added: bool) -> List:
    """Take the values on the pile as a list, which holds until the next push. They are shuffled
    only if their order could show: whole numbers add up exactly, and 0 ties with -0."""
    end, others, inexact = stacks.pile, 0, 0
    for index in range(end - base):
        number = cast(float, base[index])
        others += int(number != number)
        if is_added:
            inexact += int((floor(number) != number) | (abs(number) > 2**53 / (end - base)))
        else:
            inexact += int(bits(number) == bits(-0.0))
    if others or inexact:
        for index in range(end - base):
            settle(base + index, end, False)
    else:
        skip_shuffle(end - base)
    return popped_list(base) if others else popped_view(base)


def _visited(agents: Agents, block: Test | Expression) -> Agents:
    return watched(cast(Agentset, agents)) if not is_known(agents) and block.may_disturb else agents


@reporter("with", infix=13, block_runners=0)
@reporter("other with", block_runners=0)
def with_test(agents: Agents, test: Test) -> Iterator[Agent]:
    return kept(_tested(agents, test))


def _tested(agents: Agents, test: Test) -> Iterator[tuple[Agent, bool]]:
    for agent in _visited(agents, test):
        yield agent, test(agent)


@reporter("other")
def other(self: Anyone, agents: Agents) -> Iterator[Agent]:
    for agent in agents:
        if agent is not self:
            yield agent


@reporter("who-are-not", infix=12)
@routine
def who_are_not(agents: Agentset, unwanted: Agent | Agentset) -> Agentset:
    base, mark = stacks.pile, mark_all(unwanted) if isinstance(unwanted, Agentset) else new_mark()
    for agent in agents:
        if agent is not unwanted and not is_marked(agent, mark):
            push(agent)
    return popped_set(agents, base)


@reporter("count")
def count(agents: Agents) -> float:
    if not is_known(agents):
        return count_of(cast(Agentset, agents))
    total = 0
    for _, passes in sifted(agents):
        total += int(passes)
    return total


@reporter("any?", stops_early=True)
def has_any(agents: Agents) -> bool:
    if not is_known(agents) and (
        isinstance(agents, Patchset) or cast(Agentset, agents).role  # these know their count
    ):
        return count_of(cast(Agentset, agents)) > 0
    for _ in agents:
        return True
    return False


@reporter("any with", block_runners=0, stops_early=True)
def any_with(agents: Agents, test: Test) -> bool:
    return has_any(with_test(agents, test))


@reporter("all?", block_runners=0, stops_early=True)
def all_pass(agents: Agents, test: Test) -> bool:
    for agent in _visited(agents, test):
        if not test(agent):
            return False
    return True


@reporter("one-of")
def one_of(source: Choices) -> Value:
    if is_known(source):
        first = line_up(source)
        length, stacks.shuffles = stacks.shuffles - first, first
        return _drawn(source, first, length)
    if isinstance(source, List):
        return source.items[draw_index(last_index(source, True) + 1)]
    members = living(source)
    return _drawn(source, members.items, members.length)


def _drawn(agents: Agents, items: Array[Value], count: int) -> Agent | Nobody:
    """One of some of its members. A lone one takes a draw too."""
    return member_like(kind_of(agents), items[draw_index(count)]) if count else NOBODY


@reporter("one-of with", block_runners=0)
def one_of_with(agents: Agentset, test: Test) -> Agent | Nobody:
    for agent in shuffled(agents, True):
        if test(agent):
            return agent
    return NOBODY


def check_count(wanted: int, available: int) -> None:
    if wanted < 0:
        raise Failure(f"First input to {NAME} can't be negative.")
    if wanted > available:
        raise Failure(
            f"Requested {wanted:grouped} random agents from a set of only"
            f" {available:grouped} agents."
        )


@routine
def _subset(wanted: int, source: List | Agentset, must_suffice: bool) -> List | Agentset:
    """The chosen keep their order. From an agentset, one or two are drawn in a way of their own."""
    pool = living(source) if isinstance(source, Agentset) else source
    base, size = stacks.pile, pool.length
    if must_suffice and wanted > size and isinstance(source, List):
        raise Failure(
            f"Requested {wanted:grouped} random items from a list of length {size:grouped}."
        )
    check_count(wanted, size if must_suffice else wanted)
    if wanted >= size and (isinstance(source, List) or not must_suffice):
        return source
    if isinstance(source, Agentset) and 1 <= wanted <= 2:
        first = draw_index(size)
        second = draw_index(size - 1) if wanted == 2 else first
        push(pool.items[min(first, second)])
        if wanted == 2:
            push(pool.items[second + 1 if second >= first else first])
    left = size
    for item in Sequence.__iter__(pool):
        if stacks.pile - base == wanted:
            break
        if draw_index(left) < wanted - (stacks.pile - base):
            push(item)
        left -= 1
    return tagged_like(source, pop_all(base))


@reporter("n-of")
def n_of(wanted: int, source: List | Agentset) -> List | Agentset:
    return sample_of(source, _subset(wanted, source, True))


@reporter("up-to-n-of")
def up_to_n_of(wanted: int, source: List | Agentset) -> List | Agentset:
    return sample_of(source, _subset(wanted, source, False))


def push_best(agents: Agents, score: Expression, sign: float) -> Array[Value]:
    """Push all that tie for the highest score times the sign, and give the pile's old top."""
    base, best = stacks.pile, -math.inf
    for agent in _visited(agents, score):
        value = score(agent)
        if isinstance(value, float) and sign * value >= best:
            if sign * value > best:
                best, stacks.pile = sign * value, base
            push(agent)
    return base


def _pick(agents: Agents, base: Array[Value]) -> Agent | Nobody:
    winners, stacks.pile = stacks.pile - base, base
    return _drawn(agents, base, winners)


@reporter("max-one-of", block_runners=0)
def max_one_of(agents: Agents, score: Expression) -> Agent | Nobody:
    return _pick(agents, push_best(agents, score, 1))


@reporter("min-one-of", block_runners=0)
def min_one_of(agents: Agents, score: Expression) -> Agent | Nobody:
    return _pick(agents, push_best(agents, score, -1))


@reporter("with-max", infix=13, block_runners=0)
def with_max(agents: Agentset, score: Expression) -> Agentset:
    return popped_set(agents, push_best(agents, score, 1))


@reporter("with-min", infix=13, block_runners=0)
def with_min(agents: Agentset, score: Expression) -> Agentset:
    return popped_set(agents, push_best(agents, score, -1))


@reporter("turtle-set", usual=1)
def turtle_set(*parts: Turtle | Turtleset | Nobody | List) -> Turtleset:
    return cast(Turtleset, union(A_TURTLESET, parts))


@reporter("patch-set", usual=1)
def patch_set(*parts: Patch | Patchset | Nobody | List) -> Patchset:
    return cast(Patchset, union(A_PATCHSET, parts))


def union(kind: Agentset, parts: tuple[Value, ...]) -> Agentset:
    base, mark = stacks.pile, new_mark()
    for part in parts:
        _push_new(part, part, kind, mark)
    return popped_set(kind, base)


def _push_once(agent: Agent, mark: int) -> None:
    if not is_marked(agent, mark):
        set_mark(agent, mark)
        push(agent)


@routine
def _push_new(part: Value, around: Value, kind: Agentset, mark: int) -> None:
    if isinstance(part, List):
        descend()
        for item in part:
            _push_new(item, part, kind, mark)
    elif isinstance(part, Agent) and is_kind_of(part, kind):
        _push_once(part, mark)
    elif isinstance(part, Agentset) and bits(part) >> 48 == bits(kind) >> 48:
        for agent in part:
            _push_once(agent, mark)
    elif part is not NOBODY:
        if isinstance(kind, Turtleset):
            _refuse_part(part, around, "turtle")
        elif isinstance(kind, Linkset):
            _refuse_part(part, around, "link")
        else:
            _refuse_part(part, around, "patch")


def _refuse_part(part: Value, around: Value, kind: str) -> None:
    if isinstance(part, Agentset):
        raise Failure(
            f"List inputs to {NAME} must only contain {kind}, {kind} agentset, or list elements. "
            f" The list {around!r} contained a different type agentset: {part!r}."
        )
    raise Failure(
        f"List inputs to {NAME} must only contain {kind}, {kind} agentset, or list elements. "
        f" The list {around!r} contained {part!r} which is NOT a {kind} or {kind} agentset."
    )

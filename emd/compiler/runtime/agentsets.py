"""Building and counting agentsets."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.sequences import pop_all
from emd.compiler.runtime.stacks import push_if, stacks
from emd.compiler.runtime.values import (
    BREED,
    FIXED,
    Agent,
    Agentset,
    Breed,
    Mortal,
    Mortals,
    Value,
    index_of,
    is_dead,
    is_kind_of,
    tidy,
)
from emd.compiler.runtime.world import world
from emd.compiler.translator.intrinsics import (
    is_known,
    member_like,
    sample_of,
    sifted,
    tagged_like,
)
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import NAME, Failure, Fatal, inlinable, routine, routine_with


def alive(agent: Agent) -> Agent:
    if is_dead(agent):
        raise Failure(f"That {cast(Mortal, agent).breed:singular} is dead.")
    return agent


def kind_of(agents: Any) -> Any:
    """An agent or agentset itself, or for a stream a set with the tag that it would have."""
    return agents.kind if is_known(agents) else agents


def popped_set(kind: Agentset, base: Array[Value]) -> Agentset:
    """The agents on the pile, as a set of the same kind as `kind`. Some may be dead."""
    return tagged_like(kind, pop_all(base))


def collect(kind: Agentset, agents: Iterable[Agent]) -> Agentset:
    base, deaths = stacks.pile, world.deaths
    for agent, passes in sifted(agents):
        push_if(agent, passes)
    result = popped_set(kind, base)
    result.all_alive_at = deaths
    return result


def count_of(agents: Agentset) -> int:
    return _count_living(agents) if isinstance(agents, Mortals) else agents.length


@inlinable
def _count_living(agents: Mortals) -> int:
    if agents.role == BREED:
        return cast(Breed, agents).count
    if agents.all_alive_at == world.deaths:
        return agents.length
    return _recount(agents)


@routine
def _recount(agents: Mortals) -> int:
    count = 0
    for _ in agents:
        count += 1
    if count == agents.length:
        agents.all_alive_at = world.deaths
    return count


def living(agents: Agentset) -> Agentset:
    """The same set, with nothing among its items but its members."""
    return agents if has_no_dead(agents) else sample_of(agents, _without_dead(agents))


@routine
def _without_dead(agents: Agentset) -> Agentset:
    return collect(agents, agents)


def has_no_dead(agents: Agentset) -> bool:
    tidy(agents)
    return count_of(agents) == agents.length


def new_mark() -> int:
    world.last_mark += 1
    return world.last_mark


def set_mark(agent: Agent, mark: int) -> None:
    if isinstance(agent, Mortal):
        agent.mark = mark
    else:
        world.patch_marks[index_of(agent)] = mark


def is_marked(agent: Agent, mark: int) -> bool:
    return (agent.mark if isinstance(agent, Mortal) else world.patch_marks[index_of(agent)]) == mark


@routine
def mark_all(agents: Agentset) -> int:
    """Give the members a new mark. It holds until the model's code runs again."""
    mark = new_mark()
    for agent in agents:
        set_mark(agent, mark)
    return mark


@routine
def membership(agents: Agentset) -> int:
    """What `is_member` needs to answer at once."""
    return mark_all(agents) if agents.role == FIXED else 0


def is_member(agent: Agent, agents: Agentset, mark: int) -> bool:
    """For a living agent."""
    if mark:
        return is_marked(agent, mark)
    return is_kind_of(agent, agents) and (
        not isinstance(agent, Mortal) or is_of_breed(agent, cast(Breed, agents).number)
    )


def is_of_breed(agent: Mortal, number: int) -> bool:
    return number == 0 or agent.breed_bit == 1 << number


def version_of(agents: Agentset) -> int:
    """A number that rises whenever a breed gains or loses a member."""
    if agents.role != BREED:
        return 0
    return 2 * cast(Breed, agents).joined - cast(Breed, agents).count


@routine_with("noreturn cold")
def refuse_disturbance() -> None:
    raise Fatal(
        f"While {NAME} went through an agentset, its reporter made or killed agents of that set,"
        " or killed its caller. NetLogo is erratic then. Do such things in an 'ask', or use"
        " --engine netlogo."
    )


def watched(agents: Agentset) -> Iterator[Agent]:
    """The members, for a reporter that may disturb them. NetLogo finds each one a turn ahead."""
    tidy(agents)
    version, length, index = version_of(agents), agents.length, _first_living(agents, 0)
    spend(length)
    while index < length:
        agent = member_like(agents, agents.items[index])
        if version_of(agents) != version or is_dead(agent):
            refuse_disturbance()
        index = _first_living(agents, index + 1)
        yield agent


def _first_living(agents: Agentset, index: int) -> int:
    while index < agents.length and is_dead(member_like(agents, agents.items[index])):
        index += 1
    return index

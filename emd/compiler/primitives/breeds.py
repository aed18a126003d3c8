"""What turtles and links have in common: a breed, a shape, and an end."""

from typing import Annotated, TypeAlias, cast

from emd.compiler import types
from emd.compiler.primitives.registry import Form, command, reporter, setter
from emd.compiler.primitives.variables import refuse_value
from emd.compiler.runtime.breeds import change_breed
from emd.compiler.runtime.equality import spell_alike
from emd.compiler.runtime.links import change_link_breed, check_mixing, find_link, kill_link
from emd.compiler.runtime.turtles import kill
from emd.compiler.runtime.values import (
    BREED,
    NOBODY,
    Agentset,
    Breed,
    Link,
    Linkset,
    List,
    Mortal,
    Mortals,
    Nobody,
    Observer,
    Patchset,
    String,
    Turtle,
    Turtleset,
    Value,
    variables_of,
)
from emd.compiler.runtime.world import SHAPE, world
from emd.compiler.translator.markers import Failure, routine

WrittenMortals: TypeAlias = Annotated[Agentset, Form.VALUE, types.AGENTSET, Mortals.MASK]


@command("die")
def die(self: Mortal) -> None:
    if isinstance(self, Turtle):
        kill(self)
    else:
        kill_link(cast(Link, self))


@reporter("breed")
def own_breed(self: Mortal) -> Mortals:
    if isinstance(self, Turtle):
        return cast(Turtleset, self.breed)
    return cast(Linkset, self.breed)


@setter("breed")
def set_breed(self: Mortal, value: Value) -> None:
    if not isinstance(value, Agentset):
        refuse_value(self, "BREED", "agentset", value)
    if isinstance(self, Link):
        _set_link_breed(self, cast(Agentset, value))
    elif isinstance(value, Turtleset) and value.role == BREED:
        change_breed(self, cast(Breed, value))
    else:
        raise Failure("You can't set BREED to a non-breed agentset.")


@routine
def _set_link_breed(link: Link, agents: Agentset) -> None:
    if not (isinstance(agents, Linkset) and agents.role == BREED):
        raise Failure("You can't set BREED to a non-link-breed agentset.")
    breed = cast(Breed, agents)
    if find_link(link.end1, link.end2, breed) is not NOBODY:
        raise Failure(
            f"there is already a {breed:capital_singular} with endpoints {link.end1:bare} and"
            f" {link.end2:bare}"
        )
    check_mixing(breed)
    change_link_breed(link, breed)


@reporter("shapes")
def shapes() -> List:
    return world.shapes


@reporter("link-shapes")
def link_shapes() -> List:
    return world.link_shapes


def _shape_named(name: String, breed: Breed) -> String | Nobody:
    known = world.shapes if isinstance(breed, Turtleset) else world.link_shapes
    for shape in known:
        if shape is name:
            return name
    for shape in known:
        if spell_alike(cast(String, shape), name):
            return cast(String, shape)
    return NOBODY


@reporter("shape")
def own_shape(self: Mortal) -> String:
    return cast(String, variables_of(self)[SHAPE])


@setter("shape")
def set_shape(self: Mortal, value: Value) -> None:
    if value is not own_shape(self):
        _change_shape(self, value)


@routine
def _change_shape(self: Mortal, value: Value) -> None:
    if not isinstance(value, String):
        refuse_value(self, "SHAPE", "string", value)
    shape = _shape_named(cast(String, value), self.breed)
    if shape is NOBODY:
        raise Failure(f'"{value}" is not a currently defined shape.')
    variables_of(self)[SHAPE] = shape


@command("set-default-shape")
def set_default_shape(self: Observer, breed: WrittenMortals, name: String) -> None:
    _set_default_shape(breed, name)


@routine
def _set_default_shape(breed: Agentset, name: String) -> None:
    if isinstance(breed, Patchset):
        raise Failure(
            "Cannot set the default shape of patches, because patches do not have shapes."
        )
    if breed.role != BREED:
        raise Failure(
            "Can only set the default shape of all turtles , all links, or an entire breed."
        )
    shape = _shape_named(name, cast(Breed, breed))
    if isinstance(shape, String):
        cast(Breed, breed).default_shape = shape
    elif isinstance(breed, Linkset):
        raise Failure(f'"{name}" is not a currently defined link shape.')
    else:
        raise Failure(f'"{name}" is not a currently defined turtle shape.')

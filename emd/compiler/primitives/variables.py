"""The variables that a model declares, and the built-in ones that are plain storage."""

from typing import Any, cast

from emd.compiler.primitives.registry import Fixed, command, reporter, setter
from emd.compiler.runtime.equality import equal
from emd.compiler.runtime.values import (
    Agent,
    List,
    Located,
    Mortal,
    Patch,
    String,
    Turtle,
    Value,
    variables_of,
)
from emd.compiler.runtime.world import (
    HIDDEN,
    LABEL,
    PEN_MODE,
    PEN_SIZE,
    PLABEL,
    PXCOR,
    PYCOR,
    SIZE,
    patch_variable,
    set_patch_variable,
    world,
)
from emd.compiler.translator.intrinsics import literal
from emd.compiler.translator.markers import Failure, routine, routine_with


@reporter("the global")
def read_global(slot: Fixed) -> Value:
    return world.globals[slot]


@setter("the global")
def write_global(slot: Fixed, value: Value) -> None:
    world.globals[slot] = value


def _declare_widget(name: str, kind: type, objection: str = "") -> None:
    """A widget's variable keeps its type, so reading it needs no check."""

    def read(slot: Fixed) -> Value:
        return cast(kind, world.globals[slot])  # type: ignore[valid-type]

    def write(slot: Fixed, value: Value) -> None:
        if not isinstance(value, kind):
            if objection:
                raise Failure(f"{objection}")
            raise Failure(f"You can't set this to {value:java}")
        world.globals[slot] = value

    reporter(name)(read)
    setter(name)(write)


_declare_widget("the number widget", float, "Value must be a number.")
_declare_widget("the switch", bool, "Value must be a boolean.")
_declare_widget("the text box", String)
_declare_widget("the number box", float)


@reporter("the chooser")
def read_chooser(slot: Fixed, choices: Fixed) -> Value:
    return world.globals[slot]


@setter("the chooser")
def write_chooser(slot: Fixed, choices: Fixed, value: Value) -> None:
    _check_choice(literal(choices), value)
    world.globals[slot] = value


@routine
def _check_choice(choices: List, value: Value) -> None:
    for choice in choices:
        if equal(choice, value):
            return
    raise Failure(f"Value must be one of: {choices!r}")


@reporter("the patch variable")
def read_patch_variable(self: Located, slot: Fixed) -> Value:
    return patch_variable(self, slot)


@setter("the patch variable")
def write_patch_variable(self: Located, slot: Fixed, value: Value) -> None:
    set_patch_variable(self, slot, value)


@reporter("the turtle variable")
def read_turtle_variable(self: Turtle, slot: Fixed) -> Value:
    return self.variables[slot]


@setter("the turtle variable")
def write_turtle_variable(self: Turtle, slot: Fixed, value: Value) -> None:
    self.variables[slot] = value


def check_owner(agent: Mortal, owners: int, name: Fixed) -> None:
    if not agent.breed_bit & owners:
        _refuse_owner(agent, literal(name))


@routine_with("noreturn cold")
def _refuse_owner(agent: Mortal, name: String) -> None:
    raise Failure(f"{agent.breed:capitals} breed does not own variable {name}")


@reporter("the breed variable")
def read_breed_variable(self: Turtle, slot: Fixed, owners: Fixed, name: Fixed) -> Value:
    check_owner(self, owners, name)
    return self.variables[slot]


@setter("the breed variable")
def write_breed_variable(
    self: Turtle, slot: Fixed, owners: Fixed, name: Fixed, value: Value
) -> None:
    check_owner(self, owners, name)
    self.variables[slot] = value


def refuse_value(agent: Agent, name: str, kind: str, value: Value) -> None:
    if isinstance(agent, Patch):
        raise Failure(f"can't set patch variable {name} to non-{kind} {value}")
    raise Failure(f"can't set {agent.breed:singular} variable {name} to non-{kind} {value}")


def as_number(agent: Agent, name: str, value: Value) -> float:
    if not isinstance(value, float):
        refuse_value(agent, name, "number", value)
    return cast(float, value)


def _declare_own_variable(name: str, owner: Any, slot: int, kind: Any, kind_name: str) -> None:
    def read(self: owner) -> Value:
        return cast(kind, variables_of(self)[slot])

    def write(self: owner, value: Value) -> None:
        if not isinstance(value, kind):
            refuse_value(self, name.upper(), kind_name, value)
        variables_of(self)[slot] = value

    reporter(name)(read)
    setter(name)(write)


_declare_own_variable("size", Turtle, SIZE, float, "number")
_declare_own_variable("pen-size", Turtle, PEN_SIZE, float, "number")
_declare_own_variable("pen-mode", Turtle, PEN_MODE, String, "string")
_declare_own_variable("hidden?", Mortal, HIDDEN, bool, "true/false")
_declare_own_variable("label", Mortal, LABEL, Value, "")


@command("hide-turtle", "ht")
def hide_turtle(self: Turtle) -> None:
    self.variables[HIDDEN] = True


@command("show-turtle", "st")
def show_turtle(self: Turtle) -> None:
    self.variables[HIDDEN] = False


@command("pen-down", "pendown", "pd")
def pen_down(self: Turtle) -> None:
    self.variables[PEN_MODE] = literal("down")


@command("pen-up", "penup", "pu")
def pen_up(self: Turtle) -> None:
    self.variables[PEN_MODE] = literal("up")


@command("pen-erase", "pe")
def pen_erase(self: Turtle) -> None:
    self.variables[PEN_MODE] = literal("erase")


@reporter("plabel")
def plabel(self: Located) -> Value:
    return patch_variable(self, PLABEL)


@setter("plabel")
def set_plabel(self: Located, value: Value) -> None:
    set_patch_variable(self, PLABEL, value)


@reporter("pxcor")
def pxcor(self: Located) -> float:
    return cast(float, patch_variable(self, PXCOR))


@reporter("pycor")
def pycor(self: Located) -> float:
    return cast(float, patch_variable(self, PYCOR))


@command("set pxcor", "set pycor")
def set_patch_coordinate(self: Located, value: Value) -> None:
    raise Failure("You can't change a patch's coordinates.")


@reporter("who")
def who(self: Turtle) -> float:
    return max(self.who, -1)


@setter("who")
def set_who(self: Turtle, value: Value) -> None:
    raise Failure("You can't change a turtle's ID number.")

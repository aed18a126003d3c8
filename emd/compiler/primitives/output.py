"""Printing, drawing and asking, as in headless NetLogo: inputs are evaluated, and only the
command centre's text goes anywhere, to standard error."""

import sys
from typing import TYPE_CHECKING, Any, cast

from emd.compiler.primitives.registry import command, reporter
from emd.compiler.runtime.agentsets import alive
from emd.compiler.runtime.values import (
    NOBODY,
    Agent,
    Anyone,
    List,
    Mortal,
    Nobody,
    Observer,
    String,
    Turtle,
    Value,
    is_dead,
)
from emd.compiler.runtime.world import world
from emd.compiler.translator.markers import NAME, Failure, Fatal, host

if TYPE_CHECKING:
    from emd.compiler.machine import Machine


@host
def _emit(machine: Machine, layout: str, agent: Any, value: Any) -> None:
    if not machine.is_repeating:
        sys.stderr.write(machine.format(layout, agent, value))


@host
def _append(machine: Machine, layout: str, agent: Any, value: Any) -> None:
    machine.files.perform("append", machine.format(layout, agent, value))


def _declare_printing(layout: str, name: str, *others: str) -> None:
    def emit(self: Anyone, value: Value) -> None:
        _emit(layout, self, value)

    def append(self: Anyone, value: Value) -> None:
        _append(layout, self, value)

    command(name, *others)(emit)
    command(f"file-{name}")(append)


_declare_printing("{1}\n", "print", "__stdout", "__stderr")
_declare_printing("{1}", "type")
_declare_printing(" {1:written}", "write")
_declare_printing("{0}: {1:written}\n", "show")

_UNSEEN = "display no-display clear-drawing cd clear-output beep stop-inspecting-dead-agents"


@command(*_UNSEEN.split(), writes=False)
def unseen() -> None:
    """Nobody is watching."""


@command("output-print", "output-show", "output-type", "output-write", "user-message", writes=False)
def unseen_value(value: Value) -> None:
    """Nobody is watching."""


@command("stamp", "stamp-erase", writes=False)
def unseen_stamp(self: Mortal) -> None:
    """Nobody is watching."""


@command("__set-line-thickness", writes=False)
def unseen_thickness(self: Turtle, thickness: float) -> None:
    """Nobody is watching."""


@command("inspect", "stop-inspecting", writes=False)
def inspect(agent: Agent) -> None:
    alive(agent)


@command("export-view", "export-interface", "__export-drawing", writes=False)
def export_picture(name: String) -> None:
    raise Fatal(f"{NAME} needs the picture, which is not drawn. Use --engine netlogo.")


@command("watch", writes=False, alters="subject")
def watch(self: Observer, agent: Agent) -> None:
    world.subject = alive(agent)


@command("follow", "ride", writes=False, alters="subject")
def follow(self: Observer, turtle: Turtle) -> None:
    world.subject = alive(turtle)


@command("watch-me", writes=False, alters="subject")
def watch_me(self: Agent) -> None:
    world.subject = self


@command("follow-me", "ride-me", writes=False, alters="subject")
def follow_me(self: Turtle) -> None:
    world.subject = self


@command("reset-perspective", "rp", writes=False, alters="subject")
def reset_perspective() -> None:
    world.subject = NOBODY


@reporter("subject", reads="subject")
def subject() -> Agent | Nobody:
    return NOBODY if is_dead(world.subject) else cast(Agent | Nobody, world.subject)


@reporter("mouse-down?", "mouse-inside?")
def is_mouse_there() -> bool:
    return False


@reporter("mouse-xcor", "mouse-ycor")
def mouse_coordinate() -> float:
    return 0


@reporter("user-file", "user-new-file", "user-directory")
def ask_user() -> Value:
    raise Failure("You can't get user input headless.")


@reporter("user-input", "user-yes-or-no?")
def ask_question(question: Value) -> Value:
    return ask_user()


@reporter("user-one-of")
def offer_choice(question: Value, choices: List) -> Value:
    return ask_user()

"""What a random program does on an engine, and the smallest program on which two engines differ."""

import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from emd.compiler.machine import Machine
from emd.errors import InputError, Place, SimulationError, UnsupportedError
from emd.model.nlogo import read_model
from emd.model.text_format import SEPARATOR
from emd.model.tokens import Source

from . import judge
from .cases import MISTAKE
from .machines import on_deep_stack, written
from .random_programs import STEPS, Code, Program

type History = list[tuple[str, str]]  # each call, and its outcome

_DRIVER = f"""
to-report do [ number ]
  (ifelse {" ".join(f"number = {n} [ {name} ]" for n, name in enumerate(STEPS))}
    [ set rate 1.5 random-seed number setup ])
  report true
end
to-report news [ number ]
  let seen notes
  set notes []
  report (list seen gn gm random 1000000)
end
to-report world [ number ]
  report (list gb gs gl gt gx rate ticks [ who ] of gts [ self ] of gps random-normal 0 1
    [ (list self xcor ycor heading color size tn tm tb tl ta tx) ] of turtles [ fur ] of mice
    [ (list self pcolor pn pm pb px [ who ] of turtles-here) ] of patches
    [ (list self weight tie-mode) ] of links)
end
"""
_ROUND = [*((name, n) for n in range(len(STEPS)) for name in ("do", "news")), ("world", 0)]
_CALLS = [call for seed in (101, 102, 103) for call in [("do", seed), *_ROUND, *_ROUND]]
# A limit or a refusal, after which there is nothing to compare
_GIVING_UP = re.compile("--engine netlogo|operations in one step|more than \\d+ MB")
# Here NetLogo names the command around the primitive.
_REWORDED = re.compile(r"[\w?-]+(?= got an empty string)")


def _history(outcome: Callable[[str, float], str]) -> History:
    found = []
    for name, number in _CALLS:
        text = outcome(name, float(number))
        if text.startswith("ERROR") and _GIVING_UP.search(text):
            break
        found.append((f"{name} {number}", text))
    return found


def on_native(program: Program, optimise: bool = True) -> History:
    def outcome(machine: Machine, name: str, number: float) -> str:
        if number >= len(STEPS):
            machine.reset()
        try:
            return written(machine.report(name, number))
        except SimulationError:
            return f"ERROR {machine.error.message}"

    def run(path: Path) -> History:
        machine = Machine(read_model(path), 3_000_000, 10_000, 200, optimise=optimise)
        machine.add_procedures([Source(_DRIVER, Place("driver", 1))])
        return _history(partial(outcome, machine))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.nlogo")
        path.write_text(program.model_text(), encoding="utf-8")
        try:
            return on_deep_stack(run, path)
        except UnsupportedError:
            return []
        except InputError:
            return [("compiling", MISTAKE)]


def on_netlogo(program: Program, length: int) -> History:
    """Only so many calls, since NetLogo has no limit on operations."""
    text = program.model_text().replace(SEPARATOR, _DRIVER + SEPARATOR, 1)
    try:
        workspace = judge.opened(Path("random.nlogo").absolute(), text)
    except judge.mistake() as error:  # it may have tried a computation of constants
        return (
            [] if str(error.getMessage()).startswith("Runtime error") else [("compiling", MISTAKE)]
        )
    calls = [f"{name} {number}" for name, number in _CALLS[:length]]
    try:
        return [(call, judge.reported(workspace, call)) for call in calls]
    finally:
        workspace.dispose()


def difference(ours: History, theirs: History) -> str:
    """The first, with the text around it."""
    for index, ((call, one), (_, other)) in enumerate(zip(ours, theirs, strict=False)):
        if _REWORDED.sub("", one) != _REWORDED.sub("", other):
            same = next((n for n, (a, b) in enumerate(zip(one, other)) if a != b), 0)  # noqa: B905
            part = slice(max(0, same - 100), same + 140)
            return f"call {index}, {call}:\n  {one[part]}\n  {other[part]}"
    return ""


def shrunk(program: Program, differs: Callable[[Program], bool]) -> Program:
    """Keep each simplification after which the engines still differ."""
    passed = 0
    while True:
        for index, code in enumerate(_simpler(program.code)):
            if index >= passed and differs(smaller := replace(program, code=code)):
                program, passed = smaller, index
                break
        else:
            return program


def _simpler(code: Code) -> Iterator[Code]:
    """Large cuts come first. Some do not compile, on either engine."""
    if code.kind in ("block", "command", "procedure") and str(code).strip():
        yield Code(code.kind, ())
    elif code.kind in _PLAINEST and " " in str(code):
        yield Code(code.kind, (_PLAINEST[code.kind],))
    inner = [(index, part) for index, part in enumerate(code.parts) if isinstance(part, Code)]
    for _, part in inner:
        if part.kind == code.kind or (code.kind, part.kind) == ("command", "block"):
            yield part
    for index, part in inner[::-1]:
        for simpler in _simpler(part):
            yield replace(code, parts=(*code.parts[:index], simpler, *code.parts[index + 1 :]))


_PLAINEST = dict.fromkeys(["number", "whole", "step", "radius", "any"], "1") | {
    "boolean": "true",
    "string": "gs",
    "numbers": "gl",
    "turtle": "gt",
    **{agents: agents for agents in ("turtles", "patches", "links")},
}

"""A compiled model that tests can run single pieces of code in."""

import itertools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from emd.compiler.frontend.analysis import analyse_snippet
from emd.compiler.machine import Machine
from emd.compiler.marshal import printed
from emd.compiler.runtime.heap import Heap
from emd.engines import Limits
from emd.errors import Place
from emd.model.nlogo import Model, read_model
from emd.model.tokens import Literal, Source
from emd.workers.child import STACK_BYTES

PLAIN_MODEL = Path(__file__).with_name("plain.nlogo")
CODE_FILE = "code.nls"
_RUNNERS = """
to-report emd-run [ emd-code ] run emd-code report true end
to-report emd-result [ emd-code ] report runresult emd-code end"""


def on_deep_stack[T](function: Callable[..., T], *inputs: Any) -> T:
    """Call the function with as much room to recurse as an engine's own process has."""
    stack, depth = threading.stack_size(STACK_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(200_000)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *inputs).result()
    finally:
        threading.stack_size(stack)
        sys.setrecursionlimit(depth)


class Sandbox:
    """A model with more code, which is said to lie in CODE_FILE. The world lasts until `reset`."""

    def __init__(self, code: str = "", model: Model | None = None, **limits: int) -> None:
        model = model or read_model(PLAIN_MODEL)
        extra = Source(code, Place(CODE_FILE, 1)), Source(_RUNNERS, Place("runners.nls", 1))
        model, most = replace(model, sources=(*model.sources, *extra)), Limits(**limits)
        self.machine = on_deep_stack(Machine, model, most.operations, most.turtles, most.megabytes)
        self._numbers = itertools.count()
        self.reset()

    def reset(self) -> None:
        self.machine.reset()

    def collect_constantly(self) -> None:
        """From the next reset on. A value that the collector misses is then soon overwritten."""
        self.machine.memory.state(Heap).is_stressed = 1

    def call(self, name: str, *inputs: Literal) -> Any:
        return on_deep_stack(self.machine.report, name, *inputs)

    def check(self, code: str, reports: bool) -> None:
        source = Source(code, Place("check"))
        on_deep_stack(analyse_snippet, self.machine.program, source, [], reports)

    def run(self, commands: str) -> None:
        """As a string, which is compiled without optimising."""
        self.call("emd-run", commands)

    def result(self, reporter: str) -> Any:
        return self.call("emd-result", reporter)

    def optimised(self, commands: str, reporter: str = "true") -> Any:
        """As a procedure of the model."""
        return self._added(f"{commands}\nreport ({reporter}\n) end")

    def perform(self, commands: str) -> None:
        """As a command procedure, which may `stop`."""
        name = f"emd-command-{next(self._numbers)}"
        self._added(f"{name} report true end to {name} {commands}\nend")

    def _added(self, body: str) -> Any:
        name = f"emd-piece-{next(self._numbers)}"
        source = Source(f"to-report {name} {body}", Place(name, 1))
        on_deep_stack(self.machine.add_procedures, [source])
        return self.call(name)


def written(value: Any) -> str:
    return printed(value, as_code=True)

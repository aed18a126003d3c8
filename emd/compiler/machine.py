"""A model that is compiled and loaded, and Python's side of the calls in both directions."""

import contextlib
import ctypes
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emd.compiler import plots, types
from emd.compiler.cache import cached_unit
from emd.compiler.codegen.functions import write_procedure
from emd.compiler.frontend.analysis import analyse
from emd.compiler.frontend.program import Program
from emd.compiler.frontend.tree import Procedure
from emd.compiler.libraries import CORE, compiled_library, library_of
from emd.compiler.linker import Linker, Unit
from emd.compiler.marshal import Marshal, NewClosure, encode, message
from emd.compiler.memory import Memory
from emd.compiler.open_files import OpenFiles
from emd.compiler.primitives.clock import Clock
from emd.compiler.primitives.files import Reading
from emd.compiler.runtime.failure import Failing
from emd.compiler.runtime.limits import Limits
from emd.compiler.runtime.plots import Plots
from emd.compiler.runtime.shuffles import Order
from emd.compiler.runtime.values import FAILED
from emd.compiler.runtime.world import World
from emd.compiler.sites import Sites
from emd.compiler.snippets import Snippets
from emd.compiler.translator.assembly import CONSTANTS, Module
from emd.compiler.translator.calls import copy_inlinable_routines
from emd.compiler.translator.markers import HOST_FUNCTIONS, ROUTINES, Failure, Fatal
from emd.errors import Place, SimulationError, UnsupportedError
from emd.model.nlogo import Model
from emd.model.tokens import Literal, Source

MESSAGE_LENGTH = 600
_WORD = ctypes.c_int64
_CALLBACK = ctypes.CFUNCTYPE(_WORD, _WORD, _WORD, ctypes.POINTER(_WORD), _WORD)
_ENTER = ctypes.CFUNCTYPE(_WORD, _WORD, _WORD, _WORD * 5)
_OBSERVER = types.boxed(types.OBSERVER)


class Machine:
    """It must run on a thread with a stack well above limits.STACK_BYTES."""

    def __init__(
        self, model: Model, operations: int, turtles: int, megabytes: int, optimise: bool = True
    ) -> None:
        if model.has_system_dynamics:
            raise UnsupportedError("System dynamics are not compiled.", Place(str(model.path)))
        self.model = model
        self._optimise = optimise
        self._plot_code = plots.plot_sources(model.widgets.plots)
        program = self.program = Program(model.sources, model.widgets.inputs.values())
        own = list(program.procedures)
        self._hooks = [each for source in self._plot_code for each in program.read(source)]
        analyse(program, program.procedures, for_observer=self._hooks)
        self._sites = Sites(program.breed_words)
        self._site = 0
        self._bug: Exception | None = None
        self.error = SimulationError("")
        self.memory = Memory(megabytes)
        self._linker = Linker(dict(self.memory.addresses))
        self._world = self.memory.state(World)
        self._marshal = Marshal(program.turtles.breeds, program.links.breeds, self._world)
        self.files = OpenFiles(model.path.parent, self.memory.state(Reading))
        self.snippets = Snippets(
            self.program, self._sites, self._linker.addresses, self.load_function
        )
        limits = self.memory.state(Limits)
        limits.operations, limits.turtles = operations, turtles
        self._order = self.memory.state(Order)
        self._calls: list[tuple[str, tuple[Literal, ...]]] = []  # since the last reset
        self.is_repeating = False
        self._load_runtime()
        inputs = model.widgets.inputs.values()
        self._key: list[Any] = [[(replace(each, value=None), type(each.value)) for each in inputs]]
        self._key.append(optimise)
        self._load_procedures(model.sources, own)
        self._describe_world()
        self._note_fresh_state()
        self._load_plot_code()

    # Loading

    def _load(self, unit: Unit, exports: Sequence[str]) -> None:
        for name in unit.imports:
            if name in ROUTINES and name not in self._linker.addresses:
                self._load(*compiled_library(library_of(name)))
        table = self.memory.table([self.memory.constant(value) for value in unit.constants])
        self._linker.load(unit, {CONSTANTS: table}, exports)

    def _load_runtime(self) -> None:
        self._load(*compiled_library(CORE))
        self._host_functions = [each.function for _, each in sorted(HOST_FUNCTIONS.items())]
        self._callback = _CALLBACK(self._serve)
        self.memory.state(Failing).python = ctypes.cast(self._callback, ctypes.c_void_p).value
        self._enter = _ENTER(self._linker.addresses["lifecycle.enter"])

    def _load_procedures(self, sources: Sequence[Source], procedures: list[Procedure]) -> None:
        def write() -> Module:
            module = Module(self._optimise)
            for procedure in procedures:
                write_procedure(module, self._sites, procedure)
            if self._optimise:
                copy_inlinable_routines(module)
            return module

        symbols = [each.symbol for each in procedures]
        self._key += [symbols, [(each.text, self._sites.of_place(each.start)) for each in sources]]
        if procedures:
            self._load(cached_unit(self._key, write), symbols)

    def load_function(self, unit: Unit, name: str) -> int:
        self._load(unit, [name])
        return self._linker.addresses[name]

    def add_procedures(self, sources: Sequence[Source]) -> None:
        """Compile more procedures for the observer, without compiling the model again."""
        procedures = [each for source in sources for each in self.program.read(source)]
        analyse(self.program, procedures, for_observer=procedures)
        self._load_procedures(sources, procedures)
        self._load_plot_code()

    def _load_plot_code(self) -> None:
        world, hooks = self._world, self._hooks
        if hooks and not world.setup_plots:
            matters = plots.code_matters(hooks, self.program.procedures)
            self.memory.state(Plots).skips_code = not matters and plots.alters_ranges(hooks)
            if matters:
                self._load_procedures(self._plot_code, hooks)
                world.setup_plots, world.update_plots = (
                    self._linker.addresses[self._procedure(name).symbol]
                    for name in (plots.SETUP, plots.UPDATE)
                )

    def _procedure(self, name: str) -> Procedure:
        procedure = self.program.words[name]
        assert isinstance(procedure, Procedure)
        return procedure

    def _describe_world(self) -> None:
        world, program = self._world, self.program
        world.patch_variable_count = program.patch_variable_count
        world.turtle_variable_count = program.turtles.variable_count
        world.link_variable_count = program.links.variable_count
        world.breed_count = len(program.turtles.breeds)
        world.link_breed_count = len(program.links.breeds)
        world.global_count, world.widget_count = program.global_count, program.widget_count
        world.shapes, world.link_shapes = (
            self.memory.constant(tuple(sorted(names, key=lambda name: (name != "default", name))))
            for names in (self.model.shapes, self.model.link_shapes)
        )

    def _note_fresh_state(self) -> None:
        widgets, constant = self.model.widgets, self.memory.constant
        view = widgets.view
        bounds = view.min_pxcor, view.max_pxcor, view.min_pycor, view.max_pycor
        owned = tuple(breed.slots for breed in self.program.turtles.breeds)
        of_links = tuple((each.slots, float(each.direction)) for each in self.program.links.breeds)
        described = owned, of_links, bounds, plots.described(widgets.plots)
        self._description = list(map(constant, described))
        self._widget_values = [constant(widget.value) for widget in widgets.inputs.values()]

    # From Python into the model

    def reset(self) -> None:
        """Make the world as it is when the model has just been opened."""
        self.memory.reset()
        self._calls, self._order.is_strict = [], False
        for name in self.snippets.forget_oldest():
            self._linker.unload(name)
        self.files.perform("close_all")
        self.files = OpenFiles(self.model.path.parent, self.memory.state(Reading))
        self.memory.state(Clock).start = time.monotonic()
        world, view = self._world, self.model.widgets.view
        world.wraps_x, world.wraps_y, world.patch_size = view.wraps_x, view.wraps_y, view.patch_size
        self._call("lifecycle.start_afresh", 0, *self._description)
        world.globals[: len(self._widget_values)] = self._widget_values

    def report(self, name: str, *inputs: Literal) -> Any:
        """Run a reporter procedure with up to three inputs, as the observer."""
        assert self._procedure(name).runners & types.OBSERVER
        self._calls.append((name, inputs))
        self._order.is_loose = False
        try:
            return self._report(name, inputs)
        except SimulationError:
            if self._order.is_strict or not self._order.is_loose:
                raise
        return self._repeat_in_strict_order()

    def _repeat_in_strict_order(self) -> Any:
        """Another agent might have failed first, in NetLogo's order. See runtime/shuffles.py."""
        *earlier, last = self._calls
        self.reset()
        self._order.is_strict = self.is_repeating = True
        try:
            for call in earlier:
                with contextlib.suppress(SimulationError):
                    self._report(*call)
            return self._report(*last)
        finally:
            self.is_repeating = False

    def _report(self, name: str, inputs: Sequence[Literal]) -> Any:
        words = [encode(value, self._allocate) for value in inputs]
        try:
            result = self._call(self._procedure(name).symbol, _OBSERVER, _OBSERVER, *words)
            self.files.perform("flush")
            return self._marshal.decode(result)
        except Failure as error:
            raise SimulationError(str(error)) from None

    def _call(self, symbol: str, *words: int) -> int:
        result: int = self._enter(0, self._linker.addresses[symbol], (_WORD * 5)(*words))
        if bug := self._bug:
            self._bug = None
            raise bug
        if result == FAILED:
            text = self.error.message
            short = text if len(text) <= MESSAGE_LENGTH else f"{text[:400]} ... {text[-150:]}"
            raise SimulationError(short, self.error.place)
        return result

    def _allocate(self, words: int) -> int:
        return self._call("lifecycle.allocate_for_python", 0, words)

    # From the model into Python

    @property
    def place(self) -> Place:
        return self._sites.place(self._site)

    def format(self, template: str, *values: Any) -> str:
        return message(template, values, self._sites.name(self._site))

    def _serve(self, site: int, number: int, inputs: Any, count: int) -> int:
        """An exception cannot pass through compiled code, so it is kept, and FAILED returned."""
        self._site = site
        function = self._host_functions[number]
        leading = [self] if function.__code__.co_varnames[0:1] == ("machine",) else []
        try:
            result: Literal | NewClosure = function(
                *leading, *map(self._marshal.decode, inputs[:count])
            )
            return encode(result, self._allocate)
        except (Failure, SimulationError, RecursionError) as error:
            text = (
                "A value nests too deeply." if isinstance(error, RecursionError) else error.args[0]
            )
            self.error = SimulationError(getattr(error, "PREFIX", "") + text, self.place)
            is_fatal = isinstance(error, Fatal) or not isinstance(error, Failure)
        except Exception as error:
            self._bug, is_fatal = error, True
        finally:
            self._order.is_strict |= self.files.has_changed_any
        self.memory.state(Failing).is_fatal = is_fatal
        return FAILED

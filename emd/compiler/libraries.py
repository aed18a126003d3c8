"""The compiled runtime, in libraries. A model compiles and loads only those that it calls."""

from emd.compiler.cache import cached_unit
from emd.compiler.linker import Unit
from emd.compiler.translator.assembly import Module
from emd.compiler.translator.calls import compile_routine
from emd.compiler.translator.markers import ROUTINES
from emd.progress import say

CORE = "runtime"
_NOTICE = "Compiling the native engine for this machine. This happens once, and takes a moment."
# Each such module is a library of its own. The core must not call them.
_OPTIONAL = (
    "emd.compiler.extensions.",
    *(
        f"emd.compiler.primitives.{name}"
        for name in ("color_spaces", "diffusion", "layouts", "links", "plots")
    ),
)


def library_of(symbol: str) -> str:
    module = ROUTINES[symbol].function.__module__
    return module if module.startswith(_OPTIONAL) else CORE


def compiled_library(name: str) -> tuple[Unit, list[str]]:
    """With the symbols that it exports."""
    symbols = sorted(symbol for symbol in ROUTINES if library_of(symbol) == name)

    def write() -> Module:
        if name == CORE:
            say(_NOTICE)
        module = Module()
        for symbol in symbols:
            compile_routine(module, ROUTINES[symbol])
        return module

    return cached_unit(name, write), symbols

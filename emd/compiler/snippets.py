"""Compiling the strings of `run` and `runresult`, which is also how a rule gets into a model.

Strings of one shape share one piece of machine code, whose closure holds what they differ in. So
most of a search's rules need no compiling at all.
"""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from emd.compiler.codegen.functions import write_closure
from emd.compiler.frontend.analysis import analyse_snippet
from emd.compiler.frontend.program import Program
from emd.compiler.linker import Unit, compile_unit
from emd.compiler.marshal import NewClosure
from emd.compiler.shapes import generalise, shape_of
from emd.compiler.sites import Sites
from emd.compiler.translator.assembly import Module, Operand
from emd.compiler.translator.layout import holding
from emd.compiler.translator.markers import Failure, Fatal
from emd.errors import InputError, UnsupportedError
from emd.model.tokens import Source, scan

KEPT_SHAPES = 500
_HINT = re.compile(" (Did you mean|This '.' closes).*")  # what is added to NetLogo's message


class Snippets:
    def __init__(
        self,
        program: Program,
        sites: Sites,
        addresses: Mapping[str, int],
        load: Callable[[Unit, str], int],
    ) -> None:
        self._addresses = addresses
        self._program = program
        self._sites = sites
        self._load = load
        self._code: dict[Any, tuple[str, int]] = {}  # by shape, the last used last: name, address
        self._slots_used: dict[tuple[str, int], list[tuple[str, int]]] = {}
        self._names = (f"snippet.{number}" for number in itertools.count())

    def closure_for(self, source: Source, names: list[Any], reports: bool) -> NewClosure:
        """After the names of the caller's variables in sight come two lists: those out of sight,
        and all that have a slot in NetLogo's frame."""
        *names, hidden, slots = names
        try:
            if hidden or slots:
                self._check_variables(source, set(hidden) - set(names), slots)
            snippet = analyse_snippet(self._program, source, names, reports)
        except UnsupportedError as error:
            raise Fatal(f"{error.message} Use --engine netlogo.") from None
        except InputError as error:
            raise Failure(_HINT.sub("", error.message)) from None
        constants = generalise(snippet, self._addresses)
        shape = shape_of(snippet, self._sites)
        if shape not in self._code:
            module, name = Module(), next(self._names)
            homes = {local: Operand("", holding(local.mask)) for local in constants}
            write_closure(module, self._sites, name, snippet, homes, snippet.inputs)
            self._code[shape] = name, self._load(compile_unit(module, optimize=False), name)
        _, address = self._code[shape] = self._code.pop(shape)
        return NewClosure(snippet.mask, address, list(constants.values()))

    def _check_variables(self, source: Source, hidden: set[str], slots: Sequence[str]) -> None:
        """In these two cases NetLogo would read a variable other than the one that is named."""
        words = [token.text for token in scan(source)]
        declared = {name for keyword, name in itertools.pairwise(words) if keyword == "let"}
        for name in sorted(hidden.intersection(words) - declared):
            raise Fatal(
                f"The string names '{name}', which is out of scope there, or which an anonymous"
                " procedure uses. NetLogo is erratic then. Make it an input of a procedure,"
                " or use --engine netlogo."
            )
        used = [(name, slot) for slot, name in enumerate(slots) if name in words]
        if self._slots_used.setdefault((source.text, len(slots)), used) != used:
            raise Fatal(
                f'"{source.text}" is run in two procedures whose variables differ in their order.'
                " NetLogo mixes them up. Declare them in the same order in both, or use"
                " --engine netlogo."
            )

    def forget_oldest(self) -> list[str]:
        """The names of the code to free. Only for when no closure is alive."""
        self._slots_used.clear()
        surplus = list(itertools.islice(self._code, max(0, len(self._code) - KEPT_SHAPES)))
        return [self._code.pop(shape)[0] for shape in surplus]

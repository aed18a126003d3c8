"""LLVM's assembly in, callable machine code out."""

import itertools
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from emd.compiler.translator.assembly import Module
from emd.model.tokens import Literal

# It keeps a unit's code and data together, so that short addresses do. Windows does not have it.
USES_JITLINK = sys.platform != "win32"

# LLVM's usual 225 suits C. Here each check adds a call that is never made, yet counts as size.
# llvmlite's own setting for this keeps only 8 bits.
llvm.set_option("emd", "-inline-threshold=500")
llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


@dataclass(frozen=True)
class Unit:
    """Compiled code that does not depend on where anything lies in memory."""

    constants: list[Literal]
    imports: list[str]
    object_code: bytes


@cache
def _target_machine(effort: int) -> Any:
    """For this very processor. Fused multiply-add is never used, since no fast-math flag is set."""
    features = llvm.get_host_cpu_features().flatten()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=features,
        opt=effort,
        jit=True,
        **({"reloc": "pic", "codemodel": "small"} if USES_JITLINK else {}),
    )


def compile_unit(module: Module, optimize: bool) -> Unit:
    """Optimising takes many times longer, which only code that runs again and again repays."""
    machine = _target_machine(3 if optimize else 0)
    head = f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
    with (
        llvm.create_context() as context,
        llvm.parse_assembly(head + module.text(), context) as code,
    ):
        if optimize:
            code.verify()
            builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
            builder.getModulePassManager().run(code, builder)
        imports = [name for name in module.imports if name not in module.functions]
        return Unit(module.constants, imports, machine.emit_object(code))


def target_description() -> str:
    """All but the assembly that machine code depends on."""
    host = llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_name()
    return repr((*host, llvm.get_host_cpu_features().flatten()))


class Linker:
    """Holds the loaded code, and the address of every symbol."""

    def __init__(self, addresses: dict[str, int]) -> None:
        self.addresses = addresses
        self._jit = llvm.create_lljit_compiler(use_jit_link=USES_JITLINK)
        self._libraries: dict[str, Any] = {}  # by the first symbol that each exports
        self._names = (f"unit {number}" for number in itertools.count())

    def load(self, unit: Unit, own: Mapping[str, int], exports: Iterable[str]) -> None:
        """`own` has the addresses that hold for this unit alone."""
        builder = llvm.JITLibraryBuilder().add_object_img(unit.object_code).add_current_process()
        for name in unit.imports:
            if address := own.get(name) or self.addresses.get(name):
                builder.import_symbol(name, address)
        names = list(exports)
        for name in names:
            builder.export_symbol(name)
        library = self._libraries[names[0]] = builder.link(self._jit, next(self._names))
        self.addresses.update({name: library[name] for name in names})

    def unload(self, name: str) -> None:
        """Free a unit that exports just this symbol."""
        del self.addresses[name]
        self._libraries.pop(name).close()

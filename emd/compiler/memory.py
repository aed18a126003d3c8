"""The memory that a machine runs in: its states, its heap, its stacks and its constants."""

import contextlib
import ctypes
import mmap
from typing import Any

from emd.compiler.marshal import encode
from emd.compiler.runtime.heap import GRAIN, PAGE, Heap
from emd.compiler.runtime.stacks import Stacks
from emd.compiler.translator.layout import WORD, Struct, as_ctypes, fields
from emd.compiler.translator.markers import STATES
from emd.model.tokens import Literal, write_literal

KEPT_BYTES = 2**26  # what a simulation used beyond this goes back to the system


class Memory:
    """Regions are only reserved: the system supplies a page when it is first touched."""

    def __init__(self, megabytes: int) -> None:
        self._regions: list[mmap.mmap] = []
        self._buffers: list[Any] = []
        self._constants: dict[str, int] = {}
        self._states = {struct: as_ctypes(struct)() for struct in STATES.values()}
        self.addresses = {name: ctypes.addressof(self._states[s]) for name, s in STATES.items()}
        size = megabytes * 2**20
        heap = self.state(Heap)
        heap.start, heap.page_count = self._reserve(size), size // PAGE
        if hasattr(mmap, "MADV_HUGEPAGE"):  # agents are visited at random, each on another page
            with contextlib.suppress(OSError):
                self._regions[-1].madvise(mmap.MADV_HUGEPAGE)
        heap.page_sizes, heap.page_links = (self._reserve(heap.page_count * WORD) for _ in range(2))
        heap.marks, heap.pending = self._reserve(size // GRAIN), self._reserve(size // GRAIN * WORD)
        stacks, stack_size = self.state(Stacks), size // 4
        self._pile, self._shuffles = self._reserve(stack_size), self._reserve(stack_size)
        stacks.pile_end, stacks.shuffles_end = self._pile + stack_size, self._shuffles + stack_size
        heap.roots = self.table(self._roots())
        self.reset()

    def state(self, struct: type[Struct]) -> Any:
        return self._states[struct]

    def _reserve(self, size: int) -> int:
        private: dict[str, Any] = (
            {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
        )
        self._regions.append(mmap.mmap(-1, size, **private))
        return ctypes.addressof(ctypes.c_char.from_buffer(self._regions[-1]))

    def _roots(self) -> list[int]:
        stacks = ctypes.addressof(self.state(Stacks))
        roots = [self._pile, stacks + fields(Stacks)["pile"].offset]
        roots += [self._shuffles, stacks + fields(Stacks)["shuffles"].offset]
        for struct, state in self._states.items():
            if struct is not Heap:
                start = ctypes.addressof(state)
                roots += [start, self.table([start + ctypes.sizeof(state)])]
        return [*roots, 0]

    def reset(self) -> None:
        stacks = self.state(Stacks)
        stacks.pile, stacks.shuffles = self._pile, self._shuffles
        if hasattr(mmap, "MADV_DONTNEED"):
            for region in self._regions:
                if len(region) > KEPT_BYTES:
                    region.madvise(mmap.MADV_DONTNEED, KEPT_BYTES)

    def table(self, words: list[int]) -> int:
        """The address of a lasting copy."""
        self._buffers.append((ctypes.c_int64 * len(words))(*words))
        return ctypes.addressof(self._buffers[-1])

    def _allocate(self, words: int) -> int:
        return self.table([0] * words)

    def _item(self, value: Literal) -> int:
        """Only strings are worth sharing."""
        if isinstance(value, str):
            return self.constant(value)
        return encode(value, self._allocate, self._item)

    def constant(self, value: Literal) -> int:
        """A lasting value. Equal ones are the same one, which makes them quick to compare."""
        key = write_literal(value)
        if key not in self._constants:
            self._constants[key] = encode(value, self._allocate, self._item)
        return self._constants[key]

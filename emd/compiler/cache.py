"""Compiled units, kept in the user's cache folder. Any number of processes may share it."""

import contextlib
import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from emd.compiler.linker import Unit, compile_unit, target_description
from emd.compiler.translator.assembly import Module
from emd.files import cache_folder, write_whole
from emd.model.tokens import Literal

MOST_BYTES = 200 * 10**6


@cache
def _compiler_fingerprint() -> bytes:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(target_description().encode())
    for path in sorted([*package.glob("compiler/**/*.py"), *package.glob("model/*.py")]):
        digest.update(path.read_bytes())
    return digest.digest()


def cached_unit(key: object, write: Callable[[], Module]) -> Unit:
    """The key must determine the module. A damaged entry fails its checksum, and is made anew."""
    name = hashlib.sha256(_compiler_fingerprint() + ascii(key).encode()).hexdigest()[:32]
    path = cache_folder() / "code" / name
    if unit := _read(path):
        return unit
    module = write()
    unit = compile_unit(module, module.optimise)
    content = json.dumps([unit.constants, unit.imports]).encode() + b"\n" + unit.object_code
    with contextlib.suppress(OSError):  # without a cache, the next start is merely slower
        write_whole(path, _checksum(path, content) + content)
        _trim(path.parent)
    return unit


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _read(path: Path) -> Unit | None:
    content = b""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        path.touch()
    if content[:32] != _checksum(path, content[32:]):
        return None
    header, _, object_code = content[32:].partition(b"\n")
    constants, imports = json.loads(header)
    return Unit(list(map(_with_tuples, constants)), imports, object_code)


def _with_tuples(value: Any) -> Literal:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _trim(folder: Path) -> None:
    """Keep the entries that were used last. Another process may be removing them too."""
    entries = []
    for path in folder.glob("[!.]*"):
        with contextlib.suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)

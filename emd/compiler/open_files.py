"""The files that a running model reads and writes. See primitives/files.py for the other side."""

import bisect
import math
import os
import re
from array import array
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO, cast

from emd.compiler.translator.layout import WORD
from emd.compiler.translator.markers import Failure, Fatal
from emd.errors import InputError, Place
from emd.model.tokens import Kind, Literal, Source, read_literal, read_number, scan

MAX_DATA_BYTES = 500_000_000
_NOTHING_AHEAD = array("d", [math.nan])
_BLANKS = re.compile(r"\s*")
_LINE = re.compile(r"([^\r\n]*)\r?\n?")
_END_OF_FILE = "The end of file has been reached"


@dataclass(frozen=True)
class _Content:
    text: str
    starts: array[int]  # of each blank-separated word, and then the end
    numbers: array[float]


def read_data(path: Path) -> str:
    if path.stat().st_size > MAX_DATA_BYTES:
        raise Fatal(f"{path} is larger than {MAX_DATA_BYTES // 10**6} MB.")
    return path.read_bytes().decode("utf-8", "replace")


@lru_cache(maxsize=32)
def _content(path: Path, version: object) -> _Content:
    text, place = read_data(path).removeprefix("\ufeff"), Place(str(path))
    starts, numbers = array("q"), array("d")
    for word in re.finditer(r"\S+", text):
        starts.append(word.start())
        try:
            numbers.append(read_number(word[0], place))
        except InputError:
            numbers.append(math.nan)
    return _Content(text, starts + array("q", [len(text)]), numbers + _NOTHING_AHEAD)


@dataclass
class _File:
    path: Path
    position: int = 0
    content: _Content | None = None  # read on first use: a file may be opened before it exists
    output: TextIO | None = None  # likewise, and a file has only one of the two


class OpenFiles:
    def __init__(self, folder: Path, reading: Any) -> None:
        self._folder = folder
        self._reading = reading
        self._files: dict[Path, _File] = {}
        self._current: _File | None = None
        self.has_changed_any = False
        self._offer()

    def open_for_writing(self, path: Path, mode: str) -> TextIO:
        self.has_changed_any = True
        _content.cache_clear()  # a file's time is too coarse to show a quick change
        return cast(TextIO, path.open(mode, encoding="utf-8", errors="replace", newline=""))

    def perform(self, action: str, *inputs: Any) -> Literal:
        file = self._current
        if file and file.content and self._reading.ahead != self._offered:
            taken = (self._reading.ahead - file.content.numbers.buffer_info()[0]) // WORD
            file.position = file.content.starts[taken]
        try:
            return getattr(self, f"_{action}")(*inputs)  # type: ignore[no-any-return]
        except (OSError, ValueError) as error:
            raise Failure(str(error)) from None
        finally:
            self._offer()

    def _offer(self) -> None:
        """Let compiled code read on by itself, if the file stands before a whole word."""
        self._offered = _NOTHING_AHEAD.buffer_info()[0]
        if (file := self._current) and (content := file.content):
            start = _after_blanks(content.text, file.position)
            index = bisect.bisect_left(content.starts, start)
            if content.starts[index] == start:
                self._offered = content.numbers.buffer_info()[0] + index * WORD
        self._reading.ahead = self._offered

    def _opened(self) -> _File:
        if self._current is None:
            raise Failure("No file has been opened.")
        return self._current

    def _append(self, text: str) -> None:
        file = self._opened()
        if file.content:
            raise Failure("You can only use READING primitives with this file")
        if file.output is None:
            try:
                file.output = self.open_for_writing(file.path, "a")
            except FileNotFoundError, IsADirectoryError, PermissionError:
                raise Failure(f"The file {file.path} cannot be found") from None
        file.output.write(text)

    def _flush(self) -> None:
        for file in self._files.values():
            if file.output:
                file.output.flush()

    def _delete(self, name: str) -> None:
        self.has_changed_any = True
        path = self.path(name)
        if path in self._files:
            raise Failure("You need to close the file before deletion")
        if not path.exists():
            raise Failure("You cannot delete a non-existent file.")
        if not os.access(path, os.W_OK):
            raise Failure("Modification to this file is denied.")
        if not path.is_file():
            raise Failure("You can only delete files.")
        path.unlink()

    def _make_folder(self, name: str) -> None:
        self.has_changed_any = True
        self.path(name).mkdir(parents=True, exist_ok=True)

    def _require(self, name: str) -> None:
        if not self.path(name).is_file():
            raise Failure(f"The file {self.path(name)} cannot be found")

    def _readable(self, needs_more: bool = True) -> tuple[_File, str]:
        file = self._opened()
        if file.output:
            raise Failure("You can only use WRITING primitives with this file")
        if file.content is None:
            self._require(str(file.path))
            status = file.path.stat()
            file.content = _content(file.path, (status.st_mtime_ns, status.st_size))
        if needs_more and file.position >= len(file.content.text):
            raise Failure(_END_OF_FILE)
        return file, file.content.text

    def _open(self, name: str) -> None:
        path = self.path(name)
        self._current = self._files.setdefault(path, _File(path))

    def _close(self) -> None:
        if self._current and (output := self._files.pop(self._current.path).output):
            output.close()
        self._current = None

    def _close_all(self) -> None:
        for file in list(self._files.values()):
            self._current = file
            self._close()

    def path(self, name: str) -> Path:
        return Path(os.path.realpath(self._folder / os.path.expanduser(name)))

    def _change_folder(self, name: str) -> None:
        self._folder = self.path(name)

    def _exists(self, name: str) -> bool:
        return self.path(name).exists()

    def _is_at_end(self) -> bool:
        file, text = self._readable(needs_more=False)
        return file.position >= len(text)

    def _read_line(self) -> str:
        file, text = self._readable()
        line = _LINE.match(text, file.position)
        assert line is not None
        file.position = line.end()
        return line[1]

    def _read_characters(self, count: float) -> str:
        file, text = self._readable()
        start, file.position = file.position, min(file.position + max(int(count), 0), len(text))
        return text[start : file.position]

    def _read(self) -> Literal:
        file, text = self._readable()
        try:
            tokens = scan(Source(text, Place(str(file.path))), file.position)
            last = first = next(tokens)
            if first.kind is Kind.END:
                self._close()
                raise Failure(_END_OF_FILE)
            value = read_literal(first, (last := token for token in tokens))
        except InputError as error:
            self._close()
            start = _after_blanks(text, file.position)
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            raise Failure(f"{error.message} (line number {line}, character {column})") from None
        file.position = _after_blanks(text, last.offset + len(last.text))
        return value


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANKS.match(text, position)
    assert blanks is not None
    return blanks.end()

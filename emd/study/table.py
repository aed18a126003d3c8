"""A TOML table that checks each value as it is taken, and knows the line of each key."""

import math
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from emd.errors import InputError, Place, suggest
from emd.files import read_text
from emd.model.nlogo import beside
from emd.model.tokens import Source

_KIND_NAMES = {
    str: "a text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list in square brackets",
    dict: "a table",
}


@dataclass(frozen=True)
class Table:
    values: dict[str, Any]
    place: Place
    _lines: list[str]
    _copies: Mapping[str, Path]  # that stand in for the absolute paths which end in these names

    @classmethod
    def read(cls, path: Path, copies: Mapping[str, Path] | None = None) -> Table:
        text = read_text(path, most=1_000_000)
        try:
            return cls(tomllib.loads(text), Place(str(path)), text.split("\n"), copies or {})
        except RecursionError:
            raise InputError("Lists or tables nest too deeply.", Place(str(path))) from None
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            problem = (
                f"This is not valid TOML: {str(error).split(' (at ')[0]}. Write key = value, with"
                ' texts and keys that end in ? in "plain quotes", numbers like 20000 or 0.5, and'
                " / in paths."
            )
            place = Place(str(path), int(line[1]) if line else text.count("\n") + 1)
            raise InputError(problem, place) from None

    def place_of(self, key: str) -> Place:
        """The first line from the table's own that sets or opens the key."""
        pattern = re.compile(rf"""^[^#]*?(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""", re.IGNORECASE)
        first = self.place.line or 1
        for number, line in enumerate(self._lines[first - 1 :], first):
            if pattern.match(line):
                return Place(self.place.file, number)
        return self.place

    def only(self, known: Collection[str] | None = None) -> Table:
        """The same table with its keys in lower case, once any but the known are refused."""
        folded: dict[str, Any] = {}
        for key, value in self.values.items():
            if key.lower() in folded:
                raise InputError(f"'{key}' is given twice. Remove one.", self.place_of(key))
            if known is not None and key.lower() not in known:
                hint = suggest(key, known) or f" The keys here are: {', '.join(known)}."
                raise InputError(f"Unknown key '{key}'.{hint}", self.place_of(key))
            folded[key.lower()] = value
        return replace(self, values=folded)

    def get[T](self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value, which must be given unless there is a default."""
        value = self.values.get(key, default)
        if value is None:
            raise InputError(f"'{key}' is missing. Give it as {_KIND_NAMES[kind]}.", self.place)
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
            raise InputError(f"'{key}' must be {_KIND_NAMES[kind]}.", self.place_of(key))
        return value

    def whole(self, key: str, least: int, most: int, default: int | None = None) -> int:
        value = self.get(key, int, default)
        self._check_range(key, value, least, most)
        return value

    def fraction(self, key: str, default: float | None = None) -> float:
        value = self.get(key, float, default)
        self._check_range(key, value, 0, 1)
        return value

    def _check_range(self, key: str, value: float, least: int, most: int) -> None:
        if not least <= value <= most:
            problem = f"'{key}' must be from {least} to {most}, but is {value}."
            raise InputError(problem, self.place_of(key))

    def code(self, key: str, default: str | None = None) -> Source:
        return Source(self.get(key, str, default), self.place_of(key))

    def path(self, key: str, part: str | None = None) -> Path:
        """The path that the value, or this part of it, names from the study file's folder."""
        written = os.path.expanduser(part or self.get(key, str))
        path = beside(self.place.file, written)
        copied = [name for name in self._copies if path.as_posix().endswith(f"/{name}")]
        return self._copies[max(copied, key=len)] if copied and os.path.isabs(written) else path

    def table(self, key: str) -> Table:
        return replace(self, values=self.get(key, dict, {}), place=self.place_of(key))

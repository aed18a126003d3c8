"""Colours: numbers from 0 up to 140, or lists of red, green, blue and perhaps opacity."""

from typing import cast

from emd.compiler.primitives.arithmetic import valid
from emd.compiler.primitives.lists import make_list, number_range
from emd.compiler.primitives.registry import reporter, setter
from emd.compiler.primitives.variables import refuse_value
from emd.compiler.runtime.topology import modulo
from emd.compiler.runtime.values import Agent, List, Located, Mortal, Value, variables_of
from emd.compiler.runtime.world import (
    COLOR,
    LABEL_COLOR,
    PCOLOR,
    PLABEL_COLOR,
    patch_of,
    patch_variable,
    set_patch_variable,
)
from emd.compiler.translator.intrinsics import pick, rarely
from emd.compiler.translator.markers import Failure, inlinable, routine


@reporter("wrap-color")
@inlinable
def wrap_color(color: float) -> float:
    rest = modulo(color, 140)
    wrapped = rest + 140 if rest < 0 else rest
    return wrapped if wrapped < 140 else 139.9999999999999


@routine
def _wrapped_apart(color: float) -> float:
    return wrap_color(color)


def _as_color(agent: Agent, name: str, value: Value) -> float | List:
    if isinstance(value, float):
        return _wrapped_apart(value) if rarely(not 0 <= value < 140) else float(value)
    if not isinstance(value, List):
        refuse_value(agent, name, "number", value)
    return _checked_rgb(cast(List, value))


@routine
def _checked_rgb(parts: List) -> List:
    is_valid = 3 <= parts.length <= 4
    for part in parts:
        is_valid = is_valid and isinstance(part, float)
        if is_valid and not -1 < cast(float, part) < 256:
            raise Failure("RGB values must be 0-255")
    if not is_valid:
        raise Failure("An rgb list must contain 3 or 4 numbers 0-255")
    return parts


def _declare_own_color(name: str, slot: int) -> None:
    def read(self: Mortal) -> float | List:
        return cast(float | List, variables_of(self)[slot])

    def write(self: Mortal, value: Value) -> None:
        variables_of(self)[slot] = _as_color(self, name.upper(), value)

    reporter(name)(read)
    setter(name)(write)


def _declare_patch_color(name: str, slot: int) -> None:
    def read(self: Located) -> float | List:
        return cast(float | List, patch_variable(self, slot))

    def write(self: Located, value: Value) -> None:
        set_patch_variable(self, slot, _as_color(patch_of(self), name.upper(), value))

    reporter(name)(read)
    setter(name)(write)


_declare_own_color("color", COLOR)
_declare_own_color("label-color", LABEL_COLOR)
_declare_patch_color("pcolor", PCOLOR)
_declare_patch_color("plabel-color", PLABEL_COLOR)


def _darkest_shade(color: float) -> float:
    return 10 * int(wrap_color(color) / 10)


@reporter("shade-of?")
def is_shade_of(first: float, second: float) -> bool:
    return _darkest_shade(first) == _darkest_shade(second)


@reporter("scale-color")
@inlinable
def scale_color(color: float, value: float, dark: float, light: float) -> float:
    return _darkest_shade(color) + max(min(valid(_share(value, dark, light)) * 10, 9.9999), 0.0)


def _share(value: float, dark: float, light: float) -> float:
    if dark > light:
        return (dark - max(min(value, dark), light)) / (dark - light)
    return pick(value > light, 1.0, pick(value <= dark, 0.0, (value - dark) / (light - dark)))


@reporter("rgb")
def rgb(red: float, green: float, blue: float) -> List:
    return make_list(*[max(0.0, min(part, 255.0)) for part in (red, green, blue)])


@reporter("base-colors")
def base_colors() -> List:
    return number_range(5.0, 140.0, 10.0)

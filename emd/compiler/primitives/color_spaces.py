"""Between NetLogo's colour numbers, RGB and HSB. Java computes HSB in single precision."""

from functools import cache
from typing import Annotated, cast

from emd.compiler.primitives.arithmetic import precision
from emd.compiler.primitives.colors import wrap_color
from emd.compiler.primitives.lists import make_list
from emd.compiler.primitives.registry import reporter
from emd.compiler.runtime.equality import mixed
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.values import List, Value
from emd.compiler.translator.calls import Translator
from emd.compiler.translator.intrinsics import floor, java_int, single
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import NAME, Failure, intrinsic, routine, state

REMEMBERED = 1024
_HUES = """
    8c8c8c d73027 f16913 9c6d46 eded2f 57b03a 2ad139
    1b9e77 52c4c4 2b8cbe 325ca8 7b4ea3 a61969 e07e95"""


@cache
def _shades() -> list[int]:
    """The packed RGB of each tenth of a colour number."""
    shades = []
    for hue in map(bytes.fromhex, _HUES.split()):
        for step in ((tenth - 50) / 50.48 + 0.012 for tenth in range(100)):
            parts = [part + int((part if step < 0 else 255 - part) * step) for part in hue]
            shades.append(int.from_bytes(bytes(parts)))
    shades[0], shades[99] = 0x000000, 0xFFFFFF
    return shades


@intrinsic
def _all_shades(t: Translator) -> Value:
    return t.code.literal(tuple(map(float, _shades())))


@intrinsic
def _named_shades(t: Translator) -> Value:
    """Each different RGB, followed by the last colour number that has it."""
    numbers = {_shades()[int(tenth / 10 * 10)]: tenth / 10 for tenth in range(1400)}
    return t.code.literal(tuple(float(each) for pair in numbers.items() for each in pair))


def _unpacked(packed: Value) -> tuple[int, int, int]:
    number = int(cast(float, packed))
    return number >> 16, number >> 8 & 255, number & 255


def _parts_of_number(color: float) -> tuple[int, int, int]:
    return _unpacked(_all_shades().items[int(wrap_color(color) * 10)])


def _bounded(value: float, most: float) -> float:
    return max(0.0, min(single(value), most))


class _Matches(Struct):
    """The last search's result, for each hash of an RGB."""

    keys: Annotated[Array[int], REMEMBERED]
    numbers: Annotated[Array[float], REMEMBERED]


_matches = state(_Matches)


@routine
def _nearest(red: int, green: int, blue: int) -> float:
    spend(100)
    key = 1 << 24 | red << 16 | green << 8 | blue
    place = mixed(key) & (REMEMBERED - 1)
    if _matches.keys[place] != key:
        _matches.keys[place], _matches.numbers[place] = key, _search(red, green, blue)
    return _matches.numbers[place]


def _search(red: int, green: int, blue: int) -> float:
    shades, least, nearest = _named_shades(), 10**8, 0.0
    for index in range(0, shades.length, 2):
        r, g, b = _unpacked(shades.items[index])
        mean = red + (r >> 1)
        reds, blues = (512 + mean) * (red - r) * (red - r), (767 - mean) * (blue - b) * (blue - b)
        distance = (reds >> 8) + 4 * (green - g) * (green - g) + (blues >> 8)
        if distance < least:
            least, nearest = distance, cast(float, shades.items[index + 1])
    return nearest


@reporter("approximate-rgb")
@routine
def approximate_rgb(red: float, green: float, blue: float) -> float:
    return _nearest(*[int(_bounded(part, 255) + 0.5) for part in (red, green, blue)])


@reporter("extract-rgb")
@routine
def extract_rgb(color: float | List) -> List:
    if isinstance(color, float):
        return make_list(*_parts_of_number(color))
    is_valid = 3 <= color.length <= 4
    for part in color:
        is_valid = is_valid and isinstance(part, float) and -1 < part < 256
    if not is_valid:
        raise Failure(
            "Color must be a number or a valid RGB/A color list with 3 - 4 numbers that have"
            " values between 0 and 255."
        )
    return make_list(color.items[0], color.items[1], color.items[2])


def _parts_of_hsb(hue: float, saturation: float, brightness: float) -> tuple[int, int, int]:
    turn = single(_bounded(hue, 360) / 360)
    s, high = single(_bounded(saturation, 100) / 100), single(_bounded(brightness, 100) / 100)
    sixths = single((turn - floor(turn)) * 6)
    sector, rest = int(sixths), sixths - floor(sixths)
    low = single(high * single(1 - s))
    falling = single(high * single(1 - single(s * rest)))
    rising = single(high * single(1 - single(s * single(1 - rest))))
    wheel = high, falling, low, low, rising, high
    red, green, blue = [wheel[(sector + shift) % 6] for shift in (0, 4, 2)]
    return _byte(red), _byte(green), _byte(blue)


def _byte(share: float) -> int:
    return int(single(single(share * 255) + 0.5))


@reporter("hsb")
@routine
def hsb(hue: float, saturation: float, brightness: float) -> List:
    return make_list(*_parts_of_hsb(hue, saturation, brightness))


@reporter("approximate-hsb")
@routine
def approximate_hsb(hue: float, saturation: float, brightness: float) -> float:
    return _nearest(*_parts_of_hsb(hue, saturation, brightness))


def _part(color: List, index: int) -> int:
    part = color.items[index] if index < color.length else False
    if not isinstance(part, float):
        raise Failure(f"{NAME} an rgb list must contain only numbers")
    return max(0, min(java_int(part), 255))


@reporter("extract-hsb")
@routine
def extract_hsb(color: float | List) -> List:
    red, green, blue = (
        (_part(color, 0), _part(color, 1), _part(color, 2))
        if isinstance(color, List)
        else _parts_of_number(color)
    )
    high = max(red, max(green, blue))
    spread = high - min(red, min(green, blue))
    hue = _hue(red, green, blue, high, spread) if spread else 0.0
    shares = (hue, 360), (single(spread / high) if high else 0.0, 100), (single(high / 255), 100)
    return make_list(*[precision(single(share * whole), 3) for share, whole in shares])


def _hue(red: int, green: int, blue: int, high: int, spread: int) -> float:
    r, g, b = [single((high - part) / spread) for part in (red, green, blue)]
    sixths = b - g if red == high else single(2 + r) - b if green == high else single(4 + g) - r
    turn = single(single(sixths) / 6)
    return single(turn + 1) if turn < 0 else turn

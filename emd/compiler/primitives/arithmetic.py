"""Numbers. NetLogo has no infinity and no NaN: making one is an error."""

import math
from typing import Annotated

from emd.compiler.primitives.registry import reporter
from emd.compiler.runtime import strictmath
from emd.compiler.runtime.equality import mixed
from emd.compiler.runtime.topology import TO_DEGREES, TO_RADIANS, modulo, normal_heading
from emd.compiler.runtime.values import bits
from emd.compiler.translator.intrinsics import ceil, floor, fmod, is_known, literal_floats, sqrt
from emd.compiler.translator.layout import Array, Struct
from emd.compiler.translator.markers import Failure, inlinable, routine, routine_with, state

LARGEST_WHOLE = 2.0**53
POWERS_OF_TEN = tuple(float(10**places) for places in range(17))
POWERS_KEPT = 64


class _Powers(Struct):
    slots: Annotated[Array[float], 3 * POWERS_KEPT, "powers"]  # a base, an exponent, the result


_powers = state(_Powers)


@routine_with("noreturn cold")
def _refuse(number: float) -> None:
    if number != number:
        raise Failure("math operation produced a non-number")
    raise Failure("math operation produced a number too large for NetLogo")


def valid(number: float) -> float:
    if not abs(number) < math.inf:
        _refuse(number)
    return number


def whole(number: float) -> int:
    if abs(number) > LARGEST_WHOLE:
        raise Failure(
            f"{number:java} is too large to be represented exactly as an integer in NetLogo"
        )
    return int(number)


def _check_divisor(divisor: float) -> None:
    if divisor == 0:
        raise Failure("Division by zero.")


@reporter("+", infix=7)
def add(left: float, right: float) -> float:
    return valid(left + right)


@reporter("-", infix=7)
def subtract(left: float, right: float) -> float:
    return valid(left - right)


@reporter("unary -")
def negate(number: float) -> float:
    return -number


@reporter("*", infix=8)
def multiply(left: float, right: float) -> float:
    return valid(left * right)


@reporter("/", infix=8)
def divide(left: float, right: float) -> float:
    _check_divisor(right)
    return left / right if is_known(right) and abs(right) >= 1 else valid(left / right)


@reporter("mod", infix=8)
def mod(left: float, right: float) -> float:
    _check_divisor(right)
    return valid(left - floor(left / right) * right)


@reporter("remainder")
def remainder(left: float, right: float) -> float:
    _check_divisor(right)
    return fmod(left, right)


@reporter("^", infix=9)
def power(base: float, exponent: float) -> float:
    return valid(base * base if exponent == 2 else _recalled_power(base, exponent))


@routine
def _recalled_power(base: float, exponent: float) -> float:
    """Models raise the same numbers again and again, such as a slider's, for every agent."""
    slot = _powers.slots + 3 * (mixed(bits(base) ^ mixed(bits(exponent))) & (POWERS_KEPT - 1))
    if slot[0] is not base or slot[1] is not exponent or exponent == 0:  # 0 marks an unused slot
        slot[0], slot[1], slot[2] = base, exponent, strictmath.power(base, exponent)
    return slot[2]


@reporter("abs")
def absolute(number: float) -> float:
    return abs(number)


@reporter("int")
def integer_part(number: float) -> float:
    return whole(number)


@reporter("floor")
def round_down(number: float) -> float:
    return floor(number)


@reporter("ceiling")
def round_up(number: float) -> float:
    return ceil(number)


@reporter("round")
def round_to_whole(number: float) -> float:
    return _as_long(floor(number + 0.5))


def _as_long(number: float) -> float:
    """Java's rounding of a number that is nearly whole: it goes through 64 bits."""
    nearest = floor(number) + (1.0 if number - floor(number) >= 0.5 else 0.0)
    return max(-(2.0**63), min(nearest, 2.0**63)) if number == number else 0.0


@reporter("precision")
@inlinable
def precision(number: float, places: int) -> float:
    if places >= 17:
        return number
    scale = literal_floats(POWERS_OF_TEN)[places] if places >= 0 else strictmath.power(10, places)
    result = floor(number * scale + 0.5) / scale
    return valid(result) if places > 0 else _as_long(result)


@reporter("sqrt")
def square_root(number: float) -> float:
    if number < 0:
        raise Failure(f"The square root of {number:grouped} is an imaginary number.")
    return sqrt(number)


@reporter("exp")
def exponential(number: float) -> float:
    return valid(strictmath.exp(number))


@reporter("ln")
def natural_log(number: float) -> float:
    if number <= 0:
        raise Failure(f"Can't take logarithm of {number:grouped}.")
    return strictmath.log(number)


@reporter("log")
def logarithm(number: float, base: float) -> float:
    numerator = natural_log(number)
    if base <= 0:
        raise Failure(f"{base:grouped} isn't a valid base for a logarithm.")
    return valid(numerator / strictmath.log(base))


@reporter("sin")
def sine(angle: float) -> float:
    return strictmath.sin(angle * TO_RADIANS)


@reporter("cos")
def cosine(angle: float) -> float:
    return strictmath.cos(angle * TO_RADIANS)


@reporter("tan")
@routine
def tangent(angle: float) -> float:
    rest = abs(modulo(angle, 180))
    if rest == 90:
        _refuse(math.inf)
    return 0.0 if rest == 0 else strictmath.tan(angle * TO_RADIANS)


@reporter("asin")
def arcsine(number: float) -> float:
    return valid(strictmath.asin(number) * TO_DEGREES)


@reporter("acos")
def arccosine(number: float) -> float:
    return valid(strictmath.acos(number) * TO_DEGREES)


@reporter("atan")
@routine
def arctangent(x: float, y: float) -> float:
    if x == 0 and y == 0:
        raise Failure("atan is undefined when both inputs are zero.")
    if x == 0:
        return 0.0 if y > 0 else 180.0
    if y == 0:
        return 90.0 if x > 0 else 270.0
    return modulo(strictmath.atan2(x, y) * TO_DEGREES + 360, 360)


@reporter("subtract-headings")
@inlinable
def subtract_headings(first: float, second: float) -> float:
    turn = normal_heading(first) - normal_heading(second)
    if -180 < turn <= 180:
        return turn
    return turn - 360 if turn > 0 else turn + 360

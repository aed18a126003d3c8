"""Elementary functions that give the same bits as Java's `StrictMath`, for finite arguments.

The C library's functions may differ from Java's in the last bit, which is enough to send a
simulation down another path. Java specifies its results as those of Sun's fdlibm 5.3, so the
algorithms and constants here are fdlibm's, to which the credit goes.

Every rounding counts: do not regroup an expression, and do not compile this module with fused
multiply-adds or fast-math flags.

A *head* and a *tail* are two floats whose exact sum holds more precision than one float can.
Ranges are told apart by `_high_word`, since that is where fdlibm draws its boundaries.
"""

import math
from typing import cast

from emd.compiler.runtime.huge_angles import reduce_huge_angle
from emd.compiler.translator.intrinsics import literal_floats, pick, sqrt
from emd.compiler.translator.markers import routine, routine_with

PURE = "memory(none) willreturn"  # so a model's variables may stay in registers across the call

PI = 3.141592653589793
PI_TAIL = 1.2246467991473532e-16
HALF_PI = 1.5707963267948966
HALF_PI_TAIL = 6.123233995736766e-17
QUARTER_PI = 0.7853981633974483
QUARTER_PI_TAIL = 3.061616997868383e-17
TWO_OVER_PI = 6.36619772367581382433e-01
QUARTER_PI_WORD = 0x3FE921FB

# Successive 33-bit pieces of pi/2, whose multiples are exact, and what is left after each.
HALF_PI_PIECES = (1.57079632673412561417e00, 6.07710050630396597660e-11, 2.02226624871116645580e-21)
HALF_PI_RESTS = (6.07710050650619224932e-11, 2.02226624879595063154e-21, 8.47842766036889956997e-32)

LN2 = 6.93147180559945286227e-01
LN2_HEAD = 6.93147180369123816490e-01
LN2_TAIL = 1.90821492927058770002e-10
LN2_SHORT_HEAD = 6.93147182464599609375e-01
LN2_SHORT_TAIL = -1.90465429995776804525e-09
LOG2_E = 1.44269504088896338700e00
LOG2_E_HEAD = 1.44269502162933349609e00
LOG2_E_TAIL = 1.92596299112661746887e-08
TWO_THIRDS_LOG2_E = 9.61796693925975554329e-01
TWO_THIRDS_LOG2_E_HEAD = 9.61796700954437255859e-01
TWO_THIRDS_LOG2_E_TAIL = -7.02846165095275826516e-09

# The points around which `power` expands its logarithm, and their base-2 logarithms.
LOG2_CENTRES = (1.0, 1.5)
LOG2_CENTRE_HEADS = (0.0, 5.84962487220764160156e-01)
LOG2_CENTRE_TAILS = (0.0, 1.35003920212974897128e-08)

# The arctangents of 1/2, 1, 3/2 and infinity, and the least slope that each serves.
ATAN_BOUNDS = (0.4375, 0.6875, 1.1875, 2.4375)
ATAN_HEADS = (4.63647609000806093515e-01, QUARTER_PI, 9.82793723247329054082e-01, HALF_PI)
ATAN_TAILS = (2.26987774529616870924e-17, QUARTER_PI_TAIL, 1.39033110312309984516e-17, HALF_PI_TAIL)
# With a first row for 0. The slope that is left is (gain * x - shift) / (gain + shift * x).
ATAN_GAINS, ATAN_SHIFTS = (1.0, 2.0, 1.0, 1.0, 0.0), (0.0, 1.0, 1.0, 1.5, 1.0)
ATAN_COLUMNS = ATAN_GAINS, ATAN_SHIFTS, (0.0, *ATAN_HEADS), (0.0, *ATAN_TAILS)

EXP_OVERFLOW = 7.09782712893383973096e02
EXP_UNDERFLOW = -7.45133219101941108420e02
OVERFLOW_MARGIN = 8.0085662595372944372e-17  # 1024 - log2(the least number that rounds to inf)
TWO_TO_53 = 9007199254740992.0

# Polynomial coefficients, highest degree first.
# fmt: off
SIN_CUBIC = -1.66666666666666324348e-01
SIN_SERIES = (
    1.58969099521155010221e-10, -2.50507602534068634195e-08, 2.75573137070700676789e-06,
    -1.98412698298579493134e-04, 8.33333333332248946124e-03,
)
COS_SERIES = (
    -1.13596475577881948265e-11, 2.08757232129817482790e-09, -2.75573143513906633035e-07,
    2.48015872894767294178e-05, -1.38888888888741095749e-03, 4.16666666666666019037e-02,
)
TAN_CUBIC = 3.33333333333334091986e-01
TAN_EVEN_SERIES = (
    -1.85586374855275456654e-05, 7.81794442939557092300e-05, 5.88041240820264096874e-04,
    3.59207910759131235356e-03, 2.18694882948595424599e-02, 1.33333333333201242699e-01,
)
TAN_ODD_SERIES = (
    2.59073051863633712884e-05, 7.14072491382608190305e-05, 2.46463134818469906812e-04,
    1.45620945432529025516e-03, 8.86323982359930005737e-03, 5.39682539762260521377e-02,
)
ASIN_NUMERATOR = (
    3.47933107596021167570e-05, 7.91534994289814532176e-04, -4.00555345006794114027e-02,
    2.01212532134862925881e-01, -3.25565818622400915405e-01, 1.66666666666666657415e-01,
)
ASIN_DENOMINATOR = (
    7.70381505559019352791e-02, -6.88283971605453293030e-01, 2.02094576023350569471e00,
    -2.40339491173441421878e00, 1.0,
)
ATAN_ODD_SERIES = (
    1.62858201153657823623e-02, 4.97687799461593236017e-02, 6.66107313738753120669e-02,
    9.09088713343650656196e-02, 1.42857142725034663711e-01, 3.33333333333329318027e-01,
)
ATAN_EVEN_SERIES = (
    -3.65315727442169155270e-02, -5.83357013379057348645e-02, -7.69187620504482999495e-02,
    -1.11111104054623557880e-01, -1.99999999998764832476e-01,
)
EXP_SERIES = (
    4.13813679705723846039e-08, -1.65339022054652515390e-06, 6.61375632143793436117e-05,
    -2.77777777770155933842e-03, 1.66666666666666019037e-01,
)
LOG_ODD_SERIES = (
    1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01,
    6.666666666666735130e-01,
)
LOG_EVEN_SERIES = (1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01)
LOG2_SERIES = (
    2.06975017800338417784e-01, 2.30660745775561754067e-01, 2.72728123808534006489e-01,
    3.33333329818377432918e-01, 4.28571428578550184252e-01, 5.99999999999994648725e-01,
)
# fmt: on


def horner(x: float, coefficients: tuple[float, ...]) -> float:
    """Evaluate a polynomial whose coefficients are given highest degree first."""
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


def _high_word(x: float) -> int:
    """Return the exponent and top 20 fraction bits of `x`, an integer that grows with |x|."""
    return (cast(int, x) >> 32) & 0x7FFFFFFF


def _exponent(x: float) -> int:
    """Return floor(log2 |x|) for a normal number."""
    return (_high_word(x) >> 20) - 1023


def _shorten(x: float) -> float:
    """Clear the low 32 bits, so that the product of two such numbers is exact."""
    return cast(float, cast(int, x) & -0x100000000)


def _with_sign_of(x: float, value: float) -> float:
    """Negate `value` if `x` is negative or -0.0."""
    return cast(float, cast(int, value) ^ (cast(int, x) & -(2**63)))


def _scale(x: float, exponent: int) -> float:
    """Return x * 2^exponent for x near 1, in two steps as 2^exponent may not be a float."""
    half = exponent >> 1
    return x * cast(float, (1023 + half) << 52) * cast(float, (1023 + exponent - half) << 52)


def _decompose(x: float, halve_from: int) -> tuple[float, int]:
    """Write a positive `x` as mantissa * 2^exponent, with the mantissa on either side of 1.

    A mantissa in [1, 2) is halved if its high word is `halve_from` or more.
    """
    exponent = 0
    if _high_word(x) < 0x00100000:  # subnormal
        x *= TWO_TO_53
        exponent = -53
    exponent += _exponent(x)
    mantissa = cast(float, (cast(int, x) & 0x000FFFFFFFFFFFFF) | 0x3FF0000000000000)
    halvings = int(_high_word(mantissa) >= halve_from)
    return cast(float, cast(int, mantissa) - (halvings << 52)), exponent + halvings


def _reduce_angle(x: float) -> tuple[int, float, float]:
    """Write x >= 0 as quarters * pi/2 + head + tail, with `quarters` right modulo 4."""
    word = _high_word(x)
    if word > 0x413921FB:  # 2^19 * pi/2
        return int(reduce_huge_angle(x, 0)), reduce_huge_angle(x, 1), reduce_huge_angle(x, 2)
    quarters = pick(word > QUARTER_PI_WORD, int(x * TWO_OVER_PI + 0.5), 0)
    rest = x - quarters * HALF_PI_PIECES[0]
    excess = quarters * HALF_PI_RESTS[0]
    if quarters >= 32 or word == _high_word(quarters * HALF_PI):
        # Close to a multiple of pi/2 the leading bits cancel, and more bits of pi are needed.
        if _exponent(x) - _exponent(rest - excess) > 16:
            rest, excess = _subtract_piece(rest, quarters, 1)
        if _exponent(x) - _exponent(rest - excess) > 49:
            rest, excess = _subtract_piece(rest, quarters, 2)
    head = rest - excess
    return quarters, head, (rest - head) - excess


def _subtract_piece(angle: float, quarters: int, index: int) -> tuple[float, float]:
    """Take a multiple of one piece of pi/2 off `angle`; also return what is still to take off."""
    piece = quarters * HALF_PI_PIECES[index]
    rest = angle - piece
    return rest, quarters * HALF_PI_RESTS[index] - ((angle - rest) - piece)


def _sin_near_zero(head: float, tail: float, has_tail: bool) -> float:
    """Return sin(head + tail) for |head| <= pi/4."""
    if _high_word(head) < 0x3E400000:  # 2^-27
        return head
    square = head * head
    cube = square * head
    series = horner(square, SIN_SERIES)
    corrected = head - ((square * (0.5 * tail - cube * series) - tail) - cube * SIN_CUBIC)
    return pick(has_tail, corrected, head + cube * (SIN_CUBIC + square * series))


def _cos_near_zero(head: float, tail: float) -> float:
    """Return cos(head + tail) for |head| <= pi/4."""
    word = _high_word(head)
    square = head * head
    correction = square * (square * horner(square, COS_SERIES)) - head * tail
    # Taking the same offset off both 1 and square/2 is exact, and shrinks the rounding error.
    large = pick(word > 0x3FE90000, 0.28125, 0.25 * _shorten(abs(head)))  # 0.78125
    offset = pick(word < 0x3FD33333, 0.0, large)  # 0.3
    return (1.0 - offset) - ((0.5 * square - offset) - correction)


def sin_and_cos(x: float) -> tuple[float, float]:
    """For `x` radians. Both series cost less than a branch on the quadrant would."""
    quarters, head, tail = _reduce_angle(abs(x))
    sine = _sin_near_zero(head, tail, _high_word(x) > QUARTER_PI_WORD)
    cosine, is_odd = _cos_near_zero(head, tail), quarters & 1 == 1
    return (
        _with_sign_of(x, _with_sign_of(cast(float, quarters << 62), pick(is_odd, cosine, sine))),
        _with_sign_of(cast(float, (quarters + 1) << 62), pick(is_odd, sine, cosine)),
    )


@routine
def sin(x: float) -> float:
    """Return the sine of `x` radians."""
    return sin_and_cos(x)[0]


@routine
def cos(x: float) -> float:
    """Return the cosine of `x` radians."""
    return sin_and_cos(x)[1]


def _tan_excess(head: float, tail: float) -> float:
    """Return tan(head + tail) - head for |head| < 0.6744."""
    square = head * head
    cube = square * head
    fourth = square * square
    series = horner(fourth, TAN_EVEN_SERIES) + square * horner(fourth, TAN_ODD_SERIES)
    return (tail + square * (cube * series + tail)) + TAN_CUBIC * cube


def _negative_reciprocal(head: float, tail: float) -> float:
    """Return -1 / (head + tail), with a Newton step to make up for rounding the sum."""
    total = head + tail
    short_total = _shorten(total)
    rest = tail - (short_total - head)
    estimate = -1.0 / total
    short = _shorten(estimate)
    return short + estimate * ((1.0 + short * short_total) + short * rest)


@routine
def _shifted_tan(head: float, tail: float, shift: int) -> float:
    """Return tan(head + tail + shift * pi/2) for |head| <= pi/4 and a shift of 0 or 1."""
    word = _high_word(head)
    if word < 0x3E300000:  # 2^-28
        return head if shift == 0 else _negative_reciprocal(head, tail)
    if word < 0x3FE59428:  # 0.6744
        excess = _tan_excess(head, tail)
        return head + excess if shift == 0 else _negative_reciprocal(head, excess)
    # The series is too slow out here, so work from the distance to pi/4.
    gap = (QUARTER_PI - abs(head)) + (QUARTER_PI_TAIL - _with_sign_of(head, tail))
    excess = _tan_excess(gap, 0.0)
    tangent = gap + excess
    unit = 1.0 if shift == 0 else -1.0
    return _with_sign_of(head, unit - 2.0 * (gap - (tangent * tangent / (tangent + unit) - excess)))


@routine
def tan(x: float) -> float:
    """Return the tangent of `x` radians."""
    if _high_word(x) <= QUARTER_PI_WORD:
        return _shifted_tan(x, 0.0, 0)
    quarters, head, tail = _reduce_angle(abs(x))
    return _with_sign_of(x, _shifted_tan(head, tail, quarters & 1))


@routine
def _asin_excess(square: float) -> float:
    """Return asin(x)/x - 1, given the square of an x in [-0.5, 0.5]."""
    return square * horner(square, ASIN_NUMERATOR) / horner(square, ASIN_DENOMINATOR)


def _split_root(square: float, root: float) -> tuple[float, float]:
    """Refine the rounded `root` of a positive `square` into a head and a tail."""
    head = _shorten(root)
    return head, (square - head * head) / (root + head)


@routine
def asin(x: float) -> float:
    """Return the arcsine in radians, or NaN outside [-1, 1]."""
    if abs(x) > 1.0:
        return math.nan
    if abs(x) < 0.5:
        return x + x * _asin_excess(x * x)
    # asin |x| = pi/2 - 2 asin(root)
    square = (1.0 - abs(x)) * 0.5
    root = sqrt(square)
    excess = root * _asin_excess(square)
    if _high_word(x) >= 0x3FEF3333:  # 0.975
        return _with_sign_of(x, HALF_PI - (2.0 * (root + excess) - HALF_PI_TAIL))
    head, tail = _split_root(square, root)
    small_terms = 2.0 * excess - (HALF_PI_TAIL - 2.0 * tail)
    return _with_sign_of(x, QUARTER_PI - (small_terms - (QUARTER_PI - 2.0 * head)))


@routine
def acos(x: float) -> float:
    """Return the arccosine in radians, or NaN outside [-1, 1]."""
    if abs(x) > 1.0:
        return math.nan
    if x == 1.0:
        return 0.0
    if abs(x) < 0.5:
        return HALF_PI - (x - (HALF_PI_TAIL - x * _asin_excess(x * x)))
    # acos |x| = 2 asin(root)
    square = (1.0 - abs(x)) * 0.5
    root = sqrt(square)
    excess = root * _asin_excess(square)
    if x < 0.0:
        return PI - 2.0 * (root + (excess - HALF_PI_TAIL))
    head, tail = _split_root(square, root)
    return 2.0 * (head + (excess + tail))


def _atan_deficit(x: float) -> float:
    """Return x - atan(x) for |x| < 7/16."""
    square = x * x
    fourth = square * square
    odd_terms = square * horner(fourth, ATAN_ODD_SERIES)
    return x * (odd_terms + fourth * horner(fourth, ATAN_EVEN_SERIES))


@routine_with(PURE)
def atan(x: float) -> float:
    """Return the arctangent in radians, from the nearest in `ATAN_HEADS` and the gap to it."""
    if _high_word(x) < 0x3E200000:  # 2^-29
        return x
    size = min(abs(x), 1e300)
    index = 0
    for bound in ATAN_BOUNDS:
        index += int(size >= bound)
    gain, shift, head, tail = [literal_floats(column)[index] for column in ATAN_COLUMNS]
    slope = (gain * size - shift) / (gain + shift * size)
    return _with_sign_of(x, head - ((_atan_deficit(slope) - tail) - slope))


@routine_with(PURE)
def atan2(y: float, x: float) -> float:
    """Return the angle of the point (x, y) in radians, between -pi and pi."""
    leftward = cast(int, x) < 0
    if y == 0.0:
        return _with_sign_of(y, PI) if leftward else y
    if x == 0.0:
        return _with_sign_of(y, HALF_PI)
    angle = atan(abs(y / x))
    return _with_sign_of(y, pick(leftward, PI - (angle - PI_TAIL), angle))


def _exp_excess(x: float) -> float:
    """Return exp(x) - 1 - x for |x| <= ln(2)/2, by a rational approximation."""
    square = x * x
    series = x - square * horner(square, EXP_SERIES)
    return x * series / (2.0 - series)


def _nearest_integer(x: float) -> int:
    """Round to the nearest integer, halves away from zero."""
    return int(x + _with_sign_of(x, 0.5))


@routine_with(PURE)
def exp(x: float) -> float:
    """Return e to the power `x`; infinity on overflow."""
    if x > EXP_OVERFLOW:
        return math.inf
    if x < EXP_UNDERFLOW:
        return 0.0
    word = _high_word(x)
    if word < 0x3E300000:  # 2^-28
        return 1.0 + x
    doublings = _nearest_integer(LOG2_E * x) * int(word > 0x3FD62E42)  # ln(2)/2
    head = x - doublings * LN2_HEAD
    surplus = doublings * LN2_TAIL
    return _scale(1.0 - ((surplus - _exp_excess(head - surplus)) - head), doublings)


def _log_deficit(mantissa: float, tail: float) -> float:
    """Return (mantissa - 1) - log(mantissa) - tail, for a mantissa from 0.7 to 1.42."""
    word = _high_word(mantissa)
    gap = mantissa - 1.0
    if 0x3FEFFFFE <= word <= 0x3FF00000:  # within 2^-20 of 1
        return gap * gap * (0.5 - 0.3333333333333333 * gap) - tail
    ratio = gap / (2.0 + gap)
    square = ratio * ratio
    fourth = square * square
    series = square * horner(fourth, LOG_ODD_SERIES) + fourth * horner(fourth, LOG_EVEN_SERIES)
    if 0x3FE6B851 < word < 0x3FF6147A:  # 0.71 to 1.38
        return ratio * (gap - series) - tail
    half_square = 0.5 * gap * gap
    return half_square - (ratio * (half_square + series) + tail)


@routine_with(PURE)
def log(x: float) -> float:
    """Return the natural logarithm: -infinity at zero and NaN below it."""
    if x <= 0.0:
        return -math.inf if x == 0.0 else math.nan
    mantissa, exponent = _decompose(x, 0x3FF6A09C)  # sqrt(2)
    return exponent * LN2_HEAD - (_log_deficit(mantissa, exponent * LN2_TAIL) - (mantissa - 1.0))


def _split_sum(large: float, small: float) -> tuple[float, float]:
    """Return large + small as a shortened head and a tail."""
    head = _shorten(large + small)
    return head, small - (head - large)


def _log2_near_one(x: float) -> tuple[float, float]:
    """Return log2(x) as a shortened head and a tail, for x within 2^-20 of 1."""
    gap = x - 1.0
    deficit = gap * gap * (0.5 - gap * (0.3333333333333333 - gap * 0.25))
    return _split_sum(LOG2_E_HEAD * gap, gap * LOG2_E_TAIL - deficit * LOG2_E)


def _log_ratio(x: float, centre: float) -> tuple[float, float]:
    """Return 3/2 log(x / centre) as a shortened head and a tail, for x near the centre.

    That is 3r + r^3 + 3/5 r^5 + ..., where r is the ratio (x - centre) / (x + centre).
    """
    gap = x - centre
    reciprocal = 1.0 / (x + centre)
    ratio = gap * reciprocal
    ratio_head = _shorten(ratio)
    sum_head = _shorten(_shorten(x) + centre)
    sum_tail = x - (sum_head - centre)
    ratio_tail = reciprocal * ((gap - ratio_head * sum_head) - ratio_head * sum_tail)

    square = ratio * ratio
    series = square * square * horner(square, LOG2_SERIES) + ratio_tail * (ratio_head + ratio)
    head_square = ratio_head * ratio_head
    factor_head = _shorten(3.0 + head_square + series)
    factor_tail = series - ((factor_head - 3.0) - head_square)
    return _split_sum(ratio_head * factor_head, ratio_tail * factor_head + factor_tail * ratio)


def _log2(x: float) -> tuple[float, float]:
    """Return log2 of a positive `x` as a shortened head and a tail."""
    mantissa, exponent = _decompose(x, 0x3FFBB67A)  # sqrt(3)
    index = int(_high_word(mantissa) > 0x3FF3988E)  # sqrt(1.5)
    head, tail = _log_ratio(mantissa, literal_floats(LOG2_CENTRES)[index])
    centre_head = literal_floats(LOG2_CENTRE_HEADS)[index]
    centre_tail = literal_floats(LOG2_CENTRE_TAILS)[index]
    large = TWO_THIRDS_LOG2_E_HEAD * head
    small = TWO_THIRDS_LOG2_E_TAIL * head + tail * TWO_THIRDS_LOG2_E + centre_tail
    total = _shorten(large + small + centre_head + exponent)
    return total, small - (total - exponent - centre_head - large)


def _exp2(head: float, tail: float) -> float:
    """Return 2 to the power head + tail."""
    total = tail + head
    if total > 1024.0 or (total == 1024.0 and tail + OVERFLOW_MARGIN > total - head):
        return math.inf
    if total < -1075.0 or (total == -1075.0 and tail <= total - head):
        return 0.0
    doublings = _nearest_integer(total) * int(_high_word(total) > 0x3FE00000)  # 0.5
    head, tail = _split_sum(head - doublings, tail)
    large = head * LN2_SHORT_HEAD
    small = tail * LN2 + head * LN2_SHORT_TAIL
    natural = large + small
    error = small - (natural - large)
    excess = _exp_excess(natural) + (error + natural * error)
    return _scale(1.0 + (excess + natural), doublings)


def _unsigned_power(x: float, y: float) -> float:
    """Return x to the power y, for x >= 0 and y != 0."""
    if x == 0.0:
        return math.inf if y < 0.0 else 0.0
    if _high_word(y) <= 0x41E00000:  # 2^31
        head, tail = _log2(x)
    elif 0x3FEFFFFF <= _high_word(x) <= 0x3FF00000:
        head, tail = _log2_near_one(x)
    else:
        return math.inf if (x > 1.0) == (y > 0.0) else 0.0
    short_y = _shorten(y)
    return _exp2(short_y * head, (y - short_y) * head + y * tail)


@routine_with(PURE)
def power(x: float, y: float) -> float:
    """Return x to the power y, as `StrictMath.pow`: NaN for a fractional power of a negative."""
    if y == 0.0:
        return 1.0
    if y == 1.0:
        return x
    if y == 2.0:
        return x * x
    if y == -1.0 and x != 0.0:
        return 1.0 / x
    if y == 0.5 and x > 0.0:
        return sqrt(x)
    capped = min(abs(y), TWO_TO_53)  # all floats from there on are even integers
    whole = float(int(capped)) == capped
    if x < 0.0 and not whole:
        return math.nan
    size = _unsigned_power(abs(x), y)
    return _with_sign_of(x, size) if whole and int(capped) & 1 == 1 else size

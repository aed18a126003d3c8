"""NetLogo's generator: the Mersenne Twister, and Java's ways of making numbers from its words."""

from typing import Annotated, cast

from emd.compiler.runtime import strictmath
from emd.compiler.runtime.heap import allocate
from emd.compiler.translator.intrinsics import (
    copy_words,
    max_32,
    pick,
    rarely,
    remainder_32,
    sqrt,
    words,
)
from emd.compiler.translator.layout import Array, Int32, Struct
from emd.compiler.translator.markers import inlinable, routine, routine_with, state

SIZE, SHIFT = 624, 397


class Generator(Struct):
    position: int
    has_spare: int
    spare_normal: float
    highest: int  # of the words that are ready
    ready: Annotated[Array[Int32], SIZE]  # the state's words, tempered all at once
    twisted: Annotated[Array[Int32], SIZE]


class Generators(Struct):
    current: Generator
    main: Generator
    plots: Generator


generators = state(Generators)


def new_generator() -> Generator:
    return cast(Generator, allocate(words(Generator)))


@routine
def clone(generator: Generator) -> Generator:
    copy = new_generator()
    copy_words(copy, generator, words(Generator))
    return copy


@routine
def reseed(generator: Generator, seed: int) -> None:
    word = seed & 0xFFFFFFFF
    for index in range(SIZE):
        generator.twisted[index] = word
        word = (1812433253 * (word ^ (word >> 30)) + index + 1) & 0xFFFFFFFF
    generator.position, generator.has_spare = SIZE, 0


def _twist(twisted: Array[Int32], index: int, following: int, distant: int) -> None:
    mixed = (twisted[index] & 0x80000000) | (twisted[following] & 0x7FFFFFFF)
    twisted[index] = twisted[distant] ^ (mixed >> 1) ^ (-(mixed & 1) & 0x9908B0DF)


@routine_with("noinline")
def _refill(generator: Generator) -> None:
    twisted = generator.twisted
    for index in range(SIZE - SHIFT):
        _twist(twisted, index, index + 1, index + SHIFT)
    for index in range(SIZE - SHIFT, SIZE - 1):
        _twist(twisted, index, index + 1, index + SHIFT - SIZE)
    _twist(twisted, SIZE - 1, 0, SHIFT - 1)
    highest = 0
    for index in range(SIZE):
        word = twisted[index]
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        generator.ready[index] = word = word ^ (word >> 18)
        highest = max_32(highest, word)
    generator.position, generator.highest = 0, highest


def draw_word() -> int:
    """32 bits. Every primitive that draws a random number can reach this."""
    generator = generators.current
    if rarely(generator.position >= SIZE):
        _refill(generator)
    generator.position += 1
    return generator.ready[generator.position - 1]


@inlinable
def draw_index(count: int) -> int:
    """Java's nextInt, which agentsets and lists use. It draws even when there is no choice."""
    while True:
        drawn = draw_word() >> 1
        index = remainder_32(drawn, count)
        if drawn - index + count - 1 < 2**31:
            return pick(count & -count == count, (count * drawn) >> 31, index)


@routine
def skip_shuffle(count: int) -> None:
    """Use up the words that a shuffle would. Only a very high one can be drawn again."""
    generator = generators.current
    while count > 1:
        if generator.position < SIZE and (generator.highest >> 1) + count <= 2**31:
            skipped = min(count - 1, SIZE - generator.position)
            generator.position += skipped
            count -= skipped
        else:
            draw_index(count)
            count -= 1


def _draw_two_words() -> tuple[int, int]:
    generator = generators.current
    position = generator.position
    if position > SIZE - 2:
        return _draw_word_apart(), _draw_word_apart()
    generator.position = position + 2
    return generator.ready[position], generator.ready[position + 1]


@routine_with("noinline cold")
def _draw_word_apart() -> int:
    return draw_word()


@inlinable
def draw_whole(count: int) -> int:
    """What `random` uses. NetLogo adds the second word with its sign."""
    while True:
        high, low = _draw_two_words()
        drawn = (((high << 32) + ((low << 32) >> 32)) >> 1) & (2**63 - 1)
        whole = drawn % count
        if drawn - whole + (count - 1) >= 0:
            return whole


@inlinable
def draw_fraction() -> float:
    high, low = _draw_two_words()
    return (((high >> 6) << 27) + (low >> 5)) / 2**53


@routine
def draw_normal() -> float:
    """Marsaglia's polar method, which makes two at a time."""
    generator = generators.current
    generator.has_spare ^= 1
    if not generator.has_spare:
        return generator.spare_normal
    while True:
        x = 2 * draw_fraction() - 1
        y = 2 * draw_fraction() - 1
        square = x * x + y * y
        if 0 < square < 1:
            scale = sqrt(-2 * strictmath.log(square) / square)
            generator.spare_normal = y * scale
            return x * scale

"""Products, determinants and equations, with each operation in the order that JAMA has it.

A matrix's contents are its numbers, row by row.
"""

import math
from typing import Annotated, TypeAlias, cast

from emd.compiler.extensions.containers import new_container
from emd.compiler.runtime.limits import spend
from emd.compiler.runtime.sequences import new_list
from emd.compiler.runtime.values import MATRIX, Container, Value
from emd.compiler.translator.intrinsics import copy_words, sqrt
from emd.compiler.translator.layout import Array
from emd.compiler.translator.markers import NAME, ExtensionFailure, Fatal, routine

Numbers: TypeAlias = Annotated[Array[float], "values"]


class Matrix(Container):
    height: int


def row_of(matrix: Matrix, row: int) -> Numbers:
    return cast(Numbers, matrix.contents.items) + row * matrix.width


def finite(number: float) -> float:
    if not abs(number) < math.inf:
        raise Fatal(f"{NAME} gave a number that is too large or undefined.")
    return number


@routine
def finished(matrix: Matrix) -> Matrix:
    """Before a model may see it."""
    for index in range(matrix.contents.length):
        finite(row_of(matrix, 0)[index])
    return matrix


@routine
def filled(height: int, width: int, number: float) -> Matrix:
    if height < 0 or width < 0:
        raise Fatal(f"A matrix cannot have {height} rows and {width} columns.")
    matrix = cast(Matrix, new_container(Matrix, MATRIX, new_list(height * width), width, _compare))
    matrix.height = height
    for index in range(height * width):
        matrix.contents.items[index] = number
    return matrix


@routine
def _compare(left: Matrix, right: Matrix) -> Value:
    if left.height != right.height or left.width != right.width:
        return False
    for index in range(left.contents.length):
        if left.contents.items[index] is not right.contents.items[index]:
            return False
    return True


@routine
def part_of(matrix: Matrix, top: int, left: int, height: int, width: int) -> Matrix:
    part = filled(height, width, 0.0)
    for row in range(height):
        copy_words(row_of(part, row), row_of(matrix, top + row) + left, width)
    return part


def copied(matrix: Matrix) -> Matrix:
    return part_of(matrix, 0, 0, matrix.height, matrix.width)


@routine
def identity(size: int) -> Matrix:
    matrix = filled(size, size, 0.0)
    for index in range(size):
        row_of(matrix, index)[index] = 1.0
    return matrix


@routine
def transposed(matrix: Matrix) -> Matrix:
    result = filled(matrix.width, matrix.height, 0.0)
    for row in range(matrix.height):
        for column in range(matrix.width):
            row_of(result, column)[row] = row_of(matrix, row)[column]
    return result


def _add_multiple(target: Numbers, source: Numbers, factor: float, count: int) -> None:
    spend(count)
    for index in range(count):
        target[index] += source[index] * factor


@routine
def product(left: Matrix, right: Matrix) -> Matrix:
    if left.width != right.height:
        raise ExtensionFailure("Matrix inner dimensions must agree.")
    result = filled(left.height, right.width, 0.0)
    for row in range(left.height):
        for k in range(left.width):
            _add_multiple(row_of(result, row), row_of(right, k), row_of(left, row)[k], right.width)
    return result


@routine
def swap_rows(matrix: Matrix, first: int, second: int) -> None:
    one, other = row_of(matrix, first), row_of(matrix, second)
    for column in range(matrix.width):
        one[column], other[column] = other[column], one[column]


@routine
def _factor(matrix: Matrix, sides: Matrix) -> float:
    """Crout's LU factoring, in place. `sides` has its rows swapped alike. Gives the swaps' sign."""
    sign = 1.0
    for column in range(matrix.width):
        pivot = column
        for row in range(matrix.height):
            total, cells = 0.0, row_of(matrix, row)
            spend(column)
            for k in range(min(row, column)):
                total += cells[k] * row_of(matrix, k)[column]
            cells[column] -= total
            if row > column and abs(cells[column]) > abs(row_of(matrix, pivot)[column]):
                pivot = row
        if pivot != column:
            swap_rows(matrix, pivot, column)
            swap_rows(sides, pivot, column)
            sign = -sign
        if row_of(matrix, column)[column] != 0:
            for row in range(column + 1, matrix.height):
                row_of(matrix, row)[column] /= row_of(matrix, column)[column]
    return sign


@routine
def determinant(matrix: Matrix) -> float:
    if matrix.height < matrix.width:
        raise ExtensionFailure(f"Index {matrix.height} out of bounds for length {matrix.height}")
    if matrix.height != matrix.width:
        raise ExtensionFailure("Matrix must be square.")
    factors = copied(matrix)
    result = _factor(factors, filled(matrix.height, 0, 0.0))
    for index in range(matrix.width):
        result *= row_of(factors, index)[index]
    return result


def _substitute_back(upper: Matrix, sides: Matrix) -> None:
    for k in range(upper.width - 1, -1, -1):
        for column in range(sides.width):
            row_of(sides, k)[column] /= row_of(upper, k)[k]
        for row in range(k):
            _add_multiple(row_of(sides, row), row_of(sides, k), -row_of(upper, row)[k], sides.width)


def _eliminate(factors: Matrix, sides: Matrix) -> None:
    _factor(factors, sides)
    for k in range(factors.width):
        if row_of(factors, k)[k] == 0:
            raise ExtensionFailure("Matrix is singular.")
        for row in range(k + 1, factors.width):
            _add_multiple(
                row_of(sides, row), row_of(sides, k), -row_of(factors, row)[k], sides.width
            )


def hypotenuse(a: float, b: float) -> float:
    long, short = max(abs(a), abs(b)), min(abs(a), abs(b))
    return long * sqrt(1 + (short / long) * (short / long)) if long != 0 else 0.0


@routine
def _reflect(mirrors: Matrix, k: int, target: Matrix, column: int) -> None:
    total = 0.0
    spend(mirrors.height)
    for row in range(k, mirrors.height):
        total += row_of(mirrors, row)[k] * row_of(target, row)[column]
    scale = -total / row_of(mirrors, k)[k]
    for row in range(k, mirrors.height):
        row_of(target, row)[column] += scale * row_of(mirrors, row)[k]


def _triangulate(factors: Matrix, sides: Matrix) -> None:
    """By Householder's reflections."""
    for k in range(factors.width):
        size = 0.0
        for row in range(k, factors.height):
            size = hypotenuse(size, row_of(factors, row)[k])
        if size == 0:
            raise ExtensionFailure("Matrix is rank deficient.")
        norm = -size if row_of(factors, k)[k] < 0 else size
        for row in range(k, factors.height):
            row_of(factors, row)[k] /= norm
        row_of(factors, k)[k] += 1
        for column in range(k + 1, factors.width):
            _reflect(factors, k, factors, column)
        for column in range(sides.width):
            _reflect(factors, k, sides, column)
        row_of(factors, k)[k] = -norm


@routine
def solution(matrix: Matrix, given: Matrix) -> Matrix:
    """By least squares, unless the matrix is square."""
    if matrix.height != given.height:
        raise ExtensionFailure("Matrix row dimensions must agree.")
    factors, sides = copied(matrix), copied(given)
    if matrix.height == matrix.width:
        _eliminate(factors, sides)
    else:
        _triangulate(factors, sides)
    _substitute_back(factors, sides)
    return finished(part_of(sides, 0, 0, matrix.width, sides.width))

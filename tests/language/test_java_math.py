"""Compiled maths and number printing give Java 17's bits, as recorded in java_math.csv."""

import csv
import ctypes
import math
import random
from pathlib import Path

import pytest

from emd.compiler.java_numbers import java_text
from emd.compiler.linker import compile_unit
from emd.compiler.runtime import strictmath
from emd.compiler.translator.assembly import Code, Module
from emd.compiler.translator.calls import Translator
from emd.compiler.translator.layout import FLOAT

from .machines import Sandbox

RECORDED = Path(__file__).parents[1] / "recorded" / "java_math.csv"
FUNCTIONS = ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "atan2", "power"]


def recorded(name):
    with RECORDED.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["function"] == name]
    assert rows
    return [([float.fromhex(row[key]) for key in "xy" if row[key]], row["result"]) for row in rows]


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox(
        "to-report text [ number ] report (word number) end"
        " to-report texts [ numbers ] report map text numbers end"
    )


def compiled(sandbox, name, count):
    """The function alone, without the degrees and the checks that NetLogo adds."""
    module = Module()
    code = Code(module, "probe", FLOAT, [FLOAT] * count)
    result = Translator(code).call(getattr(strictmath, name), *code.inputs)
    code.end(f"ret {code.convert(result, FLOAT)}")
    code.finish()
    address = sandbox.machine.load_function(compile_unit(module, optimize=True), "probe")
    return ctypes.CFUNCTYPE(*[ctypes.c_double] * (count + 1))(address)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_gives_javas_bits(sandbox, name):
    calls = recorded(name)
    function = compiled(sandbox, name, len(calls[0][0]))
    for inputs, expected in calls:
        assert function(*inputs).hex() == expected, inputs


def test_short_decimals_are_written_without_python_as_java_would(sandbox):
    """All of them in the range where Java has quirks, and a sample of the others."""
    draw = random.Random(1)
    numbers = [count / 10**6 for count in range(900, 16_000)]
    numbers += [round(draw.uniform(-2, 2) * 10 ** draw.randint(0, 7), 3) + 0.5 for _ in range(2000)]
    numbers = [number for number in numbers if not number.is_integer()]
    assert sandbox.call("texts", tuple(numbers)) == tuple(map(java_text, numbers))


def test_numbers_are_written_as_in_java(sandbox):
    for (number,), expected in recorded("text"):
        assert java_text(number) == expected
        if math.isfinite(number):
            is_whole = number.is_integer() and abs(number) <= 2**53
            assert sandbox.call("text", number) == (str(int(number)) if is_whole else expected)

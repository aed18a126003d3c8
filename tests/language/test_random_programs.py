"""Random programs do the same with and without the compiler's optimisations."""

import re

import pytest

from .histories import difference, on_native, shrunk
from .random_programs import random_program


@pytest.mark.parametrize("seed", range(6))
def test_optimising_changes_nothing(seed):
    program = random_program(seed)
    optimised, plain = on_native(program), on_native(program, optimise=False)
    assert min(len(optimised), len(plain)) > 10
    assert not difference(optimised, plain), program.own_code()


def test_a_program_shrinks_to_what_matters():
    program = next(p for p in map(random_program, range(99)) if "diffuse4" in p.own_code())
    small = shrunk(program, lambda each: "diffuse4" in str(each.code))
    assert re.fullmatch(
        r"to setup .*\nto step-\d diffuse4 pm \(abs \S+ mod 1\) end\n", small.own_code()
    )

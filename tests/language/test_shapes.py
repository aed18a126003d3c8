"""Strings that share their machine code still give what each would give as a procedure."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emd.errors import SimulationError

from .machines import Sandbox

CODE = """
to-report nought report 0 end
to-report third report 1 / 3 end
to-report vast report 1e308 end
to-report drawn report random-float 2 end
to-report relayed report drawn end
to-report text report "a" end
to-report either report one-of (list 0.1 0.2 0.3 0.4 0.5 0.6 true) end
to-report halved [ x ] report x / 2 end
to-report place report pxcor end
to tally set g g + 1 end
to perish die end
"""
NAMES = ["nought", "third", "vast", "drawn", "relayed", "text", "either"]
SUMS = st.recursive(
    st.sampled_from([*NAMES, "0", "3", "-0.7"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner)
        | st.builds(str.format, st.sampled_from(["({})", "(- ({}))", "(halved ({}))"]), inner)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox(CODE)


def outcome(action, *inputs):
    try:
        value = action(*inputs)
    except SimulationError as error:
        return error.message
    return struct.pack("d", value) if isinstance(value, float) else value


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(SUMS)
def test_sum_keeps_every_bit_and_every_error(sandbox, terms):
    code = f"drawn * nought - {terms}"
    expected = outcome(sandbox.optimised, "random-seed 1", code)
    sandbox.run("random-seed 1")
    assert outcome(sandbox.result, code) == expected


def test_sums_of_as_many_terms_are_compiled_once():
    sandbox = Sandbox(CODE)
    sandbox.run("random-seed 1")
    assert sandbox.result("third + 2 * nought - third") == 0
    loaded = len(sandbox.machine._linker.addresses)
    assert sandbox.result("6 * third - nought + 3 * third") == 3
    assert 0 < sandbox.result("nought - third + relayed") + 1 / 3 < 2
    assert len(sandbox.machine._linker.addresses) == loaded


def test_shared_code_still_checks_who_runs_it(sandbox):
    assert sandbox.result("third + 0") == 1 / 3
    with pytest.raises(SimulationError, match="PLACE in an observer context"):
        sandbox.result("place + 0")
    assert sandbox.result("runresult [ -> third + 0 ]") == 1 / 3
    with pytest.raises(SimulationError, match="can't be run by the observer"):
        sandbox.result("runresult [ -> place + 0 ]")


def test_shared_code_still_ends_with_its_agent(sandbox):
    sandbox.run('set g 0 crt 1 [ run "tally tally" run "perish tally" ]')
    assert sandbox.result("g") == 2

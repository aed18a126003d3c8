"""Agents run out of NetLogo's order only where nothing can show it. order.txt has the results."""

import pytest

from emd.compiler.frontend.independence import access_of
from emd.compiler.frontend.tree import is_apply
from emd.errors import SimulationError

from .machines import Sandbox

FREE = [
    "set pv pv * 0.9 set pcolor scale-color red pv 0 1",
    "set pv count neighbors with [ pcolor = red ]",
    "let total sum [ pcolor ] of neighbors set total total + 1 set pv total",
    "set pv [ pcolor ] of patch-at 1 0",
    "foreach [ 1 2 ] [ n -> set pv pv + id n ]",
]
BOUND = [
    "set pv [ pv ] of patch-at 1 0",
    "set pv random 2",
    "set g pxcor",
    "sprout 1",
    "print 1",
    "set-current-plot plabel",
    "set pv timer",
    'run "set pv 1"',
    "set pv deeper 3",
]
FAILS = "ask patches [ if pxcor > 0 [ error self ] ]"


def test_which_blocks_are_order_free():
    blocks = FREE + BOUND
    asks = " ".join(f"ask patches [ {block} ]" for block in blocks)
    deeper = "to-report deeper [ n ] set g n report deeper n end"
    body = Sandbox(f"to trial {asks} end {deeper}").machine.program.words["trial"].body
    found = [access_of(each.children[1]) for each in body.children if is_apply(each, "ask")]
    assert [b for b, access in zip(blocks, found, strict=True) if access.is_order_free] == FREE


def test_an_error_does_not_print_anything_twice(capfd):
    sandbox = Sandbox()
    sandbox.run('print "before"')
    with pytest.raises(SimulationError):
        sandbox.perform(f'print "within" {FAILS}')
    lines = capfd.readouterr().err.splitlines()
    assert (lines.count("before"), lines.count("within")) == (1, 1)


def test_an_error_does_not_write_anything_twice(tmp_path):
    sandbox, path = Sandbox(), tmp_path / "log.txt"
    with pytest.raises(SimulationError) as first:
        sandbox.perform(FAILS)
    sandbox.reset()
    with pytest.raises(SimulationError) as second:
        sandbox.perform(f'file-open "{path.as_posix()}" file-print 1 file-close {FAILS}')
    assert path.read_text() == "1\n"
    assert second.value.message == first.value.message

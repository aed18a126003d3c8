"""Every recorded case gives NetLogo's outcome, both optimised and as a `run` string."""

from functools import lru_cache

import pytest

from emd.compiler.frontend.parser import Parser
from emd.compiler.frontend.rewrites import rewrite
from emd.compiler.frontend.tree import Apply
from emd.compiler.primitives import PRIMITIVES
from emd.errors import InputError, Place, SimulationError, UnsupportedError
from emd.model.nlogo import read_model
from emd.model.tokens import Source, scan

from .cases import MISTAKE, NEXT_DRAW, REFUSED, REWORDED, SEED, all_areas, outcome_of
from .machines import Sandbox, written

PLACE = Place("cases")
AREAS = all_areas()


def cases_marked(mark):
    return pytest.mark.parametrize(
        ("area", "case"),
        [
            pytest.param(area, case, id=f"{area.path.stem}:{case.line}")
            for area in AREAS
            for case in area.cases
            if case.mark == mark
        ],
    )


@lru_cache(maxsize=1)
def sandbox_for(area):
    sandbox = Sandbox(f"globals [ emd-value ] {area.procedures}", read_model(area.model))
    if area.path.stem not in ("sorting", "space"):  # these make too many values for it
        sandbox.collect_constantly()
    return sandbox


def outcome(sandbox, evaluate):
    sandbox.reset()
    sandbox.run(f"random-seed {SEED}")
    try:
        text = written(evaluate())
    except SimulationError as error:
        text = f"ERROR {error.message}"
    except UnsupportedError:
        raise
    except InputError:
        return MISTAKE
    return outcome_of(text, sandbox.result(NEXT_DRAW))


@cases_marked("")
def test_case(area, case):
    sandbox = sandbox_for(area)
    found = outcome(sandbox, lambda: sandbox.optimised(case.commands, case.reporter))
    assert found == case.outcome, case.code

    def as_string():
        sandbox.run(f"{case.commands} set emd-value ({case.reporter})")
        return sandbox.result("emd-value")

    # What these words do depends on the procedure around them.
    if found != MISTAKE and not {"stop", "report"} & set(case.commands.split()):
        assert outcome(sandbox, as_string) == case.outcome, f"as a string: {case.code}"


@cases_marked(REFUSED)
def test_refused_case(area, case):
    sandbox = sandbox_for(area)
    try:
        found = outcome(sandbox, lambda: sandbox.optimised(case.commands, case.reporter))
    except UnsupportedError:
        return
    assert "use --engine netlogo" in sandbox.machine.error.message, found
    assert found.startswith("ERROR")


@cases_marked(REWORDED)
def test_reworded_case(area, case):
    sandbox = sandbox_for(area)
    found = outcome(sandbox, lambda: sandbox.optimised(case.commands, case.reporter))
    assert found != case.outcome, "It needs no mark."
    assert found.startswith("ERROR") and found.split(" @ ")[-1] == case.outcome.split(" @ ")[-1]


def test_every_primitive_is_in_a_case():
    used, words = set(), set()
    for area in AREAS:
        program = sandbox_for(area).machine.program
        trees = [each.body for each in program.procedures if "emd-piece" not in each.name.text]
        words.update(token.text for token in scan(Source(area.procedures, PLACE)))
        for case in area.cases:
            if case.outcome != MISTAKE and not case.mark:
                tokens = list(scan(Source(f"{case.commands} __ignore ({case.reporter})", PLACE)))
                trees.append(rewrite(Parser(program, tokens, []).statements(tokens[0])))
                words.update(token.text for token in tokens)
        nodes = [node for tree in trees for node in tree.walk()]
        used.update(node.primitive for node in nodes if isinstance(node, Apply))
    missing = {
        name
        for name, primitive in PRIMITIVES.items()
        if primitive not in used
        or not (name in words or " " in name or "<breed" in name or "<link" in name)
    }
    # emd's own, and one that only strings have
    assert missing == {"__next-step", "__enter-plot", "__enter-pen", "__leave-pens", "last input"}

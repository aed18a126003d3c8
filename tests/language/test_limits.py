"""Runaway models end in an error at the modeller's line, and leave the engine usable."""

import pytest

from emd.engines import Experiment, Limits, Simulation
from emd.engines.native import NativeEngine
from emd.errors import InputError, Place, SimulationError
from emd.model.nlogo import read_model
from emd.model.tokens import Source

from .machines import CODE_FILE, PLAIN_MODEL, Sandbox, on_deep_stack

OPERATIONS, STACK, MEMORY = "operations in one step", "recursion too deep", "more than 32 MB"
RUNAWAYS = {
    "loop [ ]": OPERATIONS,
    "while [ true ] [ set g 1 ]": OPERATIONS,
    "repeat 1e15 [ ]": OPERATIONS,
    "loop [ carefully [ error 1 ] [ ] ]": OPERATIONS,
    "loop [ clear-patches ]": OPERATIONS,
    "crt 1 [ fd 1e300 ]": OPERATIONS,
    "set g random-poisson 1e300": OPERATIONS,
    "crt 1 [ set g patches in-cone 1e9 0 ]": OPERATIONS,
    "set g range 2e9": OPERATIONS,
    "let a [] let b [] repeat 99 [ set a list a a set b list b b ] set g a = b": OPERATIONS,
    'set g "" loop [ set g word g "; a remark that grows" run g ]': OPERATIONS,
    'run reduce word n-values 99999 [ "set g 1 " ]': OPERATIONS,
    "ITSELF": STACK,
    "set g [ -> 1 + runresult g ] set h runresult g": STACK,
    'set g "run g" run g': STACK,
    "set g [ -> ask patch 0 0 [ carefully [ run g ] [ ] ] ] run g": STACK,
    "set g [ [ a b ] -> empty? sort-by g [ 1 2 ] ] set h sort-by g [ 1 2 ]": STACK,
    "set g [] repeat 300000 [ set g (list g) ] set g (word g)": "nests too deeply",
    "crt 1 loop [ ask turtles [ hatch 1 ] ]": "more than 10000 turtles",
    "crt 1e9": "more than 10000 turtles",
    "set g n-values 1e7 [ 0 ]": MEMORY,
    "set g [] loop [ set g lput 1 g ]": MEMORY,
    "set g [] loop [ set g list g 1 ]": MEMORY,
    'set g "ab" loop [ set g word g g ]': MEMORY,
    "resize-world 0 9999 0 9999": MEMORY,
    'run "every 1 [ ]"': "not compiled",
    "set g [ -> stop ] ask patch 0 0 [ run g ]": "not compiled",
}
SMALL = {"operations": 30_000_000, "turtles": 10_000, "megabytes": 32}


@pytest.fixture(scope="module")
def runaways():
    lines = [
        f"to runaway-{line} {code.replace('ITSELF', f'runaway-{line} note 1')} end"
        for line, code in enumerate(RUNAWAYS, 1)
    ]
    return Sandbox("\n".join(lines), **SMALL)


@pytest.mark.parametrize("around", ["{}", "carefully [ {} ] [ ]"])
@pytest.mark.parametrize(("line", "code"), list(enumerate(RUNAWAYS, 1)))
def test_runaway_is_stopped(runaways, line, code, around):
    runaways.reset()
    with pytest.raises(SimulationError, match=RUNAWAYS[code]) as caught:
        runaways.run(around.format(f"runaway-{line}"))
    assert caught.value.place == Place(CODE_FILE, line)
    runaways.reset()
    assert runaways.optimised("crt 3", "sum [ who ] of turtles") == 3


@pytest.mark.parametrize(
    "code",
    [
        "set g " + "(" * 500 + "1" + ")" * 500,
        "set g " + "[" * 500 + "]" * 500,
        "set g 1" + " + 1" * 5000,
        "set g " + "abs " * 5000 + "1",
        "(ifelse " + "false [ ] " * 5000 + ")",
        "if true [ " * 500 + "]" * 500,
    ],
    ids=lambda code: code[:16],
)
def test_code_that_nests_too_deep_is_a_mistake(code):
    with pytest.raises(InputError, match="at most") as caught:
        Sandbox(f"\nto deep {code} end")
    assert caught.value.place == Place(CODE_FILE, 2)


def test_code_that_nests_deep_runs(runaways):
    assert runaways.result("g * 0" + " + 1" * 2000) == 2000
    assert runaways.result("[ " * 40 + "pxcor" + " ] of id patch 1 0" * 40) == 1


@pytest.mark.parametrize(
    "litter",
    [
        "set g range 1000",
        "set g range 100000",
        "set g (word long)",
        "crt 100 ask turtles [ die ]",
        "set g map [ x -> [ -> x ] ] range 300",
        "with-local-randomness [ ]",
        "carefully [ set g n-values 999 [ i -> [ 1 / (i - 20) ] of patches ] ] [ ]",
    ],
)
def test_memory_is_reclaimed_within_one_command(litter):
    sandbox = Sandbox(megabytes=32)
    kept = "n-values 500 [ i -> (list i (word i) range 20) ]"
    times = 200 if "100000" in litter else 8000
    commands = f"let kept {kept} let long (list reduce word range 300) repeat {times} [ {litter} ]"
    assert sandbox.optimised(commands, f"kept = {kept}") is True


def engine_for(setup, go="", steps=0, reporters=(), **limits):
    def source(text):
        return Source(text, Place("study.toml", 3))

    pieces = source(setup), source(go), steps, tuple(map(source, reporters))
    experiment = Experiment(read_model(PLAIN_MODEL), *pieces, True, limits=Limits(**limits))
    return on_deep_stack(NativeEngine, experiment)


def simulate(engine, seed):
    return on_deep_stack(engine.simulate, Simulation(seed))


def test_each_step_has_its_own_operations():
    engine = engine_for("", "repeat 900 [ set g g + 1 ]", 50, ["g"], operations=2000)
    assert simulate(engine, 1) == [(45_000,)]


def test_a_command_for_turtles_is_a_mistake_as_a_step():
    with pytest.raises(InputError, match="observer context") as caught:
        engine_for("crt 1", "fd 1")
    assert caught.value.place == Place("study.toml", 3)


def test_nothing_leaks_between_simulations():
    looks = """note (list g count turtles sum [ pv ] of patches random-normal 0 1 world-width
        patch-size (word patch 6 0) attempt [ -> ticks ] attempt [ -> file-read ]
        file-exists? "plain.nls")"""
    changes = """create-mice 1 [ note list who shape ] set g 1 reset-ticks
        set-default-shape mice "circle" __change-topology false false set-patch-size 2
        resize-world 0 9 0 9 ask patches [ set pv 1 ] crt 2
        set-current-directory "data" file-open "values.dat" note file-read
        if random 2 = 0 [ ask turtles [ with-local-randomness [ error "midway" ] ] ]"""
    engine = engine_for(f"{looks} {changes}", reporters=["notes"])

    def outcome(seed):
        try:
            return simulate(engine, seed)
        except SimulationError as error:
            return error.message

    first = [outcome(seed) for seed in range(8)]
    assert "midway" in first and set(map(type, first)) == {str, list}
    assert [outcome(seed) for seed in reversed(range(8))] == first[::-1]


def test_code_of_old_strings_is_freed_and_made_again(monkeypatch):
    monkeypatch.setattr("emd.compiler.snippets.KEPT_SHAPES", 2)
    sandbox = Sandbox()
    for count in [1, 2, 3, 4, 5, 1, 5, 2]:
        assert sandbox.machine.report("emd-result", " + ".join("7" * count)) == 7 * count
        sandbox.reset()
        loaded = [name for name in sandbox.machine._linker.addresses if name.startswith("snippet")]
        assert 1 <= len(loaded) <= 2


@pytest.fixture(scope="module")
def roomy():
    return Sandbox("extensions [ table ]", turtles=200_000, megabytes=500)


DEEP = "set g [] set h [] repeat 1500000 [ set g (list g) set h (list h) ]"
CYCLES = "set g table:make table:put g 1 g set h table:make table:put h 1 h"
CHAIN = "crt 200000 ask turtles with [ who > 0 ] [ create-link-from turtle (who - 1) [ tie ] ]"


@pytest.mark.parametrize(
    ("start", "code"),
    [
        *((DEEP, f"set g {use}") for use in ("g = h", "modes list g h", "turtle-set g", "1 + g")),
        *((CYCLES, use) for use in ("set g g = h", "print g", "resize-world 0 1 0 1")),
        (CHAIN, "ask turtle 0 [ rt 1 ]"),
    ],
    ids=lambda code: code[-24:],
)
def test_a_value_that_nests_too_deep_is_an_error(roomy, start, code):
    roomy.reset()
    with pytest.raises(SimulationError, match="too deep") as caught:
        roomy.optimised(f"{start}\n{code}")
    assert caught.value.place.line == 2

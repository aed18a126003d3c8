"""`emd check`: each mistake is found at its line, and a sound study has none."""

import pytest
from conftest import SMALL

import emd

NUMBER = "; @EMD @Factor @return-type=number"


def warnings_of(target, **options):
    return [str(warning) for warning in emd.check(target, **options).warnings]


def test_sound_study_is_described(toy, command):
    toy.edit("factors", "x * x", "x * x / 10")
    done = command("check", toy.study)
    assert done.returncode == 0
    for words in ("minus operator number number, number", "Sample rules:", "No warnings"):
        assert words in " ".join(done.stdout.split())
    assert "The study's 336 will take about" in done.stdout


def test_factors_are_watched_where_they_run(toy, engine):
    table = emd.check(toy.study, engine=engine).factors.set_index("name")
    assert 0 < table.least["line"] < 2 < 8 < table.most["line"] < 10
    assert table.most["square"] == table.most["line"] ** 2


@pytest.mark.parametrize("name", ["demo", "punishment", "causal-learning"])
def test_bundled_study_is_sound(name):
    assert warnings_of(name) == []


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        (f"{NUMBER}\nto-report f report 3 end", "'f' is constant: it was always 3"),
        (f"{NUMBER}\nto-report f report 1e5 * x end", "'f' would drown the other factors"),
        (f"{NUMBER}\nto-report f report 1 / 0 end", "'f' failed on 3 of 3 seeds"),
        (f"{NUMBER}\nto-report f report pxcor end", "for another kind of agent"),
        (f"{NUMBER}\nto-report f report x + 1 / floor (x * 3) end", "'f' failed on"),
        (f"{NUMBER}r\nto-report f report x end", "the type 'numberr'. Did you mean 'number'?"),
        ("; @EDM @Factor @return-type=number\nto-report f report x end", "is no annotation"),
    ],
)
def test_doubtful_factor_gets_one_warning(toy, addition, words):
    toy.factors.write_text(f"{toy.factors.read_text()}{addition}\n")
    (warning,) = warnings_of(toy.study)
    assert "factors.nls:11: " in warning
    assert words in warning


def test_evolve_also_warns_of_a_factor_that_it_leaves_out(toy, tmp_path, capsys):
    toy.edit("factors", "@EMD", "@EDM")
    emd.evolve(toy.study, out=tmp_path / "run", **SMALL)
    assert "factors.nls:1: This is no annotation" in capsys.readouterr().err


def test_constant_that_is_meant_passes(toy):
    toy.factors.write_text(f"{toy.factors.read_text()}{NUMBER} @constant\nto-report f report 3 end")
    assert warnings_of(toy.study) == []


def test_a_broken_factor_is_not_blamed_on_its_operators(toy):
    toy.edit("factors", "report x end", "report 1 / 0 end")
    toy.edit("factors", "x * x", "x * x / 10")
    (warning,) = warnings_of(toy.study)
    assert "factors.nls:1: 'line' failed" in warning


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("model", "to go\n", "to go if not on? [ stop ]\n", "toy.nlogo:11: The open line is never"),
        ("study", '"miss"', '"x"', "toy.toml:5: No rule changes the objective"),
        ("model", "clear-all", "clear-all random-seed 7", "toy.nlogo:4: The model reseeds itself"),
        (
            "model",
            "clear-all",
            "clear-all random-seed new-seed",
            "toy.nlogo:4: The same seed gives",
        ),
    ],
)
def test_quiet_mistake_is_a_warning(toy, file, old, new, words):
    toy.edit("factors", "x * x", "x * x / 10")  # which on some seeds would drown the others
    toy.edit(file, old, new)
    (warning,) = warnings_of(toy.study)
    assert words in warning


def test_bare_model_runs_by_its_procedures(toy, command):
    toy.add_factor("flat", "report 2")
    done = command("check", toy.model)
    assert done.returncode == 0
    assert "'flat' is constant" in done.stdout
    assert "1 warning. The model ran 5 steps" in done.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("factors", "x * x", "x * y", "factors.nls:4: Nothing named Y"),
        ("factors", "x * x", "guess", "factors.nls:4: Nothing named GUESS has been defined here"),
        ("factors", "@Factor", "@Fctor", "factors.nls:1: "),
        ("study", "steps", "stesp", "toy.toml:2: Unknown key 'stesp'. Did you mean 'steps'?"),
        ("model", "  tick", "  error 1", "Every sample rule failed"),
    ],
)
def test_study_that_cannot_start_exits_with_2(toy, command, file, old, new, words):
    toy.edit(file, old, new)
    done = command("check", toy.study)
    assert done.returncode == 2
    assert words in done.stderr

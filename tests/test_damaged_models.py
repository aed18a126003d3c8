"""A model file that is damaged at random is read and compiled, or refused as a mistake."""

import re
from pathlib import Path
from random import Random

import pytest
from conftest import xml_model_text
from language.machines import on_deep_stack

from emd.compiler.machine import Machine
from emd.errors import InputError, SimulationError
from emd.model.nlogo import read_model

LANGUAGE = Path(__file__).with_name("language")
TRIES = 60
TEXTS = {name: (LANGUAGE / name).read_text() for name in ("widgets.nlogo", "plots.nlogo")} | {
    "model.nlogox": xml_model_text("to setup end")
}
JUNK = ["", "\n", "-1", "99", "1e999", "nan", "9" * 30, "NIL", '"', "\\", "[", "]", "<", "\0", "é"]
JUNK += ["nobody", "@#$#@#$#@", '" "', "0"]


def damaged(text, random):
    parts = re.findall(r"[\w.-]+|.", text, re.DOTALL)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(parts))
        span = random.choice([1, 1, 1, 1, 2, 30])
        parts[start : start + span] = [random.choice([*JUNK, random.choice(parts)])]
    return "".join(parts)


def start(path):
    Machine(read_model(path), 10_000, 100, 32, optimise=False).reset()


@pytest.mark.parametrize("name", TEXTS)
def test_damage_gives_an_error_that_names_a_place(tmp_path, name):
    path, random, refused = tmp_path / name, Random(name), 0
    (LANGUAGE / "plain.nls").copy_into(tmp_path)
    for _ in range(TRIES):
        path.write_text(damaged(TEXTS[name], random), encoding="utf-8")
        try:
            on_deep_stack(start, path)
        except (InputError, SimulationError) as error:
            assert error.place
            refused += 1
    assert 0 < refused < TRIES


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("widgets.nlogo", "\n2.5\n", "\n-nan\n"),
        ("widgets.nlogo", "\n-2\n4\n", "\n9\n4\n"),
        ("plots.nlogo", '"\nPENS', '" 1 2 3\nPENS'),
    ],
)
def test_damaged_widget_is_named(tmp_path, name, old, new):
    (LANGUAGE / "plain.nls").copy_into(tmp_path)
    (tmp_path / name).write_text(TEXTS[name].replace(old, new))
    with pytest.raises(InputError, match=r"nlogo:\d+: This \S+ is damaged"):
        read_model(tmp_path / name)

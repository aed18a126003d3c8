"""What is particular to running on NetLogo: finding it, its extensions, and `emd verify`."""

import pytest
from conftest import SCOOP, needs_scoop

import emd
from emd.engines import install

LAYOUTS = {
    "linux": ("lib/app", "lib/runtime/lib/server/libjvm.so"),
    "macos": ("app", "runtime/Contents/Home/lib/server/libjvm.dylib"),
    "windows": ("app", "runtime/bin/server/jvm.dll"),
}


def make_install(home, version, system="linux"):
    jars, java = LAYOUTS[system]
    others = [f"{jars}/scala.jar", f"{jars}/netlogo-mac-app.jar", "extensions/.bundled/nw/nw.jar"]
    for name in (f"{jars}/netlogo-{version}.jar", java, *others):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    return home


@pytest.mark.parametrize("system", LAYOUTS)
def test_parts_of_an_install_are_found(tmp_path, system):
    found = install.require_netlogo(make_install(tmp_path, "6.4.0", system))
    assert (found.version, found.bundled_java) == ((6, 4, 0), tmp_path / LAYOUTS[system][1])
    assert [jar.stem for jar in found.jars] == ["netlogo-6.4.0", "netlogo-mac-app", "scala"]
    assert found.extensions == tmp_path / "extensions"


def test_usual_places_prefer_the_newest_netlogo_6(tmp_path, monkeypatch):
    monkeypatch.delenv("NETLOGO_HOME", raising=False)
    monkeypatch.setattr(install, "USUAL_PLACES", [str(tmp_path)])
    with pytest.raises(emd.InputError, match=r"NetLogo was not found\. Install NetLogo 6\.4"):
        install.require_netlogo(None)
    for version in ("7.0.0", "6.2.2", "6.10.0"):
        newest = make_install(tmp_path / f"NetLogo {version}", version)
        assert install.find_netlogo(None) == newest


def test_auto_runs_a_study_with_an_extension(toy, command, netlogo_home):
    if not any(netlogo_home.glob("**/profiler.jar")):
        pytest.skip("needs NetLogo's profiler extension")
    toy.edit("model", "globals", "extensions [ profiler ] globals")
    toy.edit("factors", "report x end", 'report x + profiler:calls "go" end')
    before = {path: path.read_bytes() for path in toy.study.parent.iterdir()}
    done = command("evolve", toy.study, "--runs", 1, "--generations", 2, "--population", 5)
    assert done.returncode == 0
    assert done.stderr.count("toy.nlogo:2: The profiler extension is not compiled. So Net") == 1
    assert {path: path.read_bytes() for path in toy.study.parent.iterdir()} == before


@needs_scoop
def test_scoop_on_netlogo_gives_the_rules_and_scores_of_native(command, tmp_path, netlogo_6):
    sizes = ["--runs", 1, "--generations", 2, "--population", 4]
    for engine in ("native", "netlogo"):
        command("demo", *sizes, "--engine", engine, "--out", engine, launcher=SCOOP)
    for table in ("rules.csv", "FactorScores.csv"):
        assert (tmp_path / "native" / table).read_text() == (
            tmp_path / "netlogo" / table
        ).read_text()


def test_verify_finds_a_study_identical(toy, netlogo_home):
    toy.add_factor("broken", "report 1 / (x - x)")
    found = emd.verify(toy.study, replicates=2)
    assert (found.difference, found.simulations, found.failures) == (None, 12, 2)
    assert "times as long" in str(found)


def test_verify_names_the_first_step_and_value_that_differ(write_model, command, netlogo_home):
    model = write_model(
        "patches-own [ food ] globals [ n ]\nto setup end\n"
        "to go set n n + 1 if n = 3 [ ask patch 1 2 [ set food new-seed ] ] end\n"
    )
    done = command("verify", model, "--ticks", 5)
    assert done.returncode == 1
    assert "At step 3, a checksum of food over patches is" in done.stdout


def test_ask_concurrent_takes_turns_as_in_netlogos_window(write_model, netlogo_home):
    code = """
        globals [ visits ]
        to setup set visits [] create-turtles 2 end
        to go ask-concurrent turtles [ repeat 2 [ set visits lput who visits ] ] end"""
    table = emd.run(write_model(code), ticks=1, report="visits", final=True)
    assert table["visits"][0] in ("[0 1 0 1]", "[1 0 1 0]")

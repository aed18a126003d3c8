"""Reading and running the language tests of NetLogo and of its extensions, which share a format."""

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from emd.compiler.extensions import EXTENSIONS
from emd.errors import InputError, Place, SimulationError, UnsupportedError
from emd.model.nlogo import read_model
from emd.model.tokens import Source
from emd.model.widgets import Pen, Plot, Widgets

from .machines import PLAIN_MODEL, Sandbox, written

CORE = "language"
PASSES, REFUSED, DIFFERS = "passes", "refused", "differs"
_DECLARATION = re.compile(
    r"(to|to-report|globals|extensions|\S*breed|\S+-own|__includes|end)(\s|$)", re.I
)
_STEP = re.compile(r"(?:([OTPL]|OPEN|COMPILE)>\s+)?(.*?)(?:\s+=>\s+(.*))?", re.DOTALL)
_ASKED = {"T": "turtles", "P": "patches", "L": "links"}
_ELSEWHERE = re.compile(r"_3D$|_Headless$|\.NoGenerator")


@dataclass(frozen=True)
class LanguageTest:
    suite: str  # CORE, or an extension
    name: str
    lines: list[str]
    folder: Path

    @property
    def shapes(self) -> list[str]:
        """NetLogo's default ones, which its source lists. No extension's test needs them."""
        if self.suite != CORE:
            return ["default"]
        listing = self.folder.parent / "shared/resources/main/system/defaultShapes.txt"
        return [shape.split("\n")[0] for shape in listing.read_text().strip().split("\n\n")]


class Outcome(NamedTuple):
    verdict: str
    detail: str = ""


class _Differs(Exception):
    pass


def core_tests(folder: Path) -> list[LanguageTest]:
    """From the `test` folder of NetLogo's source."""
    paths = sorted([*folder.glob("commands/*.txt"), *folder.glob("reporters/*.txt")])
    return [test for path in paths for test in _read(CORE, path.stem, path, folder)]


def extension_tests(folder: Path) -> list[LanguageTest]:
    """From a folder with the source of each extension in a folder of its name."""
    paths = {name: folder / name / "tests.txt" for name in EXTENSIONS}
    return [test for name, path in paths.items() for test in _read(name, name, path, path.parent)]


SUITES = {"NETLOGO_TESTS": core_tests, "NETLOGO_EXTENSION_SOURCES": extension_tests}


def _read(suite: str, group: str, path: Path, folder: Path) -> list[LanguageTest]:
    found: list[LanguageTest] = []
    text = re.sub(r"\s*/\n\s*", " ", path.read_text(encoding="utf-8").replace("\\\n ", "\\n"))
    for line in text.split("\n"):
        if line.strip() and not line.strip().startswith("#"):
            if line.startswith(" "):
                found[-1].lines.append(line.strip())
            else:
                found.append(LanguageTest(suite, f"{group}.{line.strip()}", [], folder))
    return [test for test in found if not _ELSEWHERE.search(test.name)]


def outcome_of(test: LanguageTest) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        _copy_data(test, Path(name))
        try:
            _run(test, Path(name))
        except UnsupportedError as error:
            return Outcome(REFUSED, error.message)
        except InputError as error:
            return Outcome(DIFFERS, f"It does not compile: {error.message}")
        except _Differs as difference:
            return Outcome(DIFFERS, str(difference))
    return Outcome(PASSES)


def _copy_data(test: LanguageTest, target: Path) -> None:
    """Tests name their files from the top of NetLogo's source, and may write beside them."""
    prefix = "test/" if test.suite == CORE else f"extensions/{test.suite}/"
    for name in re.findall(f'"{prefix}([^"]+)"', "\n".join(test.lines)):
        copy = target / prefix / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if (test.folder / name).is_file():
            shutil.copyfile(test.folder / name, copy)


def _run(test: LanguageTest, folder: Path) -> None:
    code = "\n".join(line for line in test.lines if _DECLARATION.match(line))
    steps = [line for line in test.lines if not _DECLARATION.match(line)]
    if any(step.startswith("OPEN>") for step in steps):
        raise UnsupportedError("It opens a model of NetLogo's source tree.")
    if any(step.startswith("COMPILE>") for step in steps):
        _expect_mistake(code, _empty_world, code, folder, test.shapes)
        return
    sandbox = _empty_world(code, folder, test.shapes)
    try:
        for step in steps:
            _take_step(sandbox, step, as_string=".*" not in test.name)
    finally:
        sandbox.reset()  # which closes its files


def _expect_mistake(line: str, action: Callable[..., object], *inputs: object) -> None:
    try:
        action(*inputs)
    except UnsupportedError:
        raise
    except InputError:
        return
    raise _Differs(f"This compiles: {line}")


def _empty_world(code: str, folder: Path, shapes: list[str]) -> Sandbox:
    """As in NetLogo's own tests."""
    model, no_code = read_model(PLAIN_MODEL), (Source("", Place("plots")),) * 3
    pens = Pen("pen1", 1.0, 0), Pen("pen2", 1.0, 0)
    plots = [Plot(no_code, no_code, name, (0.0,) * 4, True, pens) for name in ("plot1", "plot2")]
    widgets = Widgets(replace(model.widgets.view, patch_size=12.0), plots=plots)
    path = folder / model.path.name
    return Sandbox(code, replace(model, path=path, sources=(), shapes=shapes, widgets=widgets))


def _take_step(sandbox: Sandbox, line: str, as_string: bool) -> None:
    step = _STEP.fullmatch(line)
    assert step
    agent, code, expected = step.groups("")
    if agent in _ASKED:
        code = f"ask {_ASKED[agent]} [ {code}\n]"
    if expected.startswith("COMPILER ERROR"):
        _expect_mistake(line, sandbox.optimised, *((code,) if agent else ("", code)))
        return
    as_string = as_string and "stop" not in code
    if as_string:
        sandbox.check(code, not agent)
    try:
        if agent:
            (sandbox.run if as_string else sandbox.perform)(code)
            found = ""
        else:
            found = written(sandbox.result(code) if as_string else sandbox.optimised("", code))
    except SimulationError as error:
        if "--engine netlogo" in error.message:
            raise UnsupportedError(error.message) from None
        machine = sandbox.machine  # its message is whole, as `error-message` gives it
        found = f"ERROR {machine.error.message}".replace(f"{machine.model.path.parent}/", "")
    if found != re.sub(r"^STACKTRACE (.*?)\\n.*", r"ERROR \1", expected):
        raise _Differs(f"{line}\ngave {found}")

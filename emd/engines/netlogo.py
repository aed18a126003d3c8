"""The engine that runs the user's own NetLogo, in one warm workspace."""

import tempfile
from pathlib import Path
from typing import Any

import jpype

from emd.engines.base import Experiment, Row, Simulation
from emd.engines.harness import ENTRY, as_rows, entry_inputs, harness, prepared_model
from emd.engines.install import require_netlogo
from emd.engines.java import open_workspace
from emd.errors import InputError, Place, SimulationError
from emd.model.changes import Changes
from emd.model.nlogo import Model
from emd.model.tokens import Literal, Source, write_literal

_INPUTS, _RESULT = "emd-inputs", "emd-result"


class NetLogoEngine:
    name = "netlogo"

    def __init__(self, experiment: Experiment, home: str | Path | None) -> None:
        self._experiment = experiment
        self._workspace = open_workspace(home, experiment.limits.megabytes)
        install = require_netlogo(home)
        self.version, self._major = ".".join(map(str, install.version)), install.major
        self._sources: dict[str, Source] = {}  # by the file name that NetLogo knows
        model = prepared_model(experiment)
        driver = harness(experiment, result=_RESULT)
        self._load(model, [*model.sources, *driver, _entry(model, self._major)])
        # Within a reporter, NetLogo would run `ask-concurrent` as a plain `ask`.
        self._run = self._workspace.compileCommands("emd-run")

    def _load(self, model: Model, sources: list[Source]) -> None:
        """Give NetLogo the code as includes of an empty model that stands in the real one's
        place, so that the data files are found and the user's files are left alone."""
        document = model.document.as_nlogo() if self._major == 6 else model.document
        original = model.document.as_nlogo().widgets().inputs
        added = [each for name, each in model.widgets.inputs.items() if name not in original]
        with tempfile.TemporaryDirectory(prefix="emd-") as folder:
            for index, source in enumerate(sources):
                path = Path(folder, f"{index}.nls")
                path.write_text(source.text, encoding="utf-8", newline="\n")
                self._sources[path.name] = source
            paths = tuple(str(Path(folder, name)) for name in self._sources)
            text = document.changed(Changes(f"__includes {write_literal(paths)}", added))
            self._workspace.setModelPath(str(model.path))
            self._workspace.fileManager().handleModelChange()
            try:
                self._workspace.openFromSource(text, document.suffix[1:])
            except jpype.JClass("org.nlogo.core.CompilerException") as error:
                place = self._place(error.filename(), error.start()) or Place(str(model.path))
                raise InputError(str(error.getMessage()), place) from None
            except jpype.JException as error:
                problem = f"NetLogo cannot open the model: {error.getMessage()}"
                raise InputError(problem, Place(str(model.path))) from None
        if not self._workspace.modelOpened():
            problem = "NetLogo cannot read this file. Open it in NetLogo, and save it again."
            raise InputError(problem, Place(str(model.path)))

    def _place(self, file: Any, offset: int) -> Place | None:
        """Java counts a character beyond the first 65,536 as two."""
        source = self._sources.get(Path(str(file)).name)
        if source is None:
            return None
        before = source.text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore")
        return source.place_at(len(before))

    def check(self, rule: Source) -> None:
        line = self._experiment.open_line
        assert line is not None
        body = f"{rule.text}\n" if line.is_command else f"({rule.text}\n)"
        try:
            self._workspace.compileCommands(f"__ignore [[{' '.join(line.local_names)}] -> {body}]")
        except jpype.JException as error:
            raise InputError(str(error.getMessage()), rule.start) from None

    def simulate(self, simulation: Simulation) -> list[Row]:
        """Nothing is compiled but the rule, and the measurements come back in one call."""
        workspace, world = self._workspace, self._workspace.world()
        workspace.fileManager().handleModelChange()
        world.setUpShapes(True)
        world.setObserverVariableByName(_INPUTS, _java(entry_inputs(self._experiment, simulation)))
        workspace.clearLastLogoException()
        world.setObserverVariableByName(_RESULT, _java(False))
        workspace.runCompiledCommands(workspace.defaultOwner(), self._run)
        if error := workspace.lastLogoException():
            raise SimulationError(str(error.getMessage()), self._failing_place())
        cells = world.getObserverVariableByName(_RESULT)
        if not isinstance(cells, jpype.JClass("org.nlogo.core.LogoList")):
            raise SimulationError(
                "NetLogo met an internal error, or ran out of memory. If the model needs more,"
                " raise the limit on megabytes."
            )
        return as_rows(self._experiment, tuple(map(_python, cells.toJava())))

    def _failing_place(self) -> Place | None:
        """Code from a string has no file. Most likely it is the rule's."""
        report, line = self._workspace.lastErrorReport(), self._experiment.open_line
        token = report and report.instruction() and report.instruction().token()
        place = self._place(token.filename(), token.start()) if token else None
        return place or (line.place if line else Place(str(self._experiment.model.path)))


def _java(value: Literal) -> Any:
    if isinstance(value, tuple):
        items = jpype.java.util.ArrayList([_java(item) for item in value])
        return jpype.JClass("org.nlogo.core.LogoList").fromJava(items)
    if value is None:
        return getattr(jpype.JClass("org.nlogo.core.Nobody$"), "MODULE$")
    kinds = {bool: "Boolean", float: "Double", str: "String"}
    return jpype.JClass(f"java.lang.{kinds[type(value)]}")(value)


def _python(cell: Any) -> float | bool | str:
    if isinstance(cell, jpype.java.lang.Boolean):
        return bool(cell)
    return float(cell) if isinstance(cell, float) else str(cell)


def _entry(model: Model, major: int) -> Source:
    """First undo what the last simulation left behind, which the model's setup may not clear."""
    view, set_topology = model.widgets.view, "__change-topology" if major == 6 else "set-topology"
    inputs = [f"set {i.name} {write_literal(i.value)}" for i in model.widgets.inputs.values()]
    code = f"""
        globals [ {_INPUTS} {_RESULT} ]
        to emd-run
          let emd-given {_INPUTS}
          file-close-all reset-timer {" ".join(inputs)}
          {set_topology} {write_literal(view.wraps_x)} {write_literal(view.wraps_y)}
          resize-world {view.min_pxcor} {view.max_pxcor} {view.min_pycor} {view.max_pycor}
          if patch-size != {view.patch_size} [ set-patch-size {view.patch_size} ]
          clear-all
          {ENTRY} (item 0 emd-given) (item 1 emd-given) (item 2 emd-given)
        end"""
    return Source(code, Place(str(model.path)))

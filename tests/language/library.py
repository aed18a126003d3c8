"""A library model on both engines. NetLogo's side is slow, so it is kept in emd's cache folder."""

import hashlib
import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from emd.compiler.extensions import EXTENSIONS
from emd.engines import EngineChoice, Experiment, Limits, Simulation
from emd.engines.base import GENERATOR
from emd.engines.netlogo import NetLogoEngine
from emd.errors import InputError, Place, SimulationError, UnsupportedError
from emd.files import cache_folder, read_text, write_whole
from emd.model.nlogo import Model, declarations, read_model
from emd.model.tokens import Source, scan
from emd.simulating import model_experiment
from emd.workers import Job
from emd.workers.process import EngineProcess

from .netlogo_tests import DIFFERS, REFUSED, Outcome

STEPS, FEW_STEPS, SEEDS = 100, 5, (1, 2, 3)
IDENTICAL, OUTSIDE, LIMITED, UNJUDGED = "identical", "outside", "meets a limit", "not compared"
CLOCKED = "reads the clock"
_DIGEST = Path(__file__).with_name("digest.nls")
_BUILT_IN = {
    "turtles": "who xcor ycor heading color size shape label label-color hidden? breed pen-mode",
    "patches": "pcolor plabel plabel-color",
    "links": "end1 end2 color thickness label hidden? tie-mode breed",
}


def _probes(model: Model) -> dict[str, str]:
    """Every variable of every agent. `of` shuffles, so the order of each set counts too."""
    names = [*model.widgets.inputs, *model.declared("globals")]
    probes = {"the generator": GENERATOR} | {name: f"emd-digest {name}" for name in names}
    keywords = {each.keyword.text for source in model.sources for each in declarations(source)}
    owners = {keyword.removesuffix("-own") for keyword in keywords if keyword.endswith("-own")}
    for agents in sorted(owners | set(_BUILT_IN)):
        for name in _BUILT_IN.get(agents, "").split() + model.declared(f"{agents}-own"):
            probes[f"{name} of {agents}"] = f"emd-digest [ {name} ] of {agents}"
    return probes


def _words(model: Model) -> list[str]:
    return [token.text for source in model.sources for token in scan(source)]


def _step(model: Model) -> str | None:
    """The command for one step, if the model has a `setup` and a `go` without inputs."""
    words = " ".join(_words(model))
    if not all(f"to {n} " in words and f"to {n} [" not in words for n in ("setup", "go")):
        return None
    runners = [each.runner for each in model.widgets.buttons if each.code.strip() == "go"]
    return {"turtle": "ask turtles [ go ]", "patch": "ask patches [ go ]"}.get(
        next(iter(runners), ""), "go"
    )


def _plain(engine: NetLogoEngine | EngineProcess, seed: int) -> Any:
    try:
        return list(engine.simulate(Simulation(seed))[0])
    except SimulationError as error:
        return error.message


def _kept_path(experiment: Experiment) -> Path:
    model = experiment.model
    code = [each.text for each in (experiment.go, *model.sources, *experiment.reporters)]
    key = repr((read_text(model.path), code, experiment.steps, SEEDS))
    return cache_folder() / "library" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def _on_netlogo(experiment: Experiment) -> list[Any]:
    """It stays in this process, since starting it takes longer than most models."""
    path = _kept_path(experiment)
    if not path.exists():
        engine = NetLogoEngine(experiment, None)
        write_whole(path, json.dumps([_plain(engine, seed) for seed in SEEDS]).encode())
        engine._workspace.dispose()
    return list(json.loads(path.read_bytes()))


def _compared(experiment: Experiment, names: list[str]) -> Outcome:
    ours = []
    with closing(EngineProcess(Job(experiment, EngineChoice("native")))) as native:
        for seed in SEEDS:
            ours.append(found := _plain(native, seed))
            if isinstance(found, str) and "--engine netlogo" in found:
                return Outcome(REFUSED, found)
            if isinstance(found, str) and "limit" in found:  # NetLogo might never end
                return Outcome(LIMITED, found)
    for seed, one, other in zip(SEEDS, ours, _on_netlogo(experiment), strict=True):
        if isinstance(one, list) and isinstance(other, list) and one != other:
            wrong = [name for name, a, b in zip(names, one, other, strict=True) if a != b]
            return Outcome(DIFFERS, f"With the seed {seed}: {', '.join(wrong)}")
        if one != other:
            return Outcome(DIFFERS, f"With the seed {seed}: {one!s:.80} against {other!s:.80}")
    return Outcome(IDENTICAL, next((f"Both fail: {x}" for x in ours if isinstance(x, str)), ""))


def outcome_of_model(path: Path, steps: int, only_kept: bool) -> Outcome:
    """One that meets a limit, as a fractal does, is compared after a few steps instead."""
    model = read_model(path)
    if not (go := _step(model)):
        return Outcome(OUTSIDE, "It has no setup and go.")
    if others := set(model.declared("extensions")) - set(EXTENSIONS):
        return Outcome(OUTSIDE, f"It needs {', '.join(sorted(others))}.")
    probes, found = _probes(model), Outcome(UNJUDGED)
    digest = Source(read_text(_DIGEST), Place(_DIGEST.name, 1))
    model = replace(model, sources=(*model.sources, digest))
    for count in (steps, FEW_STEPS):
        experiment, _ = model_experiment(model, {}, "setup", go, count, list(probes.values()))
        experiment = replace(experiment, final_only=True, limits=Limits(megabytes=3000))
        if only_kept and not _kept_path(experiment).exists():
            continue
        try:
            found = _compared(experiment, list(probes))
        except UnsupportedError as error:
            return Outcome(REFUSED, error.message)
        except InputError as error:
            return Outcome(DIFFERS, str(error))
        if found.verdict == DIFFERS and "timer" in _words(model):
            return Outcome(CLOCKED, found.detail)
        if found.verdict == IDENTICAL and count != steps:
            return Outcome(f"{IDENTICAL} after {count} steps", found.detail)
        if found.verdict != LIMITED:
            break
    return found

"""The files of a study that a run folder keeps, and the facts by which it knows the study."""

import hashlib
import os
from pathlib import Path

from emd.files import read_text
from emd.study import Study

STUDY_FILE = "the study file's name"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def study_files(study: Study) -> dict[str, str]:
    """The study, its model and its other files, in that order, laid out so that their relative
    paths still hold."""
    paths = [Path(os.path.abspath(path)) for path in study.files]
    root = os.path.commonpath([path.parent for path in paths])
    files = {f"study/{path.relative_to(root).as_posix()}": read_text(path) for path in paths}
    texts = study.experiment.data.texts if study.experiment.data else {}
    return files | {f"data/{name}": text for name, text in texts.items()}


def study_facts(study: Study) -> dict[str, str]:
    """What its scores depend on. The study file counts by its meaning, so that it can be given
    more runs, or a comment."""
    experiment, planted = study.experiment, study.planted
    (name, _), *others = study_files(study).items()
    return {
        STUDY_FILE: name,
        **{other: digest(text) for other, text in others},
        "setup": experiment.setup.text,
        "go": experiment.go.text,
        "steps": str(experiment.steps),
        "stop": study.stop.text if study.stop else "",
        "objective": f"{'max' if study.maximize else 'min'}imize {study.objective.description}",
        "grows": str(bool(experiment.growth)),
        "series": " ".join(series.description for series in study.series),
        "parameters": repr(study.parameters),
        "limits": repr(experiment.limits),
        "planted": f"{planted.source.text} {planted.presence}" if planted else "",
    }

"""Opening a run folder: to start a study, to resume or enlarge the same one, or to read one."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import filelock

from emd.errors import InputError
from emd.files import write_whole
from emd.model.side_files import input_digests, side_files
from emd.progress import say
from emd.store.copies import STUDY_FILE, study_facts, study_files
from emd.store.database import Database
from emd.study import Study
from emd.study.objective import Scorer
from emd.study.reading import load_stored_study

DATABASE = "simulations.sqlite"
NUMBERS = "NetLogo's major version"
PASSED_FUNCTION = "the objective function"
_LOCK = ".lock"
_GROWING = ("runs", "generations")


class FolderTakenError(InputError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(f"{folder} {reason}. It is left as it is; choose another --out.")
        self.reason = f"{folder} {reason}"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    database: Database


@contextmanager
def open_run_folder(
    path: Path | None, study: Study, circumstances: Mapping[str, str]
) -> Iterator[RunFolder]:
    """Without a path: the first of runs/NAME, runs/NAME-2, ... that is free or can be resumed."""
    inputs = input_digests(study.experiment.model, study.parameters.values())
    facts = {
        **circumstances,
        **study.search.facts,
        **study_facts(study),
        **{f"the file {name}": digest for name, digest in inputs.items()},
    }
    passed = ""
    for number in itertools.count(1):
        name = study.path.stem + (f"-{number}" if number > 1 else "")
        with ExitStack() as stack:
            try:
                folder = _claim(path or Path("runs", name), study, facts, stack)
            except FolderTakenError as error:
                if path:
                    raise
                passed = error.reason
                continue
            if passed:
                say(f"{passed}, so it is left as it is.")
            yield folder
            return


def _claim(path: Path, study: Study, facts: dict[str, str], stack: ExitStack) -> RunFolder:
    if path.is_file():
        raise FolderTakenError(path, "is a file")
    if not (path / DATABASE).exists() and any(f.name != _LOCK for f in path.glob("*")):
        raise FolderTakenError(path, "holds other files")
    try:
        path.mkdir(parents=True, exist_ok=True)
        if not stack.enter_context(lock_if_free(path)):
            raise FolderTakenError(path, "is in use by another emd")
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Choose another --out."
        ) from None
    database = stack.enter_context(closing(Database(path / DATABASE)))
    stored = database.settle_facts(facts)
    if changed := [name for name in stored | facts if stored.get(name) != facts.get(name)]:
        growing = () if study.search.has_budget else _GROWING
        if others := [name for name in changed if name not in growing]:
            raise FolderTakenError(path, f"holds a study that differs in: {', '.join(others)}")
        if fewer := [f"{stored[n]} {n}" for n in changed if int(facts[n]) < int(stored[n])]:
            raise FolderTakenError(path, f"holds a larger study, of {' and '.join(fewer)}")
        database.enlarge(facts, f"{stored['runs']} x {stored['generations']}")
    _keep_copies(path, study)
    return RunFolder(path, database)


def _keep_copies(path: Path, study: Study) -> None:
    files = study_files(study)
    own, model, *_ = files
    for name, text in files.items():
        if name == own or not (path / name).exists():
            write_whole(path / name, text.encode())
    for name, source in side_files(study.experiment.model, study.parameters.values()).items():
        if not (copy := (path / model).parent / name).exists():
            write_whole(copy, source.read_bytes())


@contextmanager
def lock_if_free(path: Path) -> Iterator[bool]:
    """Whether the folder could be locked, which it cannot while its study runs."""
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(path / _LOCK, timeout=0))
        except filelock.Timeout:
            is_free = False
        else:
            is_free = True
        yield is_free


def reopen(path: Path, objective: Scorer | None = None) -> tuple[Study, Database]:
    """The study as it was run, from the folder's own copies, and its simulations."""
    if not (path / DATABASE).is_file():
        raise InputError(f"{path} is no run folder. Give the folder that emd evolve wrote.")
    database = Database(path / DATABASE)
    try:
        facts = database.facts()
        if not facts:
            raise InputError(f"The study in {path} never started. Run emd evolve again.")
        if objective and PASSED_FUNCTION not in facts:
            raise InputError(f"The study in {path} has its own objective. Leave out objective=.")
        scorer = (objective or _no_function) if PASSED_FUNCTION in facts else None
        copies = {n.removeprefix("study/"): path / n for n in facts if n.startswith("study/")}
        study = load_stored_study(path / facts[STUDY_FILE], copies, path / "data", scorer)
        for name, value in study_facts(study).items():
            if facts.get(name) != value:
                raise InputError(f"{name} has changed since {path} was run. Restore it.")
    except InputError:
        database.close()
        raise
    return study, database


def _no_function(_: object) -> NoReturn:
    raise InputError(
        "This study's objective was passed in from Python, and more must be simulated. Pass it"
        " again, as in emd.analyze(folder, objective=...)."
    )

"""`emd export` and `emd open`: a run folder in, a self-contained model out."""

from contextlib import closing
from pathlib import Path

from emd.analysis.intervals import mean_interval
from emd.engines.install import require_netlogo
from emd.errors import InputError
from emd.files import write_whole
from emd.gui.launching import launch
from emd.gui.replay import Option, replay_model
from emd.model.side_files import side_files
from emd.progress import say
from emd.search.experiments import baseline_rule
from emd.search.ranking import measured_finalists
from emd.store.database import Database, Stored
from emd.store.folder import NUMBERS, reopen
from emd.study import Study


def export(
    folder: str | Path,
    out: str | Path,
    *,
    rank: int | None = None,
    seed: int | None = None,
    rule: str | None = None,
) -> Path:
    """Write the study's model with its finalists in place, and its data beside it.

    It opens on the finalist of this rank, by default the first. With a seed it opens on that
    stored simulation; where rules share the seed, `rank` or the text `rule` says which.
    """
    study, database = reopen(Path(folder))
    with closing(database):
        options, shown = _options(study, database, rank, seed, rule)
    path, suffix = Path(out), study.experiment.model.document.suffix
    if path.suffix.lower() != suffix:
        raise InputError(f"This study's model is a {suffix} file, so --out must end in {suffix}.")
    data_folder = f"{path.stem}-data"
    files = {path: replay_model(study, options, shown, data_folder).encode()}
    model, data = study.experiment.model, study.experiment.data
    for name, text in (data.texts if data else {}).items():
        files[path.parent / data_folder / name] = text.encode()
    for name, source in side_files(model, study.parameters.values()).items():
        files[path.parent / name] = source.read_bytes()
    for target, content in files.items():
        if target.exists() and (target.is_dir() or target.read_bytes() != content):
            raise InputError(f"{target} exists, and is left as it is. Choose another --out.")
    for target, content in files.items():
        write_whole(target, content)
    return path


def open_in_netlogo(
    folder: str | Path,
    *,
    rank: int | None = None,
    seed: int | None = None,
    rule: str | None = None,
    netlogo_home: str | Path | None = None,
) -> Path:
    """Export into a new folder under the run folder's `exports`, and start NetLogo's window."""
    install = require_netlogo(netlogo_home)
    study, database = reopen(Path(folder))
    with closing(database):
        numbers = database.facts()[NUMBERS]
    if numbers != f"NetLogo {install.major}":
        say(
            f"The study has the random numbers of {numbers}, and this is NetLogo {install.major}."
            " The rules will run, but a seed will not repeat its stored simulation."
        )
    document = study.experiment.model.document
    if document.suffix == ".nlogox" and install.major < 7:
        raise InputError("Only NetLogo 7 can show a .nlogox model. Name it with --netlogo-home.")
    number = 1
    while (place := Path(folder, "exports", str(number))).exists():
        number += 1
    out = place / f"{study.path.stem}{document.suffix}"
    path = export(folder, out, rank=rank, seed=seed, rule=rule)
    launch(install, path)
    return path


def _options(
    study: Study, database: Database, rank: int | None, seed: int | None, rule: str | None
) -> tuple[list[Option], int]:
    """The rules to offer, the one to open on first, and the seed to open on."""
    if rule is not None and (seed is None or rank is not None):
        raise InputError("--rule picks a stored simulation. Give it with --seed, and no --rank.")
    groups = list(measured_finalists(database).values())
    if (rank is not None or seed is None) and not 1 <= (1 if rank is None else rank) <= len(groups):
        remedy = f"Give a rank from 1 to {len(groups)}." if groups else "Let the study finish."
        raise InputError(f"The study has {len(groups)} finalists. {remedy}")
    options = [_finalist(study, number, group) for number, group in enumerate(groups, 1)]
    if seed is None:
        shown = groups[(rank or 1) - 1][0]
    else:
        shown = _with_seed(database, seed, groups[rank - 1][0].rule.label if rank else rule)
    known = next((option for option in options if option.rule == shown.rule), None)
    label, _, remark = known or Option("stored rule", shown.rule, _origin(study, shown))
    result = f"scored {shown.outcome.score!r}" if shown.outcome.failure is None else "failed"
    if shown.is_stopped:
        result = f"was stopped as hopeless, at an error of {shown.outcome.score!r}"
    first = Option(label, shown.rule, f"{remark} With the seed {shown.seed} it {result}.")
    options = [first, *(option for option in options if option is not known)]
    if original := baseline_rule(study, database):
        options.append(Option("original", original, "The model's own line."))
    return options, shown.seed


def _with_seed(database: Database, seed: int, rule: str | None) -> Stored:
    stored = database.with_seed(seed)
    found = [each for each in stored if rule in (None, each.rule.text, each.rule.label)]
    if not found:
        which = " of that rule" if rule else ""
        raise InputError(
            f"No stored simulation{which} has the seed {seed}. See docs/run-folder.md."
        )
    return found[0]


def _finalist(study: Study, rank: int, simulations: list[Stored]) -> Option:
    scores = [each.outcome.score for each in simulations if each.outcome.score is not None]
    mean, low, high = mean_interval(scores)
    remark = (
        f"Finalist {rank} of the study {study.path.name}. Its mean score on {len(scores)} fresh"
        f" seeds is {mean:.5g} (95% interval {low:.5g} to {high:.5g})."
    )
    return Option(f"finalist {rank}", simulations[0].rule, remark)


def _origin(study: Study, stored: Stored) -> str:
    stage, run, generation, _ = stored.slot
    return f"From the study {study.path.name}: stage {stage}, run {run}, generation {generation}."

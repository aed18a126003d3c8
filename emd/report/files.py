"""Writing a report into a folder, over an earlier report but over nothing else."""

from pathlib import Path

from emd.errors import InputError
from emd.files import write_whole
from emd.findings import REPORT, Findings
from emd.report.canvas import save_figure
from emd.report.figures import drawings
from emd.report.page import MARK, page
from emd.spreadsheets import write_table
from emd.store.folder import DATABASE

FIGURES = "figures"
TABLES = (
    "rules", "series", "progress", "runs", "choices", "choice_tests", "presence", "presence_tests",
    "best_presence", "forest_size", "importance", "importance_tests", "contributions",
    "experiments", "designed", "failures", "baseline",
)  # fmt: skip


def check_destination(folder: Path, source: Path) -> None:
    if folder.is_dir() and source.is_dir() and folder.samefile(source):
        return
    ours = _report_files(folder)
    if source.is_dir():
        ours += folder.glob("FactorScores.csv")
    report = folder / REPORT
    if folder.is_file():
        reason = "is a file"
    elif (folder / DATABASE).exists():
        reason = "holds a study's own results"
    elif source.resolve() in [path.resolve() for path in ours]:
        reason = f"holds {source.name}, which the report would replace"
    elif ours and not (report.is_file() and MARK.encode() in report.read_bytes()):
        reason = f"holds {ours[0].relative_to(folder)}, which is not from a report of emd"
    else:
        return
    raise InputError(f"{folder} {reason}. It is left as it is; choose another --out.")


def write_report(findings: Findings) -> Findings:
    folder = findings.folder
    stale = set(_report_files(folder))
    images = {}
    for name, draw in drawings(findings).items():
        stem = folder / FIGURES / name
        save_figure(draw(), stem)
        images[name] = stem.with_suffix(".svg").read_bytes()
        stale -= {stem.with_suffix(".svg"), stem.with_suffix(".png")}
    write_whole(folder / REPORT, page(findings, images).encode())
    for name, table in findings.tables.items():
        write_table(folder / f"{name}.csv", table)
    for path in stale - {folder / REPORT, *(folder / f"{name}.csv" for name in findings.tables)}:
        path.unlink()
    return findings


def _report_files(folder: Path) -> list[Path]:
    """The files there whose names a report may use."""
    stems = (*TABLES, "series_[0-9]", "series_[0-9][0-9]")
    patterns = [REPORT, *(f"{name}.csv" for name in TABLES)]
    patterns += [f"{FIGURES}/{stem}.{kind}" for stem in stems for kind in ("svg", "png")]
    return [path for pattern in patterns for path in folder.glob(pattern)]

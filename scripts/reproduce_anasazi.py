"""Repeat the study of Gunaratne and Garibay (2020), as published and with its slips corrected.

It resumes where it was stopped, and ends by comparing all the versions in its folder.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import emd
from emd.analysis.experiments import contest_table
from emd.files import bundled_models, write_whole
from emd.report.canvas import COLORS, new_figure, save_figure
from emd.spreadsheets import write_table

SLIPS = ["shared-traits", "failed-births", "child-stocks", "occupancy", "same-plot"]
VERSIONS = {"paper": [], "slip-5": SLIPS[4:], "all-five": SLIPS}
TITLES = {"paper": "as published", "slip-5": "slip 5 corrected", "all-five": "all five corrected"}
NAMES = {
    "Dist": "distance-away",
    "Dry": "dryness",
    "Qual": "soil-quality",
    "Yield": "last-yield",
    "Water": "water-nearby",
    "Soc": "social-presence",
    "HAge": "similar-age",
    "HAgri": "similar-stocks",
    "Mig": "other-zone",
}
TABLE_1 = [
    "Dist + Qual + 2 Yield + 2 Mig + Soc + HAgri",
    "Mig",
    "Dist",
    "Qual",
    "Yield",
    "Yield + HAgri",
    "Mig - HAgri",
    "Dist - Dry",
    "Dist + Soc",
    "Qual + Mig + Soc",
    "2 Mig - Dist - Dry",
    "Soc - Dist - HAgri",
    "4 Dist + Dry + Qual + Water + Soc + HAge",
    "Dist + Qual + Water - Yield + Mig + Soc",
    "Dist + 2 Qual + Yield + Soc + 3 HAge",
]
TABLE_1_ERRORS = (687, 755)
FIGURE_7 = ["5 Soc + 6 Qual", "3 Mig + 5 Qual"]


def rule_text(score: str) -> str:
    words = (f"{word} *" if word[-1].isdigit() else NAMES.get(word, word) for word in score.split())
    return f"best-plot all-plots [ -> {' '.join(words)} ]"


RULES = {
    **{score: rule_text(score) for score in TABLE_1 + FIGURE_7},
    "a plot at random": "one-of all-plots",
    "original": rule_text("-1 Dist"),
}


def study_file(version: str, out: Path) -> Path:
    """The bundled study, or a copy with switches on."""
    bundled = bundled_models() / "anasazi" / "anasazi.toml"
    if not VERSIONS[version]:
        return bundled
    switches = "".join(f'"fix-{slip}?" = true\n' for slip in VERSIONS[version])
    text = bundled.read_text(encoding="utf-8").replace(
        "[parameters]\n", f"[parameters]\n{switches}"
    )
    model = json.dumps(str(bundled.with_suffix(".nlogo")), ensure_ascii=False)
    write_whole(out / f"{version}.toml", text.replace('"anasazi.nlogo"', model).encode())
    return out / f"{version}.toml"


def reproduce(version: str, out: Path, runs: int, generations: int, seeds: int) -> None:
    start, study = time.perf_counter(), study_file(version, out)
    sizes: dict[str, Any] = {"runs": runs, "generations": generations, "population": 50}
    print(emd.evolve(study, out=out / version, method="paper", **sizes))
    scores = emd.evaluate(study, list(RULES.values()), replicates=seeds)
    by_rule = {rule: group.score.to_numpy(float) for rule, group in scores.groupby("rule")}
    write_table(out / f"{version}-rules.csv", contest_table(RULES, RULES["original"], by_rule))
    print(f"\n{version}: {(time.perf_counter() - start) / 60:.1f} minutes\n")


def draw_rules(tables: dict[str, pd.DataFrame], stem: Path) -> None:
    with new_figure(5.2) as figure:
        axes = figure.subplots()
        axes.axvspan(*TABLE_1_ERRORS, color="#dddddd", label="the errors in Table 1")
        for number, (version, table) in enumerate(tables.items()):
            y = np.arange(len(table)) + 0.25 * (number - (len(tables) - 1) / 2)
            axes.hlines(y, table.low, table.high, COLORS[number])
            axes.scatter(table["mean"], y, color=COLORS[number], s=12, label=TITLES[version])
        axes.set_yticks(range(len(RULES)), list(RULES))
        axes.invert_yaxis()
        axes.set_xlabel(f"mean error on {table.replicates[0]} fresh seeds, with its 95% interval")
        figure.legend(loc="outside upper center", ncols=4)
    save_figure(figure, stem)


def draw_importance(tables: dict[str, pd.DataFrame], stem: Path) -> None:
    with new_figure(2.6) as figure:
        panels = figure.subplots(1, len(tables), sharey=True, squeeze=False)
        for axes, color, (version, table) in zip(panels.flat, COLORS, tables.items(), strict=False):
            rows = table.set_index("factor").loc[[n.replace("-", "_") for n in NAMES.values()]]
            axes.axvline(0, color="black", linewidth=0.6)
            axes.hlines(list(NAMES), rows.low, rows.high, color)
            axes.scatter(rows.permutation, list(NAMES), color=color, s=12)
            axes.set_title(TITLES[version])
        axes.invert_yaxis()
        figure.supxlabel("permutation importance, with its 95% interval across runs", size="medium")
    save_figure(figure, stem)


def compare(out: Path) -> None:
    done = [version for version in VERSIONS if (out / f"{version}-rules.csv").exists()]
    draw_rules({v: pd.read_csv(out / f"{v}-rules.csv") for v in done}, out / "anasazi-rules")
    weighed = [version for version in done if (out / version / "importance.csv").exists()]
    if weighed:
        tables = {version: pd.read_csv(out / version / "importance.csv") for version in weighed}
        draw_importance(tables, out / "anasazi-importance")
    print(f"The figures that compare {', '.join(done)} are in {out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", nargs="+", choices=VERSIONS, default=list(VERSIONS))
    parser.add_argument("--out", type=Path, default=Path("runs", "reproduction"))
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--generations", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=300, help="for each of the paper's rules")
    options = parser.parse_args()
    try:
        for version in options.versions:
            reproduce(version, options.out, options.runs, options.generations, options.seeds)
    except emd.InputError as error:
        parser.error(str(error))
    compare(options.out)


if __name__ == "__main__":
    main()

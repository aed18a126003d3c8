"""Run the cases in tests/language on real NetLogo, and write each outcome beside its case.

NETLOGO_HOME=... python scripts/record_language_cases.py [FILE...]
"""

import sys
from pathlib import Path
from typing import Any

from emd.model.nlogo import read_model
from emd.model.text_format import SEPARATOR
from emd.model.tokens import write_literal

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.language import cases, judge


def load(area: cases.Area) -> tuple[Any, list[cases.Case]]:
    """Open the area's model with a procedure for each case that compiles, and return those."""
    code, rest = area.model.read_text(encoding="utf-8").split(SEPARATOR, 1)
    head, valid = f"{code}{area.procedures}\n", list(area.cases)
    while True:
        text = head + "".join(
            f"to-report case-{case.line} {case.commands} report ({case.reporter}) end\n"
            for case in valid
        )
        try:
            return judge.opened(area.model, text + SEPARATOR + rest), valid
        except judge.mistake() as error:
            if error.start() < len(head):
                raise
            case = valid.pop(text.count("\n", len(head), error.start()))
            print(f"{area.path.name}:{case.line}: {error.getMessage()}", file=sys.stderr)


def outcome(workspace: Any, case: cases.Case, reset: str) -> str:
    workspace.command(reset)
    text = judge.reported(workspace, f"case-{case.line}")
    return cases.outcome_of(text, workspace.report(cases.NEXT_DRAW))


def record(area: cases.Area) -> None:
    (workspace, valid), reset = load(area), reset_code(area)
    lines = area.path.read_text(encoding="utf-8").split("\n")
    for case in area.cases:
        found = outcome(workspace, case, reset) if case in valid else cases.MISTAKE
        lines[case.line - 1] = case.code + cases.ARROW + found
    area.path.write_text("\n".join(lines), encoding="utf-8")


def reset_code(area: cases.Area) -> str:
    widgets = read_model(area.model).widgets
    view = widgets.view
    inputs = [f"set {each.name} {write_literal(each.value)}" for each in widgets.inputs.values()]
    return f"""
        file-close-all set-current-directory {write_literal(str(cases.FOLDER))} {" ".join(inputs)}
        __change-topology {view.wraps_x} {view.wraps_y}
        resize-world {view.min_pxcor} {view.max_pxcor} {view.min_pycor} {view.max_pycor}
        set-patch-size {view.patch_size} set-default-shape turtles "default"
        clear-all random-seed {cases.SEED}"""


if __name__ == "__main__":
    with judge.ending_the_process():
        named = [cases.read_area(Path(name).absolute()) for name in sys.argv[1:]]
        for each in named or cases.all_areas():
            record(each)

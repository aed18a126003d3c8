"""The files of cases, one for each area of the language. A case is one line:

    commands >> reporter  ==> outcome @ the generator's next draw

The commands are optional, and scripts/record_language_cases.py writes all from `==>` on. The
outcome is a value as `write` shows it, or ERROR and its message, or MISTAKE if the code does not
compile. A line may also hold a procedure or a declaration, and `#` starts a comment.
A case starts with `!` if the native engine refuses it, and with `~` if it fails as NetLogo does,
but in other words.

Each case starts with a cleared world and the seed SEED. Its model is the .nlogo file of the
same name, or else plain.nlogo.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
SEED = 7
NEXT_DRAW = "random 1000000"
MISTAKE = "MISTAKE"
REFUSED, REWORDED = "!", "~"
ARROW = "  ==> "
LONGEST_OUTCOME = 240


@dataclass(frozen=True)
class Case:
    line: int
    code: str
    outcome: str

    @property
    def commands(self) -> str:
        return self.code.removeprefix(f"{self.mark} ").rpartition(" >> ")[0]

    @property
    def reporter(self) -> str:
        return self.code.removeprefix(f"{self.mark} ").rpartition(" >> ")[2]

    @property
    def mark(self) -> str:
        return self.code[0] if self.code[0] in (REFUSED, REWORDED) else ""


@dataclass(frozen=True)
class Area:
    path: Path
    procedures: str
    cases: tuple[Case, ...]

    @property
    def model(self) -> Path:
        own = self.path.with_suffix(".nlogo")
        return own if own.exists() else FOLDER / "plain.nlogo"


def read_area(path: Path) -> Area:
    procedures, cases = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if re.match(r"(to|to-report|extensions|\S+-breed|\S+-own) (?!.* ==> )", line):
            procedures.append(line)
        elif line and not line.startswith("#"):
            code, _, outcome = line.partition(ARROW)
            cases.append(Case(number, code, outcome))
    return Area(path, "\n".join(procedures), tuple(cases))


def all_areas() -> list[Area]:
    return [read_area(path) for path in sorted(FOLDER.glob("*.txt"))]


def outcome_of(text: str, draw: float) -> str:
    """On one line, and the same wherever this folder lies. Of a long text, a start and a digest."""
    text = text.replace(str(FOLDER), ".").encode("unicode_escape").decode()
    if len(text) > LONGEST_OUTCOME:
        text = f"{text[:100]}... {hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"{text} @ {draw:.0f}"

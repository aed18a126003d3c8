"""Write docs/primitives.md from the compiler's own tables.

python scripts/list_primitives.py
"""

from collections.abc import Iterable
from pathlib import Path

from emd.compiler.extensions import EXTENSIONS
from emd.compiler.frontend.program import ASSIGNMENTS
from emd.compiler.frontend.unsupported import UNSUPPORTED
from emd.compiler.primitives import PRIMITIVES

PAGE = Path(__file__).resolve().parents[1] / "docs" / "primitives.md"
_HEAD = """\
# Primitives

The words of NetLogo 6.4 that [`native`](engines.md) compiles, and those that it refuses.
`<breeds>` and `<breed>` stand for a breed's names, or for `turtles` and `turtle`; `<links>` and
`<link>` likewise. A refused word that ends in `*` stands for all that start so and are not listed
as compiled. `scripts/list_primitives.py` writes this page.

| Part | Words |
|---|---|
"""


def _row(part: str, words: Iterable[str]) -> str:
    return f"| {part} | {' '.join(f'`{word}`' for word in sorted(words))} |\n"


def page_text() -> str:
    written = {name: each for name, each in PRIMITIVES.items() if " " not in name}
    core = {name: each.is_command for name, each in written.items() if not each.extension}
    rows = [
        _row("Commands", [*ASSIGNMENTS, *(name for name in core if core[name])]),
        _row("Reporters and variables", [name for name in core if not core[name]]),
    ]
    for extension in sorted(EXTENSIONS):
        names = [name for name, each in written.items() if each.extension == extension]
        rows.append(_row(f"The `{extension}` extension", names))
    rows += [_row(f"**Refused.** {why}.", words.split()) for why, words in UNSUPPORTED.items()]
    return _HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8", newline="\n")

"""Hold `native` against NetLogo's language tests, or against its Sample Models.

    NETLOGO_TESTS=... NETLOGO_EXTENSION_SOURCES=... python scripts/conformance.py tests [WORD...]
    NETLOGO_HOME=... python scripts/conformance.py library [WORD...]

With words, it takes only the tests or models whose name holds one. It exits with 1 if any differs.
NetLogo's results for the library are kept in emd's cache folder, so a second run is much quicker.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from emd.engines.install import require_netlogo

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.language import judge, library, netlogo_tests
from tests.language.netlogo_tests import DIFFERS, PASSES, Outcome

type Checks = dict[str, Callable[[], Outcome]]


def language_tests() -> dict[str, Checks]:
    suites: dict[str, Checks] = {}
    for setting, read in netlogo_tests.SUITES.items():
        if not os.environ.get(setting):
            print(f"Set {setting}: see docs/architecture.md.", file=sys.stderr)
            sys.exit(2)
        tests = read(Path(os.environ[setting]))
        suites[setting] = {test.name: partial(netlogo_tests.outcome_of, test) for test in tests}
    return suites


def library_models(part: str, steps: int, only_kept: bool) -> dict[str, Checks]:
    folder = require_netlogo(None).home / "models" / part
    paths = sorted(folder.rglob("*.nlogo"))
    return {
        folder.name: {p.stem: partial(library.outcome_of_model, p, steps, only_kept) for p in paths}
    }


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("part", choices=["tests", "library"])
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--steps", type=int, default=library.STEPS)
    parser.add_argument("--kept", action="store_true", help="never run NetLogo")
    parser.add_argument("--folder", default="Sample Models", help="of the Models Library")
    options = parser.parse_args()
    if options.part == "tests":
        suites = language_tests()
    else:
        suites = library_models(options.folder, options.steps, options.kept)
    report, quiet = os.fdopen(os.dup(1), "w", buffering=1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 1)  # for what the models print
    any_differs = False
    for suite, checks in suites.items():
        counts: Counter[str] = Counter()
        for name in (name for name in checks if any(word in name for word in options.words)):
            print(f"{name:60.60}", end="\r", file=sys.stderr, flush=True)
            verdict, detail = checks[name]()
            counts[verdict] += 1
            if verdict not in (PASSES, library.OUTSIDE, library.UNJUDGED) and (
                detail or verdict != library.IDENTICAL
            ):
                print(f"{verdict:13} {name:40} {' '.join(detail.split()):.300}", file=report)
        print(
            f"{suite}:", ", ".join(f"{n} {kind}" for kind, n in counts.most_common()), file=report
        )
        any_differs |= DIFFERS in counts
    return any_differs


if __name__ == "__main__":
    with judge.ending_the_process():
        sys.exit(main())

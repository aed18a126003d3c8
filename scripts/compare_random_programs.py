"""Run random models on `native` and on a judge, and print each one that differs, made small.

    NETLOGO_HOME=... python scripts/compare_random_programs.py FIRST COUNT
    python scripts/compare_random_programs.py FIRST COUNT --judge unoptimised

It compares values, errors, the world and the generator's position, and exits with 1 if any differ.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.language import histories
from tests.language.cases import MISTAKE
from tests.language.judge import ending_the_process
from tests.language.random_programs import Program, random_program


def compared(judge: str, program: Program, counts: Counter[str]) -> str:
    ours = histories.on_native(program)
    if judge == "netlogo":
        theirs = histories.on_netlogo(program, len(ours))
    else:
        theirs = histories.on_native(program, optimise=False)
    steps = [outcome for call, outcome in ours if call.startswith("do")]
    counts["steps"] += len(steps)
    counts["steps that end in an error"] += sum(each.startswith("ERROR") for each in steps)
    counts["programs that do not compile"] += not ours or ours[0][1] == MISTAKE
    return histories.difference(ours, theirs)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--judge", choices=["netlogo", "unoptimised"], default="netlogo")
    parser.add_argument("--whole", action="store_true", help="do not make the programs small")
    options = parser.parse_args()
    counts: Counter[str] = Counter({"programs": options.count, "differ": 0})
    differs = partial(compared, options.judge, counts=Counter())
    for seed in range(options.first, options.first + options.count):
        print(seed, end="\r", file=sys.stderr, flush=True)
        program = random_program(seed)
        if found := compared(options.judge, program, counts):
            counts["differ"] += 1
            if not options.whole:
                program = histories.shrunk(program, lambda each: bool(differs(each)))
                found = f"{differs(program)}\nview {program.view}\n{program.own_code()}"
            print(f"seed {seed}, {found}\n", flush=True)
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return counts["differ"] > 0


if __name__ == "__main__":
    with ending_the_process(), tempfile.TemporaryDirectory() as cache:
        os.environ["EMD_CACHE"] = cache  # no program comes twice
        sys.exit(main())

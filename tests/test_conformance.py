"""The language tests of NetLogo and its extensions: each one passes, or is refused as unsupported.

Set NETLOGO_TESTS to the `test` folder of NetLogo 6.4's source, and NETLOGO_EXTENSION_SOURCES to its
`extensions` folder. A refusal counts as a skip.
"""

import os
from pathlib import Path

import pytest
from language.netlogo_tests import PASSES, REFUSED, SUITES, outcome_of

from emd.compiler.frontend.program import KEYWORDS, Program
from emd.errors import Place, UnsupportedError
from emd.model.tokens import Source, scan


def found_by(setting, read):
    if not os.environ.get(setting):
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"set {setting}"), id=setting)]
    tests = read(Path(os.environ[setting]))
    assert tests, f"There are no tests in {os.environ[setting]}."
    return [pytest.param(test, id=test.name) for test in tests]


@pytest.mark.parametrize("test", [test for suite in SUITES.items() for test in found_by(*suite)])
def test_passes_or_is_refused(test):
    verdict, detail = outcome_of(test)
    if verdict == REFUSED:
        pytest.skip(f"refused: {detail}")
    assert verdict == PASSES, detail


@pytest.mark.skipif(not os.environ.get("NETLOGO_TESTS"), reason="set NETLOGO_TESTS")
def test_every_word_of_netlogo_is_compiled_or_refused():
    listing = Path(os.environ["NETLOGO_TESTS"], "../shared/resources/main/system/tokens-core.txt")
    names = [line.split()[1] for line in listing.read_text().splitlines() if line.strip()]
    program = Program([], [])
    assert len(names) > 400
    for name in set(names) - {*program.words, *KEYWORDS, "autoplot?"}:  # NetLogo 6.4 rejects it too
        with pytest.raises(UnsupportedError):
            program.meaning(next(scan(Source(name, Place(name)))))

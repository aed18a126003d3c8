"""The language tests of NetLogo and its extensions: each one passes, or is refused as unsupported.

Set NETLOGO_TESTS to the `test` folder of NetLogo 6.4's source, and NETLOGO_EXTENSION_SOURCES to its
`extensions` folder. A refusal counts as a skip.
"""

import os
from pathlib import Path

import pytest
from language.netlogo_tests import PASSES, REFUSED, SUITES, outcome_of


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

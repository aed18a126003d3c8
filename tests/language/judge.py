"""Real NetLogo, in this process, as the judge of what code should give."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jpype

from emd.engines.java import open_workspace


def opened(path: Path, text: str) -> Any:
    """A workspace with this text as the model at that path. It may raise `mistake()`."""
    workspace = open_workspace(None)
    workspace.setModelPath(str(path))
    workspace.fileManager().handleModelChange()
    try:
        workspace.openString(text)
    except jpype.JException:
        workspace.dispose()
        raise
    return workspace


def mistake() -> Any:
    return jpype.JClass("org.nlogo.core.CompilerException")


def reported(workspace: Any, reporter: str) -> str:
    """The value as `write` shows it, or ERROR and its message."""
    try:
        value = workspace.report(reporter)
        return str(jpype.JClass("org.nlogo.api.Dump").logoObject(value, True, False))
    except jpype.JException as error:
        return f"ERROR {error.getMessage()}"


@contextmanager
def ending_the_process() -> Iterator[None]:
    """NetLogo's threads would keep it alive."""
    status = 0
    try:
        yield
    except SystemExit as ending:
        status = int(ending.code or 0)
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)

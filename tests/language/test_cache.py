"""The cache of compiled code survives damage and rivals, and keeps to its size."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from emd.compiler import cache

from .machines import Sandbox


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A cache of its own, with the runtime, which is slow to compile, from the tests' cache."""
    used, read = [], cache._read
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_read", lambda path: used.append(path) or read(path))
        Sandbox()
    monkeypatch.setenv("EMD_CACHE", str(tmp_path))
    (tmp_path / "code").mkdir()
    for path in used:
        path.copy_into(tmp_path / "code")
    return tmp_path / "code"


def answer(number):
    return Sandbox(f"to-report answer report 6 * id {number} end").call("answer")


def entry_for(folder, number):
    before = set(folder.iterdir())
    assert answer(number) == 6 * number
    (path,) = set(folder.iterdir()) - before
    return path


def test_a_damaged_or_misplaced_entry_is_made_anew(folder):
    path, other = entry_for(folder, 7), entry_for(folder, 8)
    whole = path.read_bytes()
    flipped = whole[:-99] + bytes(byte ^ 1 for byte in whole[-99:])
    for damaged in (b"", whole[:-99], flipped, other.read_bytes()):
        path.write_bytes(damaged)
        assert answer(7) == 42
        assert path.read_bytes() != damaged


def test_an_entry_of_another_compiler_is_not_used(folder, monkeypatch):
    compiled = []

    def write():
        compiled.append(cache.Module())
        return compiled[-1]

    for version in (b"old", b"old", b"new"):
        monkeypatch.setattr(cache, "_compiler_fingerprint", lambda version=version: version)
        cache.cached_unit("the same model", write)
    assert len(compiled) == 2


def test_an_entry_that_cannot_be_written_is_done_without(folder):
    path = entry_for(folder, 7)
    path.unlink()
    (path / "in the way").mkdir(parents=True)
    assert answer(7) == 42


def test_the_entries_unused_for_longest_go(folder, monkeypatch):
    used_again, unused = entry_for(folder, 7), entry_for(folder, 8)
    for path in folder.iterdir():
        os.utime(path, (9, 9))
    os.utime(used_again, (1, 1))
    os.utime(unused, (2, 2))
    assert answer(7) == 42
    size = sum(path.stat().st_size for path in folder.iterdir())
    monkeypatch.setattr(cache, "MOST_BYTES", size + 100)
    newest = entry_for(folder, 9)
    assert used_again.exists() and newest.exists() and not unused.exists()
    assert sum(path.stat().st_size for path in folder.iterdir()) <= size + 100


def test_two_processes_fill_and_trim_it_at_once(folder):
    code = """
from emd.compiler import cache
from language.test_cache import answer
answer(0)
cache.MOST_BYTES = sum(path.stat().st_size for path in cache.cache_folder().glob("code/[!.]*"))
assert [answer(number) for number in (1, 2, 3, 1, 2)] == [6, 12, 18, 6, 12]"""
    command, tests = [sys.executable, "-c", code], Path(__file__).parents[1]
    rivals = [subprocess.Popen(command, cwd=tests) for _ in range(2)]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert all(cache._read(path) for path in folder.iterdir())

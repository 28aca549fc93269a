import subprocess

import pytest

from faceaa_fast import InputError
from faceaa_fast.desktop.command_words import command_words
from testbed.platforms import WINDOWS, as_typed, needs_posix, python_words

on_windows = pytest.mark.skipif(not WINDOWS, reason="these are Windows' rules")


def test_each_word_arrives_as_it_was_typed():
    words = python_words("pass", r"C:\Users\O'Brien\new", 'say "a && b"', "", "\\\\host\\a b\\")
    assert command_words(as_typed(words)) == words


@on_windows
def test_a_windows_path_needs_no_quotes_for_its_backslashes(tmp_path):
    (tmp_path / "lock.cmd").write_text("@echo %1")
    words = command_words(as_typed([tmp_path / "lock.cmd"]) + r" C:\new\table")
    assert subprocess.check_output(words).strip() == rb"C:\new\table"


@on_windows
def test_windows_own_lock_command_is_taken():
    program, argument = command_words("rundll32 user32.dll,LockWorkStation")
    assert program.lower().endswith("rundll32.exe")
    assert argument == "user32.dll,LockWorkStation"


@pytest.mark.parametrize("operator", ["&&", "|", "&"])
def test_a_second_command_is_refused_with_this_systems_shell(operator):
    with pytest.raises(InputError, match="cmd /c" if WINDOWS else "sh -c"):
        command_words(f"{as_typed(python_words('pass'))} {operator} other")


@needs_posix("single quotes, and no semicolon between commands")
@pytest.mark.parametrize(
    ("command", "cause"),
    [("echo 'a", "quotation"), ("echo 'a'; true", "sh -c"), ("echo bye;true", "sh -c")],
)
def test_what_a_posix_shell_would_not_take_as_one_command_is_refused(command, cause):
    with pytest.raises(InputError, match=cause):
        command_words(command)

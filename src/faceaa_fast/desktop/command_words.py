"""A command of the user's, split as this system would split it, to be run without a shell."""

import os
import re
import shlex
import shutil
import sys

from faceaa_fast._base.errors import InputError

SECOND_COMMAND = re.compile(r"(&&|\|\|?|;|(?<=\s)&(?=\s))(?=\s*\S)")

if sys.platform == "win32":
    import ctypes

    QUOTED = re.compile(r'\\"|"(?:\\"|[^"])*"|;')  # a semicolon is plain text here
    IN_A_SHELL = 'cmd /c "..."'

    def split(command: str) -> list[str]:
        """By Windows' own rules, in which a backslash is part of a path."""
        count, to_words = ctypes.c_int(), ctypes.WinDLL("shell32").CommandLineToArgvW
        to_words.restype = ctypes.POINTER(ctypes.c_wchar_p)
        found = to_words(command.strip(), ctypes.byref(count))
        words: list[str] = found[: count.value]
        ctypes.windll.kernel32.LocalFree(found)
        return words

else:
    QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|\\.""")
    IN_A_SHELL = "sh -c '...'"
    split = shlex.split


def command_words(command: str, option: str = "--on-lock") -> list[str]:
    """Raises InputError for a command that could not work, so that it is known at the start."""
    if not command.strip():
        raise InputError(f"{option}: the command is empty")
    try:
        words = split(command)
    except ValueError as error:
        raise InputError(f"{option}: {str(error).lower()}") from error
    if operator := SECOND_COMMAND.search(QUOTED.sub("_", command)):
        raise InputError(
            f"{option}: there is no shell, so what follows {operator[0]} would never run; "
            f"put the whole command inside {IN_A_SHELL}"
        )
    words[0] = os.path.expanduser(words[0])  # noqa: PTH111 - a Path would drop "./"
    program = shutil.which(words[0])
    if not program:
        raise InputError(f"{option}: {words[0]} is not a program that can be run")
    if sys.platform == "win32":  # without a shell, `lock` would not find lock.cmd
        words[0] = program
    return words

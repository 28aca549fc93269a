"""Questions at the terminal. They go to standard error, with every other message."""

import sys
from collections.abc import Sequence

from faceaa_fast._base.errors import InputError


def say(text: str = "") -> None:
    print(text, file=sys.stderr, flush=True)


def answer(question: str) -> str:
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline() if sys.stdin else ""):
        say()
        raise InputError("setup needs an answer; run it in a terminal, or see --dry-run")
    return line.strip()


def agrees(question: str, default: bool = True) -> bool:
    while True:
        word = answer(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
        if word in ("", "y", "yes", "n", "no"):
            return word.startswith("y") if word else default


def choice(question: str, choices: Sequence[str]) -> int:
    """The place of the one chosen. The first is the default."""
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    for number, text in zip(numbers, choices, strict=True):
        say(f"  {number}  {text}")
    while (word := answer(f"{question} [1]") or "1") not in numbers:
        pass
    return numbers.index(word)

"""Runs the command line in this process, as a user would from a shell."""

import json
from functools import cache
from typing import NamedTuple

import faceaa_fast as fa
from faceaa_fast.cli import main
from testbed.platforms import as_typed, python_words
from testbed.samples import OWNER, footage


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def ending(self):
        return self.status, self.lines[-1]["state"], self.lines[-1]["reason"]

    def is_refusal(self, cause):
        return self.status == 2 and self.err.count("\n") == 1 and cause in self.err


def run(capsys, *words):
    try:
        status = main([str(word) for word in words])
    except SystemExit as stop:
        status = stop.code
    return Outcome(status, *capsys.readouterr())


@cache
def owner_template():
    return fa.enroll(footage(OWNER, 10))


def saved_template(folder):
    owner_template().save(folder / "me.faceaa")
    return folder / "me.faceaa"


def noting_reason(path):
    """A lock command that adds its reason to a file."""
    noting = "import os, sys; print(os.environ['FACEAA_REASON'], file=open(sys.argv[1], 'a'))"
    return as_typed(python_words(noting, path))

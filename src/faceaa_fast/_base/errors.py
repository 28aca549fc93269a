"""The error for bad input, and a way to say which file caused it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message is one line, with the cause.

    Examples
    --------
    >>> import faceaa_fast as fa
    >>> try:
    ...     fa.HaarDetector(min_neighbors=-1)
    ... except fa.InputError as error:
    ...     print(error)
    min_neighbors must be a whole number from 0; got -1
    """


@contextmanager
def naming(source: str | os.PathLike[str]) -> Iterator[None]:
    """Put the name of `source` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{os.fspath(source)}: {error}") from error

"""Signals, for the commands that run until they are stopped."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def hang_up() -> None:
    """Closing the terminal is no way round the lock."""
    signal.signal(signal.SIGHUP, lambda *_: None)  # the kernel and the shell may each send one
    raise SystemExit(128 + signal.SIGHUP)


def interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def on_signals(**actions: Callable[[], None]) -> Iterator[None]:
    numbered = {
        getattr(signal, name): act for name, act in actions.items() if hasattr(signal, name)
    }
    before = {
        number: signal.signal(number, lambda number, _: numbered[number]())
        for number in numbered
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

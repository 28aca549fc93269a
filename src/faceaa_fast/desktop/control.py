"""How `status`, `pause`, `resume` and `setup` reach the running guard.

It listens on a Unix socket in a private folder, or on a named pipe, and wants a key. The address
and the key are random, and lie in a file that only this account can read. Messages are JSON."""

import json
import os
import queue
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import write_atomically
from faceaa_fast.desktop import places

ANSWER_SECONDS = 5.0  # the guard answers between two frames
CLAIM_SECONDS = 1.0  # a client that looks for a guard holds its lock for an instant
MAX_MESSAGE_BYTES = 1 << 16
MAX_PAUSE_MINUTES = 480  # a working day

Message = dict[str, Any]
STOPPED: Message = {
    "guarding": False,
    "mode": "stopped",
    "summary": "not guarding: the guard is not running; `faceaa resume` starts it",
}
SILENT: Message = {
    "guarding": False,
    "mode": "silent",
    "summary": "not guarding: the guard does not answer; it is starting, or it has hung",
}


def _address_file() -> Path:
    return places.state_folder() / "address.json"


def _lock_file() -> Path:
    return places.state_folder() / "running.lock"


def is_running() -> bool:
    if not _lock_file().exists():
        return False
    try:
        with FileLock(_lock_file(), timeout=0, mode=0o600):
            return False
    except Timeout:
        return True


@contextmanager
def only_guard() -> Iterator[None]:
    lock = FileLock(places.made(_lock_file()), timeout=CLAIM_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError("a guard is running already; see `faceaa status`") from error
    try:
        _address_file().unlink(missing_ok=True)  # that of a guard which was killed
        yield
    finally:
        lock.release()


def process_id() -> int | None:
    """Of a guard that is running, and has got as far as listening."""
    with suppress(OSError, ValueError):
        return int(json.loads(_address_file().read_bytes())["pid"]) if is_running() else None
    return None


def ask(request: str, **details: Any) -> Message:
    """The guard's status after the request, with `refusal` if it would not."""
    if not is_running():
        return STOPPED
    with suppress(OSError, EOFError, ValueError):
        place = json.loads(_address_file().read_bytes())
        with Client(place["address"]) as connection:
            message = {"key": place["key"], "request": request, **details}
            connection.send_bytes(json.dumps(message).encode())
            if connection.poll(ANSWER_SECONDS):
                return dict(json.loads(connection.recv_bytes(MAX_MESSAGE_BYTES)))
    return SILENT


class Server:
    """Takes requests on threads of its own, so that no client can hold up the guard."""

    def __init__(self) -> None:
        self._listener, self._key = Listener(backlog=16), secrets.token_hex()
        self._requests: queue.SimpleQueue[tuple[Message, Any]] = queue.SimpleQueue()
        self._is_closed = False
        place = {"address": self._listener.address, "key": self._key, "pid": os.getpid()}
        write_atomically(places.made(_address_file()), json.dumps(place).encode())
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def answer(self, handle: Callable[[Message], Message]) -> None:
        """Runs `handle`, on this thread, for each request that is waiting."""
        while not self._requests.empty():
            request, connection = self._requests.get()
            with connection, suppress(OSError):
                if not connection.poll():  # or its client has given up, and said that it failed
                    connection.send_bytes(json.dumps(handle(request)).encode())

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            _address_file().unlink()
        with suppress(OSError), Client(self._listener.address):  # ends the wait in `accept`
            self._thread.join(ANSWER_SECONDS)
        with suppress(OSError):
            self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while not self._is_closed:
                connection = self._listener.accept()
                threading.Thread(target=self._receive, args=[connection], daemon=True).start()

    def _receive(self, connection: Any) -> None:
        with suppress(OSError, EOFError, ValueError, LookupError, TypeError):
            if connection.poll(ANSWER_SECONDS):
                request = json.loads(connection.recv_bytes(MAX_MESSAGE_BYTES))
                if secrets.compare_digest(request["key"], self._key):
                    self._requests.put((request, connection))
                    return
        connection.close()

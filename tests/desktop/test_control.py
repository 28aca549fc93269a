import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing.connection import Client
from pathlib import Path

import pytest

from faceaa_fast import InputError
from faceaa_fast.desktop import control, places
from testbed.platforms import is_private
from testbed.samples import wait_until


@pytest.fixture
def server(home):
    with control.only_guard(), closing(control.Server()) as serving:
        yield serving


def test_only_a_holder_of_the_private_key_is_heard_and_a_silent_client_delays_nobody(server):
    file, heard = places.state_folder() / "address.json", []
    address = json.loads(file.read_bytes())["address"]
    assert is_private(file) and is_private(Path(address).parent)
    for wrong in (b'{"key": "guess", "request": "stop"}', b"[]", b"\x80"):
        with Client(address) as client, pytest.raises((EOFError, OSError)):
            client.send_bytes(wrong)
            client.recv_bytes()
    with Client(address), ThreadPoolExecutor(1) as pool:
        asking = pool.submit(control.ask, "status")
        wait_until(lambda: server.answer(lambda m: heard.append(m) or {"a": 1}) or asking.done())
    assert (asking.result(), [message["request"] for message in heard]) == ({"a": 1}, ["status"])


def test_a_hung_guard_is_not_guarding_and_a_request_that_was_given_up_is_dropped(
    server, monkeypatch
):
    monkeypatch.setattr(control, "ANSWER_SECONDS", 0.2)
    assert control.ask("pause", minutes=5) is control.SILENT
    server.answer(pytest.fail)


def test_there_is_one_guard_at_a_time(server, monkeypatch):
    monkeypatch.setattr(control, "CLAIM_SECONDS", 0)
    with pytest.raises(InputError, match="running already"), control.only_guard():
        pass

"""logind, a screen saver and a notification server, as far as the guard uses them."""

import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, MessageType, new_error, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.threading import ReceiveStopped, open_dbus_connection

from testbed.samples import wait_until

BUS = """<busconfig><listen>unix:path={}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""
OURS, ANOTHERS = (f"/org/freedesktop/login1/session/_3{number}" for number in (1, 2))
SESSION = "org.freedesktop.login1.Session"


class MockDesktop:
    """While it `listens`, it answers logind's Lock as GNOME and KDE do, by setting LockedHint."""

    def __init__(self, address):
        self.address, self.connection = address, open_dbus_connection(address, auth_timeout=20)
        self.listens, self.state, self.saver_is_active = True, "active", False
        self.hints = {OURS: False, ANOTHERS: False}
        self.locks, self.notices, self.names = [], {}, []
        self.reading_count = 0
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()
        self.own("org.freedesktop.login1")
        self.own("org.freedesktop.Notifications")

    @property
    def is_locked(self):
        return self.hints[OURS]

    def own(self, name):
        self.connection.send(message_bus.RequestName(name))
        wait_until(lambda: name in self.names)

    def set_hint(self, is_locked, session=OURS):
        self.hints[session] = is_locked
        self.announce(is_locked, session)

    def announce(self, is_locked, session=OURS):
        sender = DBusAddress(session, interface="org.freedesktop.DBus.Properties")
        body = SESSION, {"LockedHint": ("b", is_locked)}, []
        self.connection.send(new_signal(sender, "PropertiesChanged", "sa{sv}as", body))

    def _serve(self):
        with suppress(ReceiveStopped, OSError):
            while True:
                message = self.connection.receive()
                member = message.header.fields.get(HeaderFields.member)
                if member == "NameAcquired":
                    self.names.append(message.body[0])
                elif message.header.message_type is MessageType.method_call:
                    self.connection.send(self._reply(message, member))

    def _reply(self, call, member):
        path, result = call.header.fields[HeaderFields.path], ()
        if member == "GetSession":
            result = "o", (OURS,)
        elif member == "GetAll" and self.state == "gone":
            return new_error(call, "org.freedesktop.DBus.Error.UnknownObject")
        elif member == "GetAll":
            values = {"LockedHint": ("b", self.hints[path]), "State": ("s", self.state)}
            result = "a{sv}", (values,)
            self.reading_count += 1
        elif member == "Lock":
            self.locks.append(path)
            if path not in self.hints:
                self.saver_is_active = True
            elif self.listens:
                self.set_hint(True, path)
        elif member == "GetActive":
            result = "b", (self.saver_is_active,)
        elif member == "Notify":
            number = call.body[1] or call.header.serial
            self.notices[number] = call.body[4]
            result = "u", (number,)
        elif member == "CloseNotification":
            del self.notices[call.body[0]]
        else:
            return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")
        return new_method_return(call, *result)


@contextmanager
def mock_desktop():
    with tempfile.TemporaryDirectory() as name:  # short, as a socket's path has to be
        settings = Path(name) / "bus.conf"
        settings.write_text(BUS.format(Path(name) / "bus"))
        words = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={settings}"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                desktop = MockDesktop(daemon.stdout.readline().strip())
                yield desktop
            finally:
                daemon.terminate()
        desktop.thread.join()
        desktop.connection.close()

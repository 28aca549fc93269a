"""What the guard needs of a desktop."""

from abc import ABC, abstractmethod
from enum import Enum, auto

TITLE = "faceaa"


class Showing(Enum):
    DESKTOP = auto()  # after LOCK, this means that the system has authenticated someone
    LOCK = auto()
    BROKEN_LOCK = auto()  # the locker has gone with no sign of an unlock; given once
    NOTHING = auto()  # the user has logged out


class Screen(ABC):
    """This login session's screen. Use it from one thread. No call waits for long."""

    @abstractmethod
    def locker(self) -> str | None:
        """Names what will lock it, if anything is known to."""

    @abstractmethod
    def showing(self) -> Showing:
        """Is cheap enough to be asked at every frame."""

    @abstractmethod
    def lock(self, attempt: int) -> None:
        """Asks for the lock; only `showing` says that it came. Later attempts try other ways."""

    @abstractmethod
    def notify(self, text: str, seconds: float | None = None) -> None:
        """Shows this in place of the last notice, for so long or until it is withdrawn."""

    @abstractmethod
    def withdraw(self) -> None:
        """Takes the notice away."""

    @abstractmethod
    def close(self) -> None:
        """Leaves a lock as it is."""

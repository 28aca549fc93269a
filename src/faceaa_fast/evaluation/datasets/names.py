"""When two spellings are one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from faceaa_fast.media.paths import natural_order


def folded(text: str) -> str:
    """What two spellings of a name share, whatever their case, spacing and accent form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def session_key(name: str) -> str:
    """A spreadsheet may turn session 01 into 1, 1.0 or 1E+00. A subject gets no such licence."""
    if re.fullmatch(r"\d([.,]\d+)?e\+\d\d", folded(name)):
        return f"{float(folded(name).replace(',', '.')):.15g}"
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", folded(name))


def names_a_session(name: str) -> bool:
    return bool(re.fullmatch(r"(session|day)[ _-]?\d+", folded(name)))


def likeness(name: str) -> str:
    """What P01, p1 and "p 1" share. They are three subjects, but may be meant as one."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\s_-]+(?=\d)(?<!\d[\s_-])", "", folded(name)))


def one_spelling(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """Each name with the commonest of the spellings that share its key."""
    counts = Counter(names)
    commonest = {key(name): name for name, _ in reversed(counts.most_common())}
    return {name: commonest[key(name)] for name in counts}


def some(names: Sequence[str], shown: int = 6) -> str:
    """The first few of the names, for a message."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def distinct(names: Iterable[str]) -> list[str]:
    return sorted(set(names), key=natural_order)

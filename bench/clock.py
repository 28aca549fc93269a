"""The benchmarks' clock. Everything is timed on one thread, so processor time is what a quiet
machine's wall clock would show, and a busy machine disturbs it far less."""

import resource
import time


def seconds(work):
    """The processor time of a call, and of the commands that it runs."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    work()
    return now() - start


def readable(duration):
    unit, scale = ("s", 1) if duration >= 1 else ("ms", 1e3) if duration >= 1e-3 else ("µs", 1e6)
    return f"{duration * scale:.3g} {unit}"


def goal(target, is_met):
    """The table's last cell."""
    return target if is_met else f"{target}, **missed**"

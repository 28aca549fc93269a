"""Spreads work over this machine's cores with joblib, or over a Dask cluster."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from faceaa_fast._base.errors import InputError
from faceaa_fast._base.progress import progress
from faceaa_fast.evaluation.own_code import OwnCodeError
from faceaa_fast.reports.tables import printable

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
# About what a worker process takes to start and import the libraries. Less work is done without.
START_SECONDS = 1.5


@dataclass(frozen=True)
class Failure:
    """A file that could not be used. The message names it."""

    message: str


@cache
def _thread_pools(module_count: int) -> ThreadpoolController:
    """The search for BLAS libraries is slow, so it is repeated only after an import."""
    return ThreadpoolController()


def _on_one_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    """BLAS sums in another order on more threads; on one, every machine size agrees."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return work(*arguments)


def _surviving(work: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return work(item)
    except OwnCodeError as error:
        raise OwnCodeError(f"{item}: {error}") from error
    except InputError as error:
        return Failure(str(error))
    except OSError as error:
        return Failure(f"{error.filename or item}: {error.strerror or error}")


@dataclass
class Workers:
    """`work` is a module's function or a partial of one. Results keep the order of the items."""

    jobs: int = 1
    client: Any = None
    _started: bool = False

    def map(
        self,
        work: Callable[..., Result],
        items: Sequence[Any],
        label: str,
        unit: str = "job",
        shared: Sequence[Any] = (),
    ) -> Iterator[Result]:
        """`work(item, *shared)` for each item. Large `shared` values reach each worker once."""
        task = partial(_on_one_thread, work)
        if self.client:
            sent = self.client.scatter(list(shared), broadcast=True, hash=False) if shared else []
            futures = deque(self.client.submit(task, item, *sent, pure=False) for item in items)
            results: Iterator[Result] = (futures.popleft().result() for _ in items)
        else:
            results = self._on_this_machine(task, items, shared)
        return iter(progress(results, label, len(items), unit))

    def _on_this_machine(
        self, task: Callable[..., Result], items: Sequence[Any], shared: Sequence[Any]
    ) -> Iterator[Result]:
        """Starts in this process, and calls for workers once the rest looks long enough to pay."""
        start = time.perf_counter()
        for done, item in enumerate(items):
            spent, left = time.perf_counter() - start, len(items) - done
            is_long = spent > START_SECONDS / 2 and spent * left > 2 * START_SECONDS * done
            if (is_long or self._started) and self.jobs > 1 and left > 1:
                self._started = True  # joblib keeps its processes for the next call
                run = Parallel(min(self.jobs, left), return_as="generator")
                yield from run(delayed(task)(item, *shared) for item in items[done:])
                return
            yield task(item, *shared)

    def map_files(
        self, work: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result | Failure]:
        """As `map`, but a file that is bad or unreadable is reported and gives a Failure."""
        for result in self.map(partial(_surviving, work), items, label, "file"):
            if isinstance(result, Failure):
                print(f"faceaa: skipped {printable(result.message)}", file=sys.stderr)
            yield result


@contextmanager
def open_workers(jobs: int | None = None, dask: str | None = None) -> Iterator[Workers]:
    """`jobs` processes (default: one a core); or Dask, at a scheduler's address or "local"."""
    jobs = jobs or cpu_count()
    if dask is None:
        yield Workers(jobs)
        return
    try:
        from distributed import Client, LocalCluster
    except ImportError as error:
        raise InputError("--dask needs Dask: pip install 'faceaa-fast[dask]'") from error
    with ExitStack() as stack:
        cluster: Any = dask
        if dask == "local":
            cluster = LocalCluster(
                n_workers=jobs,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=0,
            )
            stack.enter_context(cluster)
        try:
            client = stack.enter_context(Client(cluster, timeout=CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler at {dask}: {error}") from error
        yield Workers(jobs, client)

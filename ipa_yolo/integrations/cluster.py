"""Read pages on the workers of a Dask cluster, which see the inputs and models under the same paths."""

import logging
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError

from ipa_yolo.batch.workers import Setup, Task, read_elsewhere
from ipa_yolo.errors import InputError, IpaYoloError, UsageError
from ipa_yolo.files import digest_of

_TIMEOUT = 15  # seconds


@lru_cache(8)
def _check_same(path: Path, digest: str) -> None:
    if not path.is_file() or digest_of(path) != digest:
        raise InputError(f"{path}: a worker does not see this file", "Put it in a folder that all machines share.")


def _read(setup: Setup, task: Task) -> bytes:
    _check_same(task.path, task.digest)
    return read_elsewhere(setup, task)


class Cluster:
    def __init__(self, address: str, setup: Setup) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors reach us as exceptions too
        self.address, self.setup = address, setup
        try:
            self.client = Client(address, timeout=_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"{address}: no Dask scheduler answers there") from error

    @property
    def count(self) -> int:
        """Workers may still be on their way."""
        return max(16, sum(self.client.nthreads().values()))

    def start(self, task: Task) -> Callable[[], bytes]:
        future = self.client.submit(_read, self.setup, task._replace(path=task.path.absolute()), pure=False)

        def wait() -> bytes:
            try:
                return future.result()
            except KilledWorker:
                raise task.crashed() from None
            except (FutureCancelledError, OSError) as error:
                raise IpaYoloError(f"{self.address}: the scheduler is gone", "The same command goes on.") from error

        return wait

    def close(self) -> None:
        self.client.close()

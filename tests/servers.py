"""Commands that serve until they are stopped."""

import os
import re
import signal
import subprocess
import sys
import time

import pymongo

COMMAND = os.path.join(os.path.dirname(sys.executable), "ipa-yolo")


class Served:
    def __init__(self, arguments, folder, environment=None):
        self.log = folder / f"{arguments[0]}-{time.monotonic_ns()}.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [COMMAND, *map(str, arguments)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | (environment or {}),
            )

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def wait_for(self, pattern):
        while not (found := re.search(pattern, self.output)):
            assert self.process.poll() is None, self.output[-3000:]
            time.sleep(0.2)
        return found

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(120) == 0 or failure, self.output[-3000:]
        assert "Traceback" not in self.output, self.output[-3000:]


def opened(served, database=None):
    """The App's address, and the collection of its samples."""
    address = served.wait_for(r"Open (\S+)")[1]
    database = pymongo.MongoClient(database or re.search(r"mongodb://\S+", served.output)[0]).fiftyone
    return address, database[database.datasets.find_one({"name": address.split("/")[-1]})["sample_collection_name"]]

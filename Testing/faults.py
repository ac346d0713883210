"""Steers Programs/faults.c, which makes one of a job's requests to storage go wrong."""

import errno
import itertools
import os
import random
import struct
from contextlib import contextmanager
from pathlib import Path

PLAN = struct.Struct("5q2048s2048s")
ONCE = {"error": errno.EIO}
FOR_GOOD = {"error": errno.ENOSPC, "lasting": True}
# The preset `full` also makes each request fail in turn.
EVERY = "SLUICE_TEST_EVERY_REQUEST" in os.environ


class Faults:
    def __init__(self, path):
        self.path = Path(path)
        self.write(bytes(PLAN.size))

    def write(self, plan):
        with open(os.open(self.path, os.O_RDWR | os.O_CREAT), "wb") as file:
            file.write(plan)

    @contextmanager
    def at(self, folder, request, error=0, lasting=False, signal=0, command=""):
        """Requests under `folder` count from 0. Afterwards `count` tells how many there were."""
        end = 2**62 if lasting else request + 1
        self.write(PLAN.pack(0, request, end, error, signal, command.encode(), bytes(folder)))
        try:
            yield
        finally:
            self.count = PLAN.unpack(self.path.read_bytes())[0]
            self.write(bytes(PLAN.size))

    def survey(self, folder, job, kinds, rounds=1):
        """What `job` gives when all is well, and pairs of one of its requests and a fault.

        Each round has every kind once, spread from the first request to the last.
        """
        with self.at(folder, -1):
            result = job()
        assert self.count > 0
        tries = len(kinds) * (max(rounds, 5) if EVERY else rounds)
        draw = random.Random(os.environ["PYTEST_CURRENT_TEST"])
        requests = [int((i + draw.random()) * self.count / tries) for i in range(tries)]
        trials = list(zip(requests, itertools.cycle(draw.sample(kinds, len(kinds)))))
        return result, trials + [(request, ONCE) for request in range(self.count * EVERY)]

"""The lease that lets only one run at a time write to a folder.

A run first writes its own *claim* file, and only then looks for other claims. So if two runs start
together, at least one of them sees the other. This needs no lock, and works on shared disks and in
buckets.

A claim by a process on this machine is live for as long as the process runs. Any other claim is
live for a minute after its last heartbeat. A claim that was copied along with its folder does not
block the copy.
"""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import FileInfo, Folder
from gamesweep.pipeline.store.record import Attempt
from gamesweep.solvers.errors import InputError

LAPSE = 60.0
HEARTBEAT = 5.0
_TRIES = 4


@dataclass(frozen=True)
class Claim:
    host: str
    pid: int
    born: float
    """The process's start time, which distinguishes it from a later process with the same id."""
    folder: list[str]
    """The identity of the folder in which the claim was made."""
    processes: str = ""
    """The boot id and PID namespace. Containers may share a host name but not process ids."""

    @classmethod
    def on(cls, folder: Folder) -> Claim:
        """Return this process's claim on a folder that exists."""
        fields = socket.gethostname(), os.getpid(), _start_time(psutil.Process()), folder.identity()
        with contextlib.suppress(OSError):  # Only Linux has containers of this kind.
            boot = Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
            return cls(*fields, f"{boot} {os.readlink('/proc/self/ns/pid')}")
        return cls(*fields)

    def is_live(self, age: float, own: Claim) -> bool:
        if (self.host, self.processes) != (own.host, own.processes):
            return age < LAPSE
        try:
            process = psutil.Process(self.pid)
            return (
                process.status() != psutil.STATUS_ZOMBIE
                and abs(_start_time(process) - self.born) < 2
            )
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return age < LAPSE


def _encode(fields: Claim | Attempt) -> list[bytes]:
    return [json.dumps(dataclasses.asdict(fields)).encode()]


def _start_time(process: psutil.Process) -> float:
    """Return a process's start time in seconds since boot, which clock changes cannot move."""
    return process.create_time() - psutil.boot_time()


class Lease:
    """A run's exclusive lock on its folder. Each renewal also saves the progress, for `status`."""

    def __init__(self, folder: Folder) -> None:
        now = datetime.now(UTC)
        self.folder = folder
        self.token = f"{now:%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:8]}"
        self.attempt: Attempt | None = None
        self.lost = False
        self._name = layout.lease(self.token)
        self._released = threading.Event()
        self._saving = threading.Lock()

    def save(self) -> None:
        with self._saving:
            files = {layout.attempt(self.token): _encode(self.attempt)} if self.attempt else {}
            self.folder.write(files | {self._name: _encode(Claim.on(self.folder))}, durable=False)

    def _withdraw(self) -> None:
        """Remove this run's lock file, or empty it if the storage refuses to delete it."""
        try:
            self.folder.remove([self._name])
        except OSError:
            if self.folder.exists(self._name):
                self.folder.write({self._name: [b""]}, durable=False)

    def _acquire(self) -> None:
        mine = self._name
        for tries_left in reversed(range(_TRIES)):
            # The run that holds the lease may be clearing the staging folder. It is found below.
            with contextlib.suppress(FileNotFoundError):
                self.folder.write({mine: [b""]}, durable=False)  # Makes the folder.
                self.save()
            listed = self.folder.files(layout.LEASES)
            # Ages are by the store's own clock, as the hosts' clocks may differ.
            now = listed[mine].modified if mine in listed else time.time()
            rivals = self._rivals(listed, now)
            if mine in listed and listed[mine].size and not rivals:
                with contextlib.suppress(PermissionError):
                    self.folder.remove(list(listed.keys() - {mine}))
                return
            self._withdraw()
            time.sleep(random.uniform(0, 0.2) if tries_left else 0)
        if not rivals:
            raise FileNotFoundError(f"{self.folder} cannot be written. Does it exist?")
        raise InputError(
            f"{self.folder} is in use by another run (process {rivals[0].pid} on "
            f"{rivals[0].host}). Wait for it to end, stop it, or choose another --out."
        )

    def _rivals(self, listed: Mapping[str, FileInfo], now: float) -> list[Claim]:
        """Return the claims (lock files) of other runs that are still writing to this folder.

        A folder that is mounted at another path can look like a copy. A claim that seems copied
        therefore counts if its heartbeat continues.
        """
        claims, copies = live_claims(self.folder, now)
        if copies and claims.keys() <= {self._name}:
            time.sleep(1.5 * HEARTBEAT)
            for name, file in self.folder.files(layout.LEASES).items():
                if name in copies and file != listed.get(name):
                    claims[name] = copies[name]
        return [claim for name, claim in claims.items() if name != self._name]

    def _send_heartbeats(self) -> None:
        while not self._released.wait(HEARTBEAT) and not self.lost:
            with contextlib.suppress(OSError):  # the tasks report a store that keeps failing
                self.lost = not self.folder.exists(self._name)
                if not self.lost:
                    self.save()


@contextlib.contextmanager
def hold(folder: Folder) -> Iterator[Lease]:
    """Hold the folder's lease inside a `with` block. Raise `InputError` if another run has it."""
    lease = Lease(folder)
    heartbeat = threading.Thread(target=lease._send_heartbeats, name="gamesweep-lease", daemon=True)
    try:
        lease._acquire()
        heartbeat.start()
        yield lease
    finally:
        lease._released.set()
        if heartbeat.is_alive():
            heartbeat.join()
        if lease.attempt and not lease.lost:
            with contextlib.suppress(OSError):
                lease.save()
        with contextlib.suppress(OSError):
            lease._withdraw()


def live_claims(folder: Folder, now: float) -> tuple[dict[str, Claim], dict[str, Claim]]:
    """Return a folder's live lock files, and recent ones that seem copied from another folder."""
    listed, claims, copies = folder.files(layout.LEASES), {}, {}
    for name, text in folder.read(list(listed)).items():
        with contextlib.suppress(ValueError, TypeError):  # not a claim, or truncated
            own, age = Claim.on(folder), now - listed[name].modified
            # An earlier release's claim names neither its folder nor its namespace.
            claim = Claim(**{"folder": own.folder, "processes": own.processes, **json.loads(text)})
            if not claim.is_live(age, own):
                continue
            if set(claim.folder) & set(own.folder):
                claims[name] = claim
            elif age < LAPSE:
                copies[name] = claim
    return claims, copies

"""A one-node Slurm on loopback, whose configuration, key and state live in one folder."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Callable

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "srun", "sinfo")


def installed() -> bool:
    return all(shutil.which(program, path=SEARCH_PATH) for program in PROGRAMS)


def configuration(folder: Path) -> str:
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = one.getsockname()[1], other.getsockname()[1]
    host = socket.gethostname().split(".")[0]
    return f"""
        ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={ports[0]}
        SlurmdPort={ports[1]}
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        SlurmUser={getpass.getuser()}
        SlurmdUser={getpass.getuser()}
        AuthInfo=socket={folder}/munge.socket
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        ProctrackType=proctrack/pgid
        MailProg=/bin/true
        MpiDefault=none
        SlurmdParameters=config_overrides
        SchedulerParameters=batch_sched_delay=0
        NodeName={host} NodeAddr=127.0.0.1 CPUs=4
        PartitionName=all Nodes=ALL Default=YES
        """


def wait_until(ready: Callable[[], bool], log: Path) -> None:
    deadline = time.monotonic() + 120
    while not ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Slurm did not start:\n{log.read_text()[-3000:]}")
        time.sleep(0.2)


@contextlib.contextmanager
def running(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the variables that lead Slurm's commands to it."""
    for part in ("state", "spool"):
        (folder / part).mkdir(parents=True)
    (folder / "slurm.conf").write_text(configuration(folder))
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    environment = {"PATH": SEARCH_PATH, **variables}
    log = folder / "daemons.log"

    def idle() -> bool:
        return subprocess.run(["sinfo", "--noheader", "--format=%t"], env=environment, capture_output=True,
                              text=True, check=False).stdout.strip() == "idle"

    with contextlib.ExitStack() as stack:
        output = stack.enter_context(open(log, "w", encoding="utf-8"))

        def start(*command: str) -> None:
            daemon = stack.enter_context(subprocess.Popen(command, env=environment, stdout=output, stderr=output))
            stack.callback(daemon.terminate)

        # munged wants a socket that every user can reach; this one is private.
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket",
              *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")))
        wait_until((folder / "munge.socket").exists, log)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(idle, log)
        yield variables

"""A Slurm cluster of one node, with its own folder, key and ports, that listens on loopback only."""
import contextlib
import getpass
import ipaddress
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

MAX_ARRAY_SIZE = 4

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
KillWait=2
MaxArraySize={max_array_size}
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=4
PartitionName=usual Nodes=node Default=YES State=UP
PartitionName=other Nodes=node State=UP
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def free_ports(address):
    with socket.socket() as first, socket.socket() as second:
        first.bind((address, 0))
        second.bind((address, 0))
        return first.getsockname()[1], second.getsockname()[1]


def listening_addresses(port):
    rows = (line.split() for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists()
            for line in path.read_text().splitlines()[1:])
    local = (row[1].split(":") for row in rows if row[3] == "0A")
    return [ipaddress.ip_address(bytes.fromhex(host)[::-1])
            for host, number in local if int(number, 16) == port]


@contextlib.contextmanager
def daemon(folder, name, *arguments):
    log = folder / f"{name}.out"
    with log.open("w") as out:
        process = subprocess.Popen([f"/usr/sbin/{name}", *arguments], stdout=out, stderr=out, cwd=folder)
    try:
        yield
    except AssertionError:
        print(name, log.read_text()[-3000:])
        raise
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()
        process.wait()


def is_idle():
    return not ask("squeue", "--noheader")


def end_jobs():
    ask("scancel", "--user", getpass.getuser())
    wait_for(is_idle, "the jobs to end")


@contextlib.contextmanager
def cluster():
    # Slurm's daemons can listen on all addresses or on that of the host's name, and on no other.
    host = socket.gethostname()
    address = socket.gethostbyname(host)
    assert ipaddress.ip_address(address).is_loopback, f"{host} must be a loopback address in /etc/hosts"
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="xylem-slurm-")))
        folder.chmod(0o755)
        ports = free_ports(address)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=host.split(".")[0], address=address, ports=ports, user=getpass.getuser(), folder=folder,
            max_array_size=MAX_ARRAY_SIZE))
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_")):
                del os.environ[name]
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log"))
        stack.enter_context(daemon(folder, "munged", "-F", f"--socket={folder}/munge.socket", *files))
        wait_for((folder / "munge.socket").exists, "munged", 20)
        for name, port, options in ("slurmctld", ports[0], []), ("slurmd", ports[1], ["-N", "node"]):
            stack.enter_context(daemon(folder, name, "-D", *options))
            wait_for(lambda: listening_addresses(port), name, 20)
            assert all(found.is_loopback for found in listening_addresses(port))
        wait_for(lambda: ask("sinfo", "--noheader", "--format=%t").strip() == "idle", "the node", 30)
        stack.callback(end_jobs)
        yield

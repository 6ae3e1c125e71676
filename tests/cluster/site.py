"""A real SLURM on loopback. The tests are its administrator, and `nobody` is its user."""

import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from alcembed.installation import workflow_root
from tests.support.workflow import NEWS, SMALL_MODELS, hear_ctrl_c, wait_for, write_config

USER = pwd.getpwnam("nobody")
FIRST_PORT = int(os.environ.get("SLURM_TEST_PORT", "16817"))
BIN = Path(sys.executable).parent
OFTEN = ["--seconds-between-status-checks", "1"]
SNAKEMAKE = [BIN / "snakemake", "--profile", "slurm", *OFTEN]
# With the target `tokens`, this is three short jobs.
NEWS_CONFIG = SMALL_MODELS | {
    "corpora": {"news": {"language": "en", "files": "news.txt"}},
    "models": ["fasttext"],
}
# Its fastText would train for hours, so it asks for many cores.
ENDLESS = {"fasttext": {"epochs": 1_000_000}, "snapshot_minutes": 0.01}
_SCRIPTS = Path(__file__).parent
_PATIENCE = 900


class Site:
    def __init__(self, folder, port, accounting):
        self.folder = folder
        self._settings = {
            "SLURM_TEST_DIR": str(folder),
            "SLURM_TEST_PORT": str(port),
            "SLURM_TEST_ACCT": str(int(accounting)),
            "SLURM_CONF": str(folder / "slurm.conf"),
        }

    def admin(self, *command):
        environment = os.environ | self._settings
        return subprocess.check_output(command, env=environment, text=True, cwd="/").strip()

    def up(self):
        self.admin(_SCRIPTS / "slurm-up.sh")

    def down(self):
        self.admin(_SCRIPTS / "slurm-down.sh")

    def partition(self, name, *rules):
        """Make one, and return the config that chooses it."""
        self.admin("scontrol", "create", f"PartitionName={name}", "Nodes=n1,n2", *rules)
        return {"cluster": {"partition": name}}

    def qos(self, name, *limits):
        """Make one, and return the flags that choose it."""
        self.admin("sacctmgr", "-i", "add", "qos", name, *limits)
        self.admin("sacctmgr", "-i", "modify", "user", USER.pw_name, "set", f"qos+={name}")
        wait_for(lambda: name in self.admin("scontrol", "show", "assoc_mgr", "flags=qos"))
        return "--slurm-qos", name

    def change(self, partition, *rules):
        self.admin("scontrol", "update", f"PartitionName={partition}", *rules)

    def show(self, job, fields="%T"):
        return self.admin("squeue", "-h", "--states=all", f"--format={fields}", f"--jobs={job}")

    def live_jobs(self):
        return self.admin("squeue", "-h", "--all", "--format=%i").split()

    def kill_daemon(self, name):
        os.kill(int((self.folder / "run" / f"{name}.pid").read_text()), signal.SIGKILL)


@contextmanager
def running_site(folder, port, accounting):
    site = Site(folder, port, accounting)
    try:
        site.up()
        yield site
    finally:
        site.down()


class Project:
    """A fresh clone of the workflow, in which all that is started writes to one log."""

    def __init__(self, site, home, folder):
        self.site, self.folder, self._started = site, folder, []
        self._log = folder / "logs/run.log"
        self._log.parent.mkdir(parents=True)
        self._log.touch()
        shutil.copy(workflow_root() / "Snakefile", folder)
        shutil.copy(NEWS, folder / "news.txt")
        for name in ("config", "envs", "profiles", "rules"):
            shutil.copytree(workflow_root() / name, folder / name)
        (folder / "slurm").symlink_to("profiles/slurm")
        subprocess.run(["chown", "-R", USER.pw_name, folder], check=True)
        self.environment = {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": "/usr/bin:/bin",
            "SLURM_CONF": str(site.folder / "slurm.conf"),
            "ALCEMBED_DUMP_ORIGIN": os.environ["ALCEMBED_DUMP_ORIGIN"],
        }

    def configure(self, *layers):
        write_config(self.folder, *layers)

    def start(self, *flags, command=SNAKEMAKE):
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [*command, *flags],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=subprocess.STDOUT,
                user=USER.pw_uid,
                group=USER.pw_gid,
                extra_groups=[],
                start_new_session=True,
                preexec_fn=hear_ctrl_c,
            )
        self._started.append(process)
        return process

    def run(self, *flags, **how):
        return self.finish(self.start(*flags, **how))

    def finish(self, process):
        return process.wait(_PATIENCE)

    def press_ctrl_c(self, process):
        os.killpg(process.pid, signal.SIGINT)
        return self.finish(process)

    def log(self, stage=None):
        path = self.folder / f"logs/{stage}.log" if stage else self._log
        try:
            return path.read_text("utf-8", errors="replace")
        except FileNotFoundError:
            return ""

    def summary(self):
        return self.log().rpartition("job(s) failed")[2]

    def wait_until(self, condition):
        """It gives up when nothing of the project runs any more."""
        last_look = time.monotonic()

        def met():
            nonlocal last_look
            if time.monotonic() > last_look + 2:
                last_look = time.monotonic()
                alive = any(each.poll() is None for each in self._started) or self.site.live_jobs()
                assert alive or condition(), "the run ended first"
            return condition()

        return wait_for(met, seconds=_PATIENCE)

    def wait_for_words(self, pattern, stage=None):
        return self.wait_until(lambda: re.search(pattern, self.log(stage), re.DOTALL))

    def jobs(self, rule=r"\w+", name=""):
        """SLURM's ids, in the order of submission."""
        return re.findall(rf"SLURM jobid (\d+) \(log: .*/rule_{rule}/{name}", self.log())

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
        if left := self.site.live_jobs():
            self.site.admin("scancel", "--quiet", *left)
        print(self.log())

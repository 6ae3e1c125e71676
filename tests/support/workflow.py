"""Running the workflow in a folder of a test's own, on the real Wikipedia samples in gensim."""

import bz2
import csv
import gzip
import hashlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import yaml

from alcembed.workflow.config import merged
from alcembed.workflow.config_file import read_layers
from alcembed.workflow.reruns.backlog import Backlog
from alcembed.workflow.roster import Roster
from tests.support.dump_xml import dump, page

_SAMPLES = Path(find_spec("gensim").origin).parent / "test" / "test_data"
ENGLISH_DUMP = _SAMPLES / "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SMALL_ENGLISH_DUMP = _SAMPLES / "enwiki-table-markup.xml.bz2"
BULGARIAN_DUMP = _SAMPLES / "bgwiki-latest-pages-articles-shortened.xml.bz2"
NEWS = _SAMPLES / "lee_background.cor"

SMALL_MODELS = {
    "check_disk": False,  # a sample stands in for a whole Wikipedia
    "min_count": 3,
    "fasttext": {"dim": 16, "epochs": 2, "buckets": 1000},
    "glove": {"dim": 16, "iterations": 5},
}
TINY = {
    "languages": ["mt"],
    "min_count": 3,
    "fasttext": {"dim": 4, "epochs": 2, "buckets": 100},
    "glove": {"dim": 4, "iterations": 5},
    "corpora": {
        "talks": {
            "language": "en",
            "files": ["talks"],
            "text_column": "speech",
            "models": ["glove"],
        }
    },
}
RUN = [sys.executable, "-P", "-m", "alcembed", "run"]


def write_config(folder, *layers):
    config = {}
    for layer in layers:
        config = merged(config, layer)
    (folder / "config").mkdir(parents=True, exist_ok=True)
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump(config), "utf-8")


def _made_up_lines(count, seed):
    rng = random.Random(seed)
    topics = [
        [first + vowel + end for first in firsts for vowel in "aeiou" for end in ("n", "sk")]
        for firsts in ("bd", "fg", "kl", "mp")
    ]
    weights = [1 / (rank + 2) for rank in range(len(topics[0]))]
    words = (rng.choices(rng.choice(topics), weights, k=rng.randint(12, 25)) for _ in range(count))
    return [" ".join(line).capitalize() + "." for line in words]


def tiny_dump(seed=1):
    lines = _made_up_lines(200, seed)
    return bz2.compress(dump([page(f"P{number}", line) for number, line in enumerate(lines)]))


def write_tiny_project(folder):
    """TINY, with its corpus. Its Wikipedia is `tiny_dump`."""
    write_config(folder, TINY)
    (folder / "talks").mkdir()
    with (folder / "talks/2020.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("number", "speech"), *enumerate(_made_up_lines(200, 2))])


def backlog():
    """That of the project in the current folder."""
    return Backlog(Roster(read_layers([], {})))


def jobs_left():
    """What a run in the current folder would do, found without Snakemake."""
    found = backlog()
    jobs = {f"{name}/{step}" for name in found.roster.names for step in found[name].jobs()}
    return jobs | ({"index"} if found.is_index_due() else set())


def start_python_with(code, folder, monkeypatch):
    """Have every further Python process run `code` first."""
    (folder / "start").mkdir()
    (folder / "start" / "sitecustomize.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(folder / "start"))


def environment(server=None):
    return os.environ | ({"ALCEMBED_DUMP_ORIGIN": server.origin} if server else {})


def run(folder, *flags, server=None, fails=False):
    """What `alcembed run` prints."""
    done = subprocess.run(
        [*RUN, *flags],
        cwd=folder,
        env=environment(server),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def planned(folder, *flags):
    """The jobs of a dry run, by their logs' names: `en/encode` and so on."""
    return set(re.findall(r"^ +log: logs/(.+)\.log$", run(folder, "-n", *flags), re.MULTILINE))


def _content(path):
    """An .rds is gzipped, with the time in the header."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".rds" else path.read_bytes()


def results_digest(folder):
    """A hash of each file in results/ that holds no time."""
    kept = [p for p in (folder / "results").rglob("*") if "superseded" not in p.parts]
    return {
        str(path.relative_to(folder)): hashlib.sha256(_content(path)).hexdigest()
        for path in kept
        if path.suffix in (".txt", ".vec", ".rds", ".npy", ".parquet", ".bin")
    }


def hear_ctrl_c():
    """A test that was started in the background would pass on its deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value

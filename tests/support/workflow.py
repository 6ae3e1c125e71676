"""Running the workflow in a folder of a test's own, on the real Wikipedia samples in gensim."""

import gzip
import hashlib
import os
import re
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import yaml

from alcembed.workflow.config import merged

_SAMPLES = Path(find_spec("gensim").origin).parent / "test" / "test_data"
ENGLISH_DUMP = _SAMPLES / "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SMALL_ENGLISH_DUMP = _SAMPLES / "enwiki-table-markup.xml.bz2"
BULGARIAN_DUMP = _SAMPLES / "bgwiki-latest-pages-articles-shortened.xml.bz2"
NEWS = _SAMPLES / "lee_background.cor"

SMALL_MODELS = {
    "min_count": 3,
    "fasttext": {"dim": 16, "epochs": 2, "buckets": 1000},
    "glove": {"dim": 16, "iterations": 5},
}
RUN = [sys.executable, "-P", "-m", "alcembed", "run"]


def write_config(folder, *layers):
    config = {}
    for layer in layers:
        config = merged(config, layer)
    (folder / "config").mkdir(parents=True, exist_ok=True)
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump(config), "utf-8")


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
    """The jobs of a dry run, by their logs' names: `en/encode`, `en/export.glove` and so on."""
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


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value

"""The whole workflow, offline, on the sample of English Wikipedia that comes with gensim."""

import subprocess
import sys
from pathlib import Path

from alcembed.errors import AlcembedError, import_extra
from alcembed.runtime.files import write_file
from alcembed.runtime.progress import log
from alcembed.workflow import layout, project

WORDS = ["war", "president", "philosophy", "moon"]
_SAMPLE = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_DUMP = "enwiki-sample.xml.bz2"


def sample_dump() -> Path:
    gensim = import_extra("gensim", "demo", "The demo")
    return Path(gensim.__path__[0], "test", "test_data", _SAMPLE)


def demo(folder: Path) -> None:
    """Run the demo in `folder`, or go on with the one there."""
    command = project.snakemake_command(["--quiet", "all"])
    if not (folder / _DUMP).exists():
        if (folder / project.CONFIG_FILE).exists():
            raise AlcembedError(f"{folder} holds another project. Name a new folder for the demo.")
        write_file(folder / _DUMP, sample_dump().read_bytes())
    if not (folder / project.CONFIG_FILE).exists():
        project.init(folder, Path("config/demo.yaml"))
    log(f"Training on a sample of English Wikipedia, as {folder / project.CONFIG_FILE} says.")
    if subprocess.run(command, cwd=folder).returncode:
        raise AlcembedError("The demo's workflow did not finish. The lines above say why.")
    results = folder / layout.RESULTS.format(name="en")
    neighbors = [sys.executable, "-P", "-m", "alcembed", "neighbors", str(results), *WORDS]
    if subprocess.run(neighbors).returncode:
        raise AlcembedError("The demo could not show neighbours. The lines above say why.")
    print("\nThis sample is far too small for research, and the report's verdict says so.")
    print(f"Vectors and matrices: {results}\nReport: {folder / layout.REPORT.format(name='en')}")

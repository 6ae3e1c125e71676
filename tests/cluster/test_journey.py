"""From a download to the reports, on two nodes that only SLURM_CONF leads to."""

import bz2

from alcembed.model.folder import ModelFolder
from tests.support.dump_server import dump_server
from tests.support.workflow import BULGARIAN_DUMP, SMALL_ENGLISH_DUMP, SMALL_MODELS

THREADED = ("train_fasttext", "train_glove", "fit_transform")
# Each of these would hide the run's jobs from it, multiply them, or make sbatch wait.
HABITS = {
    "SQUEUE_PARTITION": "another",
    "SQUEUE_ACCOUNT": "another",
    "SQUEUE_QOS": "another",
    "SINFO_PARTITION": "another",
    "SBATCH_ARRAY_INX": "1-3",
    "SBATCH_WAIT": "1",
}


def test_two_languages_reach_their_reports(site, project):
    project.configure(SMALL_MODELS, {"languages": ["en", "bg"], "scratch": "on another disk"})
    bulgarian = bz2.decompress(BULGARIAN_DUMP.read_bytes()).decode("utf-16")
    with dump_server() as server:
        server.publish("enwiki", [SMALL_ENGLISH_DUMP.read_bytes()])
        server.publish("bgwiki", [bz2.compress(bulgarian.encode())])
        project.environment |= HABITS | {"ALCEMBED_DUMP_ORIGIN": server.origin}
        assert project.run("--set-threads", *(f"{rule}=3" for rule in THREADED)) == 0

    results = project.folder / "results"
    assert "календар" in ModelFolder.open(results / "bg/fasttext").vocabulary.ids
    index = (results / "index.html").read_text()
    for name in ("en", "bg"):
        assert f"{name}/report.html" in index and (results / name / "report.html").exists()
        for kind in ("fasttext", "glove"):
            (job,) = project.jobs(f"train_{kind}", name)
            assert site.show(job, "%u %C") == "nobody 3"
            records = (results / name / kind).glob("*.json")
            assert any('"threads": 3' in path.read_text() for path in records)
    jobs = project.jobs()
    assert site.show(",".join(jobs)).split() == ["COMPLETED"] * len(jobs)
    logs = "".join(path.read_text() for path in project.folder.glob("logs/*/*.log"))
    assert "On n1," in logs and "On n2," in logs
    assert not project.jobs("download")

import shutil

import pytest
from typer.testing import CliRunner

from alcembed.cli import build_app
from alcembed.runtime.files import read_record, write_record
from tests.support.validation import make_work, publish, validated, walk_lines

PASSAGE = [f"w{n}" for n in range(300, 310)]


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Its results/ has `en`, a Wikipedia, and `memos`, whose private details all say "secret"."""
    folder = tmp_path_factory.mktemp("secret-project")
    make_work(folder / "work", walk_lines() + [PASSAGE] * 30)
    (pairs := folder / "pairs.tsv").write_text("law\ttax\t3\nw1\tw2\t1\nw3\tw4\t2\n")
    publish(folder)
    validated(folder, folder / "results/validation.json")
    shutil.move(folder / "results", folder / "en")

    files = [{"name": "secret-informant.docx", "bytes": 1, "sha256": "secret"}]
    text = {"documents": 9, "paragraphs": 3030, "dropped": {}, "files": files}
    write_record(folder / "work/text.json", text)
    publish(folder)
    for path in folder.glob("results/*/model.json"):
        history = {"database": "memos", "made_from": [{"inputs": [str(folder)]}]}
        write_record(path, read_record(path) | history)
        path.with_name("secret-notes.txt").write_text("secret")
    own = {"words": ["law", "secret-name"], "similarity_files": [str(pairs)]}
    validated(folder, folder / "results/validation.json", **own)
    (folder / "results/memos_ppfinal.txt").write_text("secret")
    shutil.move(folder / "results", folder / "memos")
    (folder / "results").mkdir()
    for name in ("en", "memos"):
        shutil.move(folder / name, folder / "results")
    return folder


@pytest.fixture
def results(project, tmp_path, monkeypatch):
    """A copy to change, in the folder in which commands run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALCEMBED_PACK_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(project / "results", tmp_path / "results")


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of the time, and the pages' own tests look at the plots."""
    monkeypatch.setattr("alcembed.validation.pages.panels.svg_markup", lambda figure: "")


@pytest.fixture
def command():
    def run(*arguments):
        words = list(map(str, arguments))
        result = CliRunner().invoke(build_app(words[0]), words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run

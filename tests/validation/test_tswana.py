from alcembed.runtime.files import read_record
from tests.support.workflow import run, write_config


def test_a_tiny_wikipedia_is_poor_despite_a_high_cosine(data, tmp_path):
    dump = data / "dumps/tnwiki-20190720-pages-articles-multistream.xml.bz2"
    tswana = {"dump_files": [str(dump)], "tokenizer": "whitespace", "models": ["fasttext"]}
    write_config(tmp_path, {"languages": ["tn"], "overrides": {"tn": tswana}})
    run(tmp_path, "--cores=1", "results/tn/report.html")

    record = read_record(tmp_path / "results/tn/validation.json")
    assert record["reconstruction"]["fasttext"]["mean_cosine"] > 0.75
    report = (tmp_path / "results/tn/report.html").read_text("utf-8")
    assert "Verdict: poor" in report and "dump of 2019-07-20" in report
    assert "too small to test on new text" in report
    assert "fit_transform (fasttext)" in report

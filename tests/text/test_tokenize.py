import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys

import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime import shards
from alcembed.text import stream as blocks
from alcembed.text import tokenize as stage
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer

ENGLISH = tokenizer_for("en")


def random_lines(seed, count):
    draw = random.Random(seed)
    words = ["Über", "well-known,", "…", "!!! ??? ...", "猫が走る。", "ฉันกิน", "x" * 70, "3.5"]
    return [" ".join(draw.choices(words, k=draw.choice([0, 1, 3, 30]))) for _ in range(count)]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 64)


def command(*arguments, stdin=b""):
    call = [sys.executable, "-m", "alcembed", "tokenize", *map(str, arguments)]
    return subprocess.run(call, input=stdin, capture_output=True)


@pytest.mark.parametrize(("language", "threads"), [("en", 1), ("en", 2), ("th", 2), ("ja", 2)])
def test_each_line_gets_its_own_tokens_however_long(tmp_path, small_blocks, language, threads):
    settings, lines = tokenizer_for(language), random_lines(1, 100)
    (tmp_path / "in").write_text("\n".join(lines) + "\n", "utf-8")
    record = stage.tokenize(tmp_path / "in", settings, tmp_path / "out", threads=threads)
    expected = Tokenizer(settings).lines(lines)
    assert (tmp_path / "out").read_text("utf-8") == "\n".join(expected) + "\n"
    assert (record["lines"], record["tokens"]) == (100, len(" ".join(expected).split()))


@pytest.mark.parametrize("ending", [b"", b" ", b"\n", b"\r\n", b"\r"])
def test_last_line_ends_once_at_any_length(tmp_path, small_blocks, ending):
    for length in range(58, 132):
        text = (b"ab " * 50)[:length]
        (tmp_path / "in").write_bytes(text + ending)
        stage.tokenize(tmp_path / "in", ENGLISH, tmp_path / "out")
        assert (tmp_path / "out").read_bytes() == text.strip() + b"\n"


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_resumes_after_the_last_shard(tmp_path, small_blocks, monkeypatch, compress):
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_COMMITS", 0)
    source, output, resume = tmp_path / "in", tmp_path / "out", tmp_path / "resume"
    source.write_bytes(compress("\n".join(random_lines(2, 12)).encode()))
    seen, work = [], stage._tokenize_block

    def interrupted_once(*arguments):
        seen.append(arguments[-1].offset)
        if len(seen) == 9:
            raise KeyboardInterrupt
        return work(*arguments)

    whole = stage.tokenize(source, ENGLISH, tmp_path / "whole")
    monkeypatch.setattr(stage, "_tokenize_block", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        stage.tokenize(source, ENGLISH, output, resume)
    assert not output.exists()
    assert stage.tokenize(source, ENGLISH, output, resume) == whole
    assert output.read_bytes() == (tmp_path / "whole").read_bytes()
    assert len(seen) == len(set(seen)) + 1
    assert not resume.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"good line\n" * 20 + b"caf\xe9\n", "line 21: not UTF-8"),
        ("text".encode("utf-16"), "line 1: not UTF-8"),
        (gzip.compress(b"some text\n" * 99)[:-9], "cut short"),
    ],
    ids=["latin-1", "utf-16", "truncated"],
)
def test_bad_input_writes_nothing(tmp_path, small_blocks, content, message):
    (tmp_path / "in").write_bytes(content)
    with pytest.raises(AlcembedError, match=message):
        stage.tokenize(tmp_path / "in", ENGLISH, tmp_path / "out", threads=2)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_never_overwrites_its_input(tmp_path):
    (tmp_path / "in").write_text("Text.")
    with pytest.raises(AlcembedError, match="is the input too"):
        stage.tokenize(tmp_path / "in", ENGLISH, tmp_path / "in")


def test_command_reads_stdin_with_any_line_ends():
    result = command("--language", "TR", stdin="\ufeffIRMAK akar.\r\n…\rİzmir".encode())
    assert (result.stdout.decode(), result.stderr) == ("ırmak akar\n\nizmir\n", b"")


def test_command_records_what_a_model_needs(tmp_path):
    settings = tokenizer_for("csb", "whitespace")
    arguments = ("--settings", settings.model_dump_json(), "--record", tmp_path / "record.json")
    assert command(*arguments, "-", stdin=b"Secret words\n").stdout == b"secret words\n"
    text = (tmp_path / "record.json").read_text("utf-8")
    record = json.loads(text)
    assert (record["settings"], record["lines"], record["tokens"]) == (settings.model_dump(), 1, 2)
    assert "l'eau" in record["probes"][0]["tokens"]
    assert "secret" not in text.lower()


def test_command_needs_a_language():
    assert command().stderr.startswith(b"error: Give either --language")

"""Stanza's own loading code, on a tiny model trained here and served from a loopback address."""

import hashlib
import json
import os
import random
import subprocess
import sys

import pytest

from alcembed.errors import AlcembedError
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer
from tests.support.dump_server import dump_server

stanza = pytest.importorskip("stanza")

# Not the words that a dictionary would find, so only this model gives them.
WORDS = ["我們在", "北", "京工作", "軟件", "歷史學", "的"]


def sentences(seed, count):
    draw = random.Random(seed)
    return [draw.choices(WORDS, k=draw.randint(3, 9)) for _ in range(count)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    import torch
    from stanza.models import tokenizer as training

    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("stanza")
    examples = sentences(0, 100)
    (folder / "text").write_text("\n\n".join("".join(s) + "。" for s in examples), "utf-8")
    labels = ("".join("0" * (len(word) - 1) + "1" for word in s) + "2" for s in examples)
    (folder / "labels").write_text("\n\n".join(labels))
    (folder / "multiword.json").write_text("[]")
    options = {
        "mwt_json_file": folder / "multiword.json",
        "txt_file": folder / "text",
        "label_file": folder / "labels",
        "dev_txt_file": folder / "text",
        "dev_label_file": folder / "labels",
        "save_dir": folder,
        "save_name": "tiny.pt",
        "lang": "zh-hant",
        "shorthand": "zh-hant_tiny",
        "steps": 40,
        "batch_size": 8,
        "max_seqlen": 40,
        "hidden_dim": 16,
        "lr0": 0.02,
        "device": "cpu",
    }
    training.main([f"--{name}={value}" for name, value in options.items()])
    return folder / "tiny.pt"


@pytest.fixture(scope="module")
def tokenizer(model):
    return Tokenizer(tokenizer_for("zh", model=str(model.parent)))


def test_segments_after_converting_to_one_script(tokenizer):
    assert tokenizer("我们在北京工作的软件。") == ["我們在", "北", "京工作", "的", "軟件"]


def test_a_line_does_not_depend_on_its_neighbours(tokenizer):
    texts = ["".join(words) for words in sentences(1, 20)]
    texts += ["", "。。", " 😀軟件\x85\0的 Well-known 3.5\u3000北", "<PAD>北", "軟件" * 900]
    lines = tokenizer.lines(texts)
    assert lines == [" ".join(tokenizer(text)) for text in texts]
    assert lines[-3] == "軟件 的 well-known 3.5 北"
    assert lines[-1].replace(" ", "") == texts[-1]


def test_token_longer_than_the_model_was_trained_on(tokenizer):
    assert tokenizer("軟件" + "x" * 700 + "軟件") == ["軟件", "x" * 700, "軟件"]


@pytest.mark.parametrize(("content", "message"), [(None, "holds 0"), (b"junk", "not a tokenizer")])
def test_missing_or_damaged_model(tmp_path, content, message):
    if content:
        (tmp_path / "model.pt").write_bytes(content)
    with pytest.raises(AlcembedError, match=f"{message}.*tokenizer: icu"):
        Tokenizer(tokenizer_for("zh", model=str(tmp_path)))


def test_fetches_by_name_once_and_then_works_offline(model, tmp_path):
    def alcembed(*arguments, cache, stdin=b""):
        variables = {
            "STANZA_RESOURCES_DIR": str(tmp_path / cache),
            "STANZA_RESOURCES_URL": server.url,
            "STANZA_RESOURCES_VERSION": "1",
        }
        call = [sys.executable, "-m", "alcembed", *arguments]
        return subprocess.run(
            call, env=os.environ | variables, cwd=tmp_path, input=stdin, capture_output=True
        )

    weights = model.read_bytes()
    packages = {
        "tokenize": {"gsd": {"md5": hashlib.md5(weights).hexdigest()}},
        "packages": {"default": {"tokenize": "gsd"}},
    }
    fetch = ("fetch_tokenizer", "--settings", tokenizer_for("zh").model_dump_json())
    with dump_server() as server:
        failed = alcembed(*fetch, "--output", "fetched", cache="login node")
        assert failed.stderr.splitlines()[-1].startswith(b"error: Could not download Stanza's")
        assert not (tmp_path / "fetched").exists()

        listing = {"url": server.url + "/{lang}/{filename}", "zh-hant": packages}
        server.files["/resources_1.json"] = json.dumps(listing).encode()
        server.files["/zh-hant/tokenize/gsd.pt"] = weights
        assert alcembed(*fetch, "--output", "fetched", cache="login node").returncode == 0

        server.requests.clear()
        arguments = ("tokenize", "--language", "zh", "--model", "fetched", "--threads", "2")
        result = alcembed(*arguments, cache="compute node", stdin="我们在北京工作。".encode())
        assert result.stdout.decode() == "我們在 北 京工作\n"
        assert not server.requests

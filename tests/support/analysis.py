"""A small made-up language, in which two parties use `bank` in different senses."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa

from alcembed.corpus.vocabulary import Vocabulary
from alcembed.model import folder as model_folder
from alcembed.text.probes import make_probes
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer

RIVER = ["river", "water", "fish", "boat", "shore", "mud"]
MONEY = ["money", "loan", "credit", "rate", "debt", "cash"]
COMMON = ["the", "of", "and", "people", "today", "large", "small", "here", "l'eau", "never"]
WORDS = [*COMMON, *RIVER, *MONEY, "bank"]
DIM = 8


def make_vectors():
    vectors = np.random.default_rng(0).normal(scale=0.4, size=(len(WORDS), DIM))
    vectors[:, 0] += 1
    vectors[np.isin(WORDS, RIVER), 1] += 2
    vectors[np.isin(WORDS, MONEY), 2] += 2
    return vectors.astype(np.float32)


def make_transform():
    return np.eye(DIM) + np.random.default_rng(1).normal(scale=0.03, size=(DIM, DIM))


def write_model(results, kind="fasttext", language="en"):
    folder, vectors = results / kind, make_vectors()
    folder.mkdir(parents=True)
    np.save(folder / model_folder.VECTORS_FILE, vectors)
    model_folder.write_transform(folder / model_folder.TRANSFORM_FILE, make_transform(), vectors)
    Vocabulary(pa.array(WORDS), np.arange(100, 100 - len(WORDS), -1)).save(folder)
    settings = tokenizer_for(language)
    tokenizer = {"settings": settings.model_dump(), "probes": make_probes(Tokenizer(settings))}
    record = {"format_version": 1, "kind": kind, "tokenizer": tokenizer}
    (folder / model_folder.RECORD_FILE).write_text(json.dumps(record))
    return results


def make_speeches(count=80):
    """Greens speak of rivers and Blues of money. Gender and age mean nothing."""
    rng, rows = np.random.default_rng(2), []
    for i in range(count):
        party = ("Blue", "Green")[i % 2]
        words = COMMON + 2 * (RIVER if party == "Green" else MONEY)
        parts = [" ".join(rng.choice(words, 10)) for _ in range(2 + i % 3)]
        rows.append(
            {
                "party": party,
                "gender": rng.choice(["F", "M"]),
                "age": int(rng.integers(25, 70)),
                "speaker": f"s{i % 20}",
                "date": f"2020-{1 + i * 4 // count:02}-{1 + i % 28:02}",
                "text": " Bank, ".join(parts) + ".",
            }
        )
    return pd.DataFrame(rows)

"""A small run with real stages from `encode` on. Its vectors come from an SVD, for speed."""

import json

import numpy as np

from alcembed.alc.fit import fit_transform
from alcembed.corpus.encode import encode
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model.export import ExportInputs, export
from alcembed.runtime.files import read_record, write_record
from alcembed.settings import AlcSettings, FastTextSettings, GloveSettings, UnseenSettings
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.validate import validate
from tests.support.corpora import encoded

KINDS = ("fasttext", "glove")
MARKUP = "</script><img/src=x>"
WORDS = ["law", "tax", MARKUP, "=1+1", "حرية", "自由", *(f"w{n}" for n in range(394))]


def walk_lines(lines=3000, seed=0, walk_seed=None):
    """Each word is followed by one of a few others, so that its contexts give it away.

    Another `walk_seed` gives other text in the same language.
    """
    rng = np.random.default_rng(seed)
    chances = 1 / np.arange(20, len(WORDS) + 20)
    followers = rng.choice(len(WORDS), (len(WORDS), 8), p=chances / chances.sum())
    rng = rng if walk_seed is None else np.random.default_rng(walk_seed)
    steps = [rng.integers(len(WORDS), size=lines)]
    for _ in range(14):
        steps.append(followers[steps[-1], rng.integers(8, size=lines)])
    return [[WORDS[word] for word in line] for line in np.transpose(steps)]


def svd_vectors(corpus, dim, window):
    ids, words = corpus.ids[:], len(corpus.vocabulary)
    counts = np.zeros((words, words))
    for distance in range(1, window + 1):
        known = (ids[:-distance] >= 0) & (ids[distance:] >= 0)
        np.add.at(counts, (ids[:-distance][known], ids[distance:][known]), 1)
    counts = np.sqrt(counts + counts.T)
    return np.linalg.svd(counts - counts.mean(axis=0))[0][:, :dim].astype(np.float32)


def make_work(folder, lines, min_count=5, dim=48, alc=None, unseen=0):
    encoded(folder, lines, min_count)
    if unseen:
        encode(
            folder / "tokens.txt", folder / "encoded", min_count, 1, UnseenSettings(share=unseen)
        )
    corpus = EncodedCorpus.open(folder / "encoded")
    for kind, settings, window in zip(
        KINDS, (FastTextSettings(dim=dim), GloveSettings(dim=dim)), (2, 3), strict=True
    ):
        (trained := folder / kind).mkdir()
        np.save(trained / "vectors.npy", svd_vectors(corpus, dim, window))
        np.save(trained / "subwords.npy", np.zeros((1, dim), np.float32))
        np.save(trained / "buckets.npy", np.zeros(1, np.int64))
        training = {"settings": settings.model_dump(), "seconds": 2.0, "threads": 1}
        write_record(trained / "training.json", training | {"loss": [3, 2], "method": "By SVD."})
        transform = folder / f"{kind}_transform.npz"
        fit_transform(folder / "encoded", trained, transform, alc or AlcSettings(window=2))
    files = [{"name": "enwiki-20240301-pages-articles.xml.bz2"}]
    text = {"articles": 77, "paragraphs": len(lines), "dropped": {"no_prose": 13}, "files": files}
    write_record(folder / "text.json", text)
    tokenizer = {"settings": {"language": "en", "name": "whitespace"}, "probes": []}
    write_record(folder / "tokens.json", tokenizer)


def publish(folder):
    """Export folder/work to folder/results."""
    work = folder / "work"
    for kind in KINDS:
        names = ("encoded", kind, f"{kind}_transform.npz", "text.json", "tokens.json")
        export(kind, "enwiki", ExportInputs(*(work / name for name in names)), folder / "results")


def make_run(folder, lines, **options):
    make_work(folder / "work", lines, **options)
    publish(folder)
    return folder


def validated(run, output, kinds=KINDS, **settings):
    models = [run / "results" / kind for kind in kinds]
    validate(run / "work/encoded", models, output, ValidationSettings(**settings))
    # Other languages' readers refuse NaN.
    json.dumps(record := read_record(output), allow_nan=False)
    return record

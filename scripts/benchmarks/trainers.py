"""Our trainers and their peers behind one call, which also scores the vectors."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath
from harness import ALCEMBED, HERE, ROOT, find_program, measure

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.alc.quality import ABOVE_MEDIAN, LOWER_QUARTILE, draw_held_out, judge
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.runtime.files import read_record, remove
from alcembed.settings import FastTextSettings, GloveSettings
from alcembed.validation.scores import score_analogies, score_similarity

OUR_SKIPGRAM, OUR_GLOVE = "alcembed skip-gram", "alcembed GloVe"
SKIPGRAM_PEERS = ("fasttext", "gensim")
GLOVE_PEERS = ("rsparse", "glove-python-binary")
EXACT_GLOVE = "exact_adagrad"
HELD_OUT = 2000


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_mb: float
    scores: dict[str, float]


def _command(
    name: str, prepared: Path, output: Path, passes: int, threads: int, seed: int
) -> list[object] | None:
    options = ["--output", output, f"--threads={threads}", "--settings"]
    if name == OUR_SKIPGRAM:
        settings = FastTextSettings(epochs=passes, seed=seed).model_dump_json()
        return [*ALCEMBED, "train_fasttext", prepared / "encoded", *options, settings]
    options += [GloveSettings(iterations=passes, seed=seed).model_dump_json()]
    options += ["--cooccurrences", prepared / "cooccurrences"]
    if name == OUR_GLOVE:
        return [*ALCEMBED, "train_glove", prepared / "encoded", *options]
    if name == "glove-python-binary":
        python = find_program("ALCEMBED_GLOVE_PYTHON")
        return python and [python, ROOT / "scripts/train_glove_reference.py", *options]
    if name == "rsparse" and not find_program("ALCEMBED_RSCRIPT"):
        return None
    return [sys.executable, HERE / "peers/train.py", name, prepared, output, passes, threads]


def train(
    name: str, prepared: Path, data: Path | None, passes: int, threads: int, seed: int = 1
) -> Result | None:
    """None if the trainer cannot be installed here."""
    output = prepared / "trained"
    remove(output)
    command = _command(name, prepared, output, passes, threads, seed)
    if command is None:
        return None
    usage, record = measure(*command), read_record(output / "training.json")
    corpus = EncodedCorpus.open(prepared / "encoded")
    words, vectors = corpus.vocabulary.words, np.load(output / "vectors.npy")

    pairs = {"WordSim-353": datapath("wordsim353.tsv"), "SimLex": datapath("simlex999.txt")}
    if data:
        pairs["MEN"] = data / "eval/men-3000.txt"
    scores = {k: score_similarity(Path(path), words, vectors)["score"] for k, path in pairs.items()}
    scores["Similarity"] = float(np.mean([*scores.values()]))
    analogies = score_analogies(Path(datapath("questions-words.txt")), words, vectors)
    for title, is_syntactic in (("Semantic", False), ("Syntactic", True)):
        rows = [
            row
            for name, row in analogies["sections"].items()
            if name.startswith("gram") == is_syntactic
        ]
        correct = sum(row["score"] * row["used"] for row in rows if row["used"])
        scores[title] = correct / max(sum(row["used"] for row in rows), 1)
    scores["Analogies"] = analogies["score"]
    if record["loss"] and name != OUR_SKIPGRAM:
        scores["Cost"] = record["loss"][-1]
    return Result(record["seconds"], usage.peak_mb, scores | _alc_scores(corpus, vectors))


def _alc_scores(corpus: EncodedCorpus, vectors: np.ndarray) -> dict[str, float]:
    """How well ALC rebuilds words that its fit did not see, both common and rare ones."""
    counts, means, scores = corpus.vocabulary.counts, context_means(corpus.ids, vectors, 5), {}
    equations = Equations.to_fit(vectors, means, counts)
    for prefix, band in (("", ABOVE_MEDIAN), ("Rare: ", LOWER_QUARTILE)):
        words = draw_held_out(counts, HELD_OUT, 1, band)
        transform = equations.without(vectors[words], means[words], counts[words]).solve()
        quality = judge(transform, words, means[words], vectors)
        scores[f"{prefix}ALC cosine"] = quality.mean_cosine
        scores[f"{prefix}Self-retrieval"] = quality.self_retrieval
    return scores

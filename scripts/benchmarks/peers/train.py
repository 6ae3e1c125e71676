"""Train one peer on a prepared folder, and write a trained folder as our own trainers do.

    python scripts/benchmarks/peers/train.py PEER PREPARED OUTPUT PASSES THREADS

`seconds` leaves out the reading of the vocabulary and of the co-occurrences, as ours does.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.runtime.files import write_record
from alcembed.settings import FastTextSettings, GloveSettings
from alcembed.training.fasttext.reference import FEWEST_THREADS

sys.path.insert(0, str(Path(__file__).parents[2]))
from train_glove_reference import read_matrix

SKIPGRAM, GLOVE = FastTextSettings(), GloveSettings()
Trained = tuple[np.ndarray, float, list[float]]


def fasttext(prepared: Path, corpus: EncodedCorpus, epochs: int, threads: int) -> Trained:
    from fasttext import train_unsupervised

    def timed(epochs: int) -> tuple[float, object]:
        started = time.perf_counter()
        model = train_unsupervised(
            str(prepared / "tokens.txt"),
            dim=SKIPGRAM.dim,
            ws=SKIPGRAM.window,
            neg=SKIPGRAM.negatives,
            minCount=corpus.record["min_count"],
            epoch=epochs,
            thread=max(threads, FEWEST_THREADS),
            verbose=0,
        )
        return time.perf_counter() - started, model

    set_up = timed(0)[0]
    seconds, model = timed(epochs)
    return np.array([model[word] for word in corpus.vocabulary.words]), seconds - set_up, []


def gensim(prepared: Path, corpus: EncodedCorpus, epochs: int, threads: int) -> Trained:
    from gensim.models import FastText

    model = FastText(
        sg=1,
        vector_size=SKIPGRAM.dim,
        window=SKIPGRAM.window,
        negative=SKIPGRAM.negatives,
        alpha=SKIPGRAM.learning_rate,
        sample=SKIPGRAM.subsample,
        ns_exponent=0.5,
        min_count=corpus.record["min_count"],
        workers=threads,
    )
    tokens = str(prepared / "tokens.txt")
    model.build_vocab(corpus_file=tokens)
    started = time.perf_counter()
    model.train(corpus_file=tokens, total_words=model.corpus_total_words, epochs=epochs)
    seconds = time.perf_counter() - started
    return model.wv[corpus.vocabulary.words], seconds, []


def rsparse(prepared: Path, corpus: EncodedCorpus, iterations: int, threads: int) -> Trained:
    matrix = read_matrix(prepared / "cooccurrences", upper_triangle=False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        matrix.row.tofile(folder / "rows")
        matrix.col.tofile(folder / "columns")
        matrix.data.tofile(folder / "counts")
        numbers = map(str, (matrix.shape[0], matrix.nnz, GLOVE.dim, iterations, threads))
        script = Path(__file__).with_name("rsparse.R")
        subprocess.run([os.environ["ALCEMBED_RSCRIPT"], script, folder, *numbers], check=True)
        vectors = np.fromfile(folder / "vectors", np.float32).reshape(-1, GLOVE.dim)
        return vectors, float((folder / "seconds").read_text()), []


def exact_adagrad(prepared: Path, corpus: EncodedCorpus, iterations: int, threads: int) -> Trained:
    from exact_adagrad import train

    matrix = read_matrix(prepared / "cooccurrences", upper_triangle=False)
    started = time.perf_counter()
    vectors, costs = train(matrix, GLOVE, iterations, threads)
    return vectors, time.perf_counter() - started, costs


def main(peer: str, prepared: Path, output: Path, passes: int, threads: int) -> None:
    train = {each.__name__: each for each in (fasttext, gensim, rsparse, exact_adagrad)}[peer]
    corpus = EncodedCorpus.open(prepared / "encoded")
    vectors, seconds, loss = train(prepared, corpus, passes, threads)
    write_record(output / "training.json", {"seconds": seconds, "loss": loss})
    np.save(output / "vectors.npy", vectors)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:4]), *map(int, sys.argv[4:6]))

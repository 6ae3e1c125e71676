"""Training with the `fasttext` package, into the same files as our own trainer writes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.corpus.keep_out import training_text
from alcembed.errors import AlcembedError, import_extra
from alcembed.model.folder import BUCKETS_FILE, OUTPUTS_FILE, SUBWORDS_FILE, VECTORS_FILE
from alcembed.model.ngrams import ngram_buckets
from alcembed.runtime.files import remove
from alcembed.runtime.snapshots import Position
from alcembed.settings import FastTextSettings
from alcembed.training.loop import TrainingJob, open_for_training, write_trained

METHOD = "The skip-gram model was trained with the fastText library itself."
# Each of fastText's threads initialises a tenth of the input matrix, and the eleventh what is left
# over. With fewer, the rest holds whatever was in the memory. They can share any number of cores.
FEWEST_THREADS = 11


def train_with_fasttext(
    encoded: Path, tokens: Path, output: Path, settings: FastTextSettings, job: TrainingJob
) -> None:
    fasttext = import_extra("fasttext", "reference", "fasttext.engine: reference")
    corpus = open_for_training(encoded, output, settings.dim, job)
    started = time.perf_counter()
    try:
        with _training_file(corpus, tokens, output) as text:
            model = fasttext.train_unsupervised(
                str(text),
                model="skipgram",
                dim=settings.dim,
                ws=settings.window,
                neg=settings.negatives,
                epoch=settings.epochs,
                lr=settings.learning_rate,
                t=settings.subsample,
                minn=settings.min_ngram,
                maxn=settings.max_ngram,
                bucket=settings.buckets,
                minCount=corpus.record["min_count"],
                thread=max(job.threads, FEWEST_THREADS),
                verbose=2 if sys.stderr.isatty() else 1,
            )
    except (RuntimeError, ValueError) as error:
        raise AlcembedError(f"fastText failed on {tokens}: {error}") from error
    position = Position(seconds=time.perf_counter() - started)

    # fastText orders its words otherwise, and adds `</s>`.
    words = corpus.vocabulary.words
    rows = np.array([model.get_word_id(word) for word in words])
    if (rows < 0).any():
        raise AlcembedError(
            f"fastText did not keep the word {words[rows.argmin()]!r}. "
            f"Check that {encoded} was made from {tokens}."
        )
    buckets = np.unique(ngram_buckets(words, settings).items)
    # The model's own accessors would copy the whole matrix of buckets.
    inputs, outputs = np.asarray(model.f.getInputMatrix()), np.asarray(model.f.getOutputMatrix())
    arrays = {
        VECTORS_FILE: np.array([model.get_word_vector(word) for word in words]),
        SUBWORDS_FILE: inputs[len(outputs) + buckets],
        BUCKETS_FILE: buckets,
        OUTPUTS_FILE: outputs[rows],
    }
    write_trained(output, corpus, arrays, settings, job, position, METHOD)


@contextmanager
def _training_file(corpus: EncodedCorpus, tokens: Path, output: Path) -> Iterator[Path]:
    """fastText reads a whole file, so it gets a copy without the text that is kept unseen."""
    if (unseen := corpus.unseen()) is None:
        yield tokens
        return
    # A fixed name lets the next attempt replace what a killed one left.
    copy = output.with_name(f".partial.{output.name}.txt")
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        with copy.open("wb") as file:
            file.writelines(training_text(tokens, unseen.spans))
        yield copy
    finally:
        remove(copy)

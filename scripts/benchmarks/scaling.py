"""What limits each stage on many cores: its serial share, GloVe's balance and skip-gram's bytes.

A stage's serial share is the part of its CPU time that the main thread takes, while a pool of
threads does the rest. It can be measured on any number of cores.
"""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from harness import MIN_COUNT, argument_parser, prepare, print_table

from alcembed.alc.means import context_means
from alcembed.corpus.encode import encode
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.settings import FastTextSettings, GloveSettings
from alcembed.training.fasttext.frequent import STEPS_A_SETTLING
from alcembed.training.fasttext.train import SkipGramTrainer
from alcembed.training.glove.cells import Cooccurrences
from alcembed.training.glove.count import count_cooccurrences
from alcembed.training.glove.schedule import level_visits

HOT_ROWS = 1000


def serial_share(work: Callable[..., Any], *arguments: Any, **options: Any) -> list[str]:
    main, whole = time.thread_time(), time.process_time()
    work(*arguments, **options)
    main, whole = time.thread_time() - main, time.process_time() - whole
    return [work.__name__, f"{whole:.1f}", f"{main / whole:.0%}"]


def glove_speed_up(counts: Cooccurrences, threads: int) -> float:
    """What the rounds allow, each of which waits for its longest task."""
    visits = np.diff(counts.tiles) @ level_visits(GloveSettings())
    groups = np.arange(len(visits))
    rounds = visits[groups, (groups + groups[:, None]) % len(groups)]
    return visits.sum() / sum(np.bincount(groups % threads, each).max() for each in rounds)


def skipgram_traffic(corpus: EncodedCorpus) -> list[str]:
    """For one token of one epoch: the bytes of rows that it writes, and its writes to hot rows."""
    with ThreadPoolExecutor(1) as pool:
        trainer = SkipGramTrainer(corpus, FastTextSettings(), pool)
    visits, model = corpus.vocabulary.counts * trainer.keep, trainer.model
    each = np.repeat(visits, np.diff(model.parts.starts))
    writes = np.bincount(model.parts.rows, each, len(trainer.rows))
    writes[model.first_output :] = visits

    frequent, settlings = trainer.frequent, len(trainer.stretches) / STEPS_A_SETTLING
    np.add.at(writes, frequent.whole.rows[: frequent.whole.starts[frequent.count]], settlings)
    writes[model.first_output - 2 * frequent.count : model.first_output] += settlings
    writes /= corpus.record["tokens"]
    hot = np.sort(writes)[-HOT_ROWS:].sum()
    return [f"{writes.sum() * trainer.rows[0].nbytes:,.0f}", f"{hot:.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--tokens", type=Path, help="a tokenised corpus, instead of the English")
    parser.add_argument("--min-count", type=int, default=MIN_COUNT)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        encoded, counted = Path(scratch) / "encoded", Path(scratch) / "cooccurrences"
        tokens = options.tokens or prepare(options.data, Path(scratch)) / "tokens.txt"
        threads = options.threads
        rows = [
            serial_share(encode, tokens, encoded, options.min_count, threads),
            serial_share(count_cooccurrences, encoded, counted, 5, threads=threads),
        ]
        corpus, counts = EncodedCorpus.open(encoded), Cooccurrences.open(counted)
        vectors = np.ones((len(corpus.vocabulary), GloveSettings().dim), np.float32)
        rows.append(serial_share(context_means, corpus.ids, vectors, 5, threads))
        print_table(["Stage", "CPU seconds", "Serial share"], rows)
        allowed = ([each, f"{glove_speed_up(counts, each):.1f}"] for each in (16, 32, 64))
        print_table(["Threads", "GloVe's greatest speed-up"], allowed)
        columns = ["Skip-gram's bytes a token", f"Writes a token to the {HOT_ROWS:,} busiest rows"]
        print_table(columns, [skipgram_traffic(corpus)])


if __name__ == "__main__":
    main()

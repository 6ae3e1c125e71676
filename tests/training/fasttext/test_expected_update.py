"""Batches of blocks, which are each other's negatives, have fastText's expected gradient."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus
from alcembed.model.folder import BUCKETS_FILE, OUTPUTS_FILE, SUBWORDS_FILE, VECTORS_FILE
from alcembed.model.ngrams import ngram_buckets
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.train import SkipGramTrainer
from tests.support.corpora import encoded, topic_lines

SETTINGS = FastTextSettings(dim=8, window=3, negatives=4, subsample=5e-3, learning_rate=2e-5)


def plain_pass(corpus, arrays, rng):
    """fastText's pass, pair by pair, at a rate of one from fixed weights: all vectors' moves."""
    counts, vectors, outputs = corpus.vocabulary.counts, arrays[VECTORS_FILE], arrays[OUTPUTS_FILE]
    ratio = SETTINGS.subsample * corpus.record["tokens"] / counts
    keep, noise = np.sqrt(ratio) + ratio, np.sqrt(counts) / np.sqrt(counts).sum()
    ids, pairs = corpus.ids[:], []
    for line in np.split(ids, np.flatnonzero(ids == LINE_END)):
        kept = [w for w in line if w not in (LINE_END, UNKNOWN) and rng.random() < keep[w]]
        for place, word in enumerate(kept):
            radius = rng.integers(1, SETTINGS.window + 1)
            near = kept[max(place - radius, 0) : place] + kept[place + 1 : place + radius + 1]
            pairs += [(word, context) for context in near]
    gradients, output_moves = np.zeros(vectors.shape), np.zeros(outputs.shape)
    drawn = rng.choice(len(counts), (len(pairs), SETTINGS.negatives), p=noise)
    for (word, context), negatives in zip(pairs, drawn, strict=True):
        for target, label in [(context, 1), *((n, 0) for n in negatives if n != context)]:
            step = label - 1 / (1 + np.exp(-vectors[word] @ outputs[target]))
            gradients[word] += step * outputs[target]
            output_moves[target] += step * vectors[word]

    # A word's gradient goes whole to its own row and each n-gram's, and its vector is their mean.
    ngrams = ngram_buckets(corpus.vocabulary.words, SETTINGS)
    uses = np.zeros((len(counts), len(arrays[BUCKETS_FILE])))
    owners = np.repeat(np.arange(len(counts)), ngrams.lengths)
    np.add.at(uses, (owners, np.searchsorted(arrays[BUCKETS_FILE], ngrams.items)), 1)
    subword_moves = uses.T @ gradients
    return {
        VECTORS_FILE: (gradients + uses @ subword_moves) / (1 + ngrams.lengths[:, None]),
        SUBWORDS_FILE: subword_moves,
        OUTPUTS_FILE: output_moves,
    }


def test_the_mean_update_is_that_of_a_skip_gram_pair_by_pair(tmp_path):
    corpus = EncodedCorpus.open(encoded(tmp_path, topic_lines(words=60, lines=40), min_count=2))
    rng, draws = np.random.default_rng(0), 200
    with ThreadPoolExecutor(1) as pool:
        trainer, ours = SkipGramTrainer(corpus, SETTINGS, pool), []
        trainer.rows[:, : SETTINGS.dim] = rng.normal(0, 0.7, (len(trainer.rows), SETTINGS.dim))
        start, before = trainer.rows.copy(), trainer.arrays()
        plain = [plain_pass(corpus, before, rng) for _ in range(draws)]
        for step in range(draws):
            trainer.rows[:] = start
            trainer.train_ids(corpus.ids[:], step, SETTINGS.learning_rate, setback=0.0)
            after = trainer.arrays()
            ours.append({k: (after[k] - before[k]) / SETTINGS.learning_rate for k in plain[0]})

    for key in plain[0]:
        theirs, mine = (np.array([each[key] for each in moves]) for moves in (plain, ours))
        gap = np.linalg.norm(mine.mean(axis=0) - theirs.mean(axis=0))
        chance = np.sqrt((mine.var(axis=0) + theirs.var(axis=0)).sum() / draws)
        # The second bound keeps chance from hiding a gap that matters.
        assert gap < 1.25 * chance < 0.08 * np.linalg.norm(theirs.mean(axis=0))

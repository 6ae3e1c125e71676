import numpy as np
import pytest

from alcembed.kernels.rows import zero_rows
from alcembed.model.ngrams import ngram_buckets
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.frequent import MOST_SHARERS, STEPS_A_SETTLING, FrequentWords
from alcembed.training.fasttext.shared_rows import share_rows

# All have the n-gram `<ab`, and otherwise themselves and five n-grams of their own.
WORDS = [f"ab{letter}" for letter in "cdefghijklmnopqrstuvwxyz0123456789"]
SHARED_ROW = 1


def frequent_words(count):
    """The words, their parts' rows and their current vectors, all at zero."""
    whole, parts = share_rows(ngram_buckets(WORDS, FastTextSettings()))
    rows, first = zero_rows(len(parts.sizes) + 2 * count, 1), len(parts.sizes)
    return FrequentWords(rows, first, count, whole), rows[:first, 0], rows[first:, 0][:count]


def test_settling_hands_each_part_the_words_whole_move_once():
    frequent, parts, current = frequent_words(2)
    current[0] = 1
    for _ in range(2):
        frequent.settle()
        assert parts.tolist() == [6, 1, *[0] * (len(WORDS) - 1)]
        assert current == pytest.approx([1, 1 / 7])


def test_a_part_takes_a_bounded_sum_of_the_moves_of_many_words():
    frequent, parts, current = frequent_words(30)
    current[:] = 1
    frequent.settle()
    assert parts[SHARED_ROW] == pytest.approx(MOST_SHARERS)


def test_successive_steps_settle_every_word_in_turn():
    frequent, parts, current = frequent_words(30)
    current[:] = 1
    for step in range(STEPS_A_SETTLING):
        frequent.settle(step + 5)
        assert np.sum(parts == 6) == 30 * (step + 1) // STEPS_A_SETTLING


def test_only_frequent_words_train_as_one_row():
    frequent, *_ = frequent_words(3)
    assert np.diff(frequent.parts.starts).tolist() == [1] * 3 + [2] * (len(WORDS) - 3)

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from alcembed.corpus.distinct_words import DistinctWords
from alcembed.corpus.token_spans import split_block


def contents(table):
    rows = pa.concat_tables(table.tables()).to_pylist()
    return {row["number"]: row["word"] for row in rows}, {row["word"]: row["count"] for row in rows}


def test_many_threads_count_and_number_words_of_any_length_exactly():
    rng = np.random.default_rng(0)
    # With so few letters, many words differ only in their last byte, or only in their length.
    words = [bytes(rng.choice([0, 255], n).tolist()) for n in rng.integers(1, 26, 8000)]
    words.append(b"a" * 100_000)
    blocks = [[words[n] for n in rng.integers(len(words), size=3000)] for _ in range(16)] + [words]
    table = DistinctWords()
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(table.add, [b" ".join(block) + b" " for block in blocks]))
    spelling, counts = contents(table)
    assert counts == Counter(word for block in blocks for word in block)
    assert [[spelling[n] for n in each.tolist()] for each in numbers] == blocks
    assert max(spelling) < table.limit


def test_words_of_the_same_hash_stay_apart():
    block = b"".join(b"%07d " % number for number in range(1_000_000))
    for tokens in split_block(block)[1]:
        tokens.sort(order="hash")
        if len(same := np.flatnonzero(np.diff(tokens["hash"]) == 0)):
            break
    first, second = (block[start : start + 7] for start in tokens["start"][same[0] : same[0] + 2])
    table = DistinctWords()
    table.add(b" ".join([first, second, first, b""]))
    assert contents(table)[1] == {first: 2, second: 1}

"""Small generated corpora, and plain ways to compute what the kernels compute."""

from collections import Counter

import numpy as np

from alcembed.corpus.encode import encode
from alcembed.corpus.encoded import EncodedCorpus

STEMS = ["kelb", "ħobż", "вода", "水", "𐌰𐌱", "null", "nan", "l'eau", "1,000", "aaaaaa"]


def topic_lines(words=600, lines=1500, topics=6, seed=0):
    """Zipfian text in which word n keeps company with the words of topic n % topics."""
    rng = np.random.default_rng(seed)
    names = np.array([f"{STEMS[n % len(STEMS)]}{n}" for n in range(words)])
    result = []
    for _ in range(lines):
        members = names[rng.integers(topics) :: topics]
        chances = 1 / np.arange(3, len(members) + 3)
        line = list(rng.choice(members, rng.integers(1, 40), p=chances / chances.sum()))
        line.insert(rng.integers(len(line)), f"rare{rng.integers(10**9)}")
        result.append(line)
    return result


def topic_of(word, topics=6):
    stem = next(stem for stem in STEMS if word.startswith(stem))
    return int(word.removeprefix(stem)) % topics


def share_of_neighbors_in_topic(words, vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -1)
    topics = np.array([topic_of(word) for word in words])
    return np.mean(topics == topics[cosines.argmax(axis=1)])


def encoded(folder, lines, min_count=2):
    """Encode `lines` into folder/encoded."""
    folder.mkdir(exist_ok=True)
    tokens = folder / "tokens.txt"
    tokens.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    encode(tokens, folder / "encoded", min_count, threads=2)
    return folder / "encoded"


def plain_cooccurrences(lines, folder, window):
    ids = EncodedCorpus.open(folder).vocabulary.ids
    counts = Counter()
    for line in lines:
        known = [ids[word] for word in line if word in ids]
        for place, word in enumerate(known):
            for distance, other in enumerate(known[place + 1 : place + 1 + window], start=1):
                counts[word, other] += 1 / distance
                counts[other, word] += 1 / distance
    return counts


def tile_cells(counts, group, context_group):
    """(word, context, log count) for each cell of a tile."""
    groups, starts = len(counts.tiles), counts.tiles[group, context_group]
    return [
        (word * groups + group, context * groups + context_group, log_count)
        for word, context, log_count in counts.map_cells()[starts[0] : starts[-1]].tolist()
    ]

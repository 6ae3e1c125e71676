"""Noticing that a model is of another language than the documents."""

import numpy as np
import stopwordsiso

from alcembed.analysis.corpus import Corpus
from alcembed.analysis.space import largest
from alcembed.errors import AlcembedError

# A large vocabulary knows many foreign words, but only as rare ones. So the test is whether the
# documents' commonest words are common in the model.
COMMONEST_IN_CORPUS = 200
COMMON_IN_MODEL = 10_000
FEWEST_TO_JUDGE = 30
FOREIGN_BELOW = 0.15
DOUBTFUL_BELOW = 0.75


def require_same_language(corpus: Corpus) -> None:
    commonest = largest(corpus.counts.astype(float), COMMONEST_IN_CORPUS)
    ranks = corpus.word_ids[commonest]
    familiar = np.mean((ranks >= 0) & (ranks < COMMON_IN_MODEL))
    if familiar >= DOUBTFUL_BELOW or len(commonest) < FEWEST_TO_JUDGE:
        return
    # A special subject or a small model lowers that share too, and stop words tell them apart.
    words = {corpus.types[i] for i in commonest}
    shares = {
        code: len(words & stopwordsiso.stopwords(code)) / len(words)
        for code in sorted(stopwordsiso.langs())
    }
    own, likeliest = corpus.space.language, max(shares, key=shares.__getitem__)
    own_share = shares.get(own, familiar / 2)
    is_other = shares[likeliest] > max(2 * own_share, 0.2)
    if is_other or (familiar < FOREIGN_BELOW and own_share < FOREIGN_BELOW):
        raise AlcembedError(
            f"The model is for `{own}`, but the documents look like "
            f"{f'`{likeliest}`' if is_other else 'another language'}: only {familiar:.0%} of their "
            "commonest words are common in it. Load a model of their language "
            "(or pass --no-check-language or check_language=False)."
        )

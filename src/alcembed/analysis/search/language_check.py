"""Noticing that a model is of another language than the documents."""

import numpy as np
import stopwordsiso

from alcembed.analysis.search.corpus import Corpus
from alcembed.errors import AlcembedError
from alcembed.model.nearest import largest

# A large vocabulary knows many foreign words, but only as rare ones. So the test is whether the
# documents' commonest words are common in the model.
COMMONEST_IN_CORPUS = 200
COMMON_IN_MODEL = 10_000
FEWEST_TO_JUDGE = 20
FOREIGN_BELOW = 0.2
DOUBTFUL_BELOW = 0.75


def require_same_language(corpus: Corpus) -> None:
    ranked = largest(corpus.counts.astype(float), 10 * COMMONEST_IN_CORPUS)
    # Numbers are the same in every language.
    commonest = [i for i in ranked if corpus.types[i][0].isalpha()][:COMMONEST_IN_CORPUS]
    if len(commonest) < FEWEST_TO_JUDGE:
        return
    ranks = corpus.word_ids[commonest]
    familiar = np.mean((ranks >= 0) & (ranks < COMMON_IN_MODEL))
    if familiar >= DOUBTFUL_BELOW:
        return
    # A special subject or a small model lowers that share too, and stop words tell them apart.
    words, own = {corpus.types[i] for i in commonest}, corpus.space.language
    stops = {code: words & _stop_words(corpus, code) for code in sorted(stopwordsiso.langs())}
    likeliest = max(stops, key=lambda code: len(stops[code]))
    known = {corpus.types[i] for i in commonest if corpus.word_ids[i] >= 0}
    ours, theirs = stops.get(own, known), stops[likeliest]
    is_other = len(theirs - ours) > max(3 * len(ours - theirs), len(words) / 8)
    if is_other or (familiar < FOREIGN_BELOW and len(ours) < FOREIGN_BELOW * len(words)):
        raise AlcembedError(
            f"The model is for `{own}`, but the documents look like "
            f"{f'`{likeliest}`' if is_other else 'another language'}: only {familiar:.0%} of their "
            "commonest words are common in it. Load a model of their language "
            "(or pass --no-check-language or check_language=False)."
        )


def _stop_words(corpus: Corpus, language: str) -> set[str]:
    return set(corpus.normalize("\n".join(stopwordsiso.stopwords(language))).split("\n"))

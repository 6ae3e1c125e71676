"""Neighbours of which no two are forms of one word."""

from collections.abc import Callable

import Stemmer

from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.nearest import Floats, Indices, cosines
from alcembed.model.space import WordSpace

_STEMMED_AS = {"simple": "en", "nn": "no", "arz": "ar", "sh": "sr", "hr": "sr", "bs": "sr"}
_FORMS_A_STEM = 4


def nearest_stems(
    space: WordSpace, query: Floats, n: int, among: Indices | None = None, but: str = ""
) -> dict[int, list[str]]:
    """The row of the nearest word of each of `n` stems, with the other forms passed on the way.

    Forms of the word `but` are left out.
    """
    require_at_least(1, n=n)
    stem, count = _stemmer(space), _FORMS_A_STEM * n
    while True:
        [ids] = space.nearest_ids(query[None], count, among)
        stems: dict[str, list[int]] = {}
        for i in ids[ids >= 0].tolist():
            key = stem(space.words[i])
            if key not in stems and len(stems) == n:
                break
            if key != stem(but):
                stems.setdefault(key, []).append(i)
        if len(stems) == n or len(ids) < count or (ids < 0).any():
            return {first: [space.words[i] for i in rest] for first, *rest in stems.values()}
        count *= _FORMS_A_STEM


def nearest_by_stem(space: WordSpace, query: str | Floats, n: int) -> list[tuple[str, float, str]]:
    """Like `WordSpace.nearest`, with each word's other forms."""
    vector, own = (space.vector(query), query) if isinstance(query, str) else (query, "")
    return [
        (space.words[i], float(cosines(space.vectors[i], vector)), ", ".join(forms))
        for i, forms in nearest_stems(space, vector, n, but=own).items()
    ]


def _stemmer(space: WordSpace) -> Callable[[str], str]:
    language = space.language
    try:
        snowball = Stemmer.Stemmer(_STEMMED_AS.get(language, language)).stemWord
    except KeyError:
        known = ", ".join(name for name in Stemmer.algorithms() if "porter" not in name)
        raise AlcembedError(
            f"There is no stemmer for `{language}`, so leave out stem. Snowball has: {known}."
        ) from None

    def stem(word: str) -> str:
        # Snowball cuts `libertades` to `libertad`, and that word in turn to `libert`.
        cut = snowball(space.tokenizer.normalize(word))
        return str(snowball(cut) if cut in space.ids else cut)

    return stem

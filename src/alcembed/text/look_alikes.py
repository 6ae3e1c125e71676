"""Letters typed for their twins in another alphabet, such as a Latin `o` in a Russian word."""

import icu
import numpy as np

from alcembed.text.characters import Codes, table_of
from alcembed.text.folds import Fold

_NO_LETTER, _FOREIGN, _MARK, _OWN, _LOOK_ALIKE = range(5)


class LookAlikes:
    """They are replaced in a word whose other letters are all of the language's alphabet."""

    def __init__(self, folds: tuple[Fold, ...]) -> None:
        sources = [ord(fold.source) for fold in folds]
        self._twins = np.zeros(max(sources) + 1, np.uint32)
        self._twins[sources] = [ord(fold.target) for fold in folds]
        script = icu.Script.getScript(folds[0].target).getShortName()
        self._classes = table_of(
            (_FOREIGN, "[:L:]"),
            (_MARK, r"[[:M:][:Default_Ignorable_Code_Point:]-[\u200b]]"),
            (_OWN, f"[[:{script}:]&[:L:]]"),
            (_LOOK_ALIKE, f"[{''.join(map(chr, sources))}]"),
        )

    def replace(self, codes: Codes) -> Codes:
        classes = self._classes.take(codes)
        # Nearly all letters are the language's own, so the words are found from the rest.
        places = np.flatnonzero(classes != _OWN)
        classes = classes[places]
        if not (is_found := classes == _LOOK_ALIKE).any():
            return codes
        words = np.cumsum(classes == _NO_LETTER)
        is_mixed = np.zeros(words[-1] + 1, np.bool_)
        is_mixed[0] = places[0] > 0
        is_mixed[words[np.diff(places, append=len(codes)) > 1]] = True
        is_mixed[words[classes == _FOREIGN]] = False
        found = places[is_found][is_mixed[words[is_found]]]
        codes = codes.copy()
        codes[found] = self._twins[codes[found]]
        return codes

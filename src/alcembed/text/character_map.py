"""Replacing each character of a text by none, one or several, with one look-up."""

import numpy as np

from alcembed.text.characters import SPACE, Codes, ranges_of

_DROPPED = r"[[:Default_Ignorable_Code_Point:]-[\u200b-\u200d]]"
# The libraries that see the text next stop at a null, and differ on what a space is.
_BLANKED = r"[[:Cc:][:White_Space:]-[\u000a]]"
_SURROGATES = slice(0xD800, 0xE000)
# From here on, an entry is no code point but the number of a form, of which the first is empty.
_FORMS = 0x110000


class CharacterMap:
    """Beside the `replacements`, invisible characters go and every kind of space becomes plain."""

    def __init__(self, replacements: dict[int, str]) -> None:
        forms = sorted({"", *(form for form in replacements.values() if len(form) != 1)})
        numbers = {form: _FORMS + row for row, form in enumerate(forms)}
        self._forms = np.array(forms).view(np.uint32).reshape(len(forms), -1)
        self._table = np.arange(_FORMS, dtype=np.uint32)
        self._table[list(replacements)] = [numbers.get(f) or ord(f) for f in replacements.values()]
        self._table[_SURROGATES] = SPACE
        for unicode_set, entry in ((_DROPPED, numbers[""]), (_BLANKED, SPACE)):
            for first, last in ranges_of(unicode_set):
                self._table[first : last + 1] = entry

    def apply(self, codes: Codes) -> Codes:
        codes = self._table.take(codes)
        highest = codes.max(initial=0)
        if highest > _FORMS:
            places = np.flatnonzero(codes > _FORMS)
            forms = self._forms[codes[places] - _FORMS]
            rows, columns = forms.nonzero()
            codes = np.insert(codes, places[rows], forms[rows, columns])
        return codes if highest < _FORMS else codes[codes < _FORMS]

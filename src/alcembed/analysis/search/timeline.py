"""Where periods, dates and years lie in time, for rolling groups and for plots."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from alcembed.analysis.search.dates import PERIODS
from alcembed.documents.formats import name_key
from alcembed.model.nearest import Floats

# Numbers with fewer values than this may be codes, unless they are years.
_FEWEST_ON_A_SCALE = 7
_MONTHS = {"": 1, "Q": 3, "H": 6}


@dataclass(frozen=True)
class Timeline:
    """`steps` count in the values' own periods. `places` are dates, or the numbers themselves."""

    steps: Floats
    places: np.ndarray

    @classmethod
    def of(cls, values: pd.Series) -> Self | None:
        """None if the values are labels without a place in time."""
        texts = values.astype(str)
        if values.dtype.kind in "iuf" or texts.str.fullmatch(r"\d{4}").all():
            numbers = values.astype(float)
            is_scale = name_key(values.name) in PERIODS or numbers.between(1000, 2200).all()
            if is_scale or numbers.nunique() >= _FEWEST_ON_A_SCALE:
                return cls(numbers.to_numpy(), numbers.to_numpy())
            return None
        for letter, months in _MONTHS.items():
            parts = texts.str.extract(rf"^(\d{{4}})-{letter}(\d\d?)$").astype(float)
            if parts[1].between(1, 12 // months).all():
                since = (12 * (parts[0] - 1970) + months * (parts[1] - 1)).to_numpy(int)
                return cls(since / months, since.astype("datetime64[M]").astype("datetime64[D]"))
        weekly = texts.str.fullmatch(r"\d{4}-W\d\d").all()
        written, form = (texts + "-1", "%G-W%V-%u") if weekly else (texts.str[:10], "%Y-%m-%d")
        days = pd.to_datetime(written, format=form, errors="coerce").to_numpy("datetime64[D]")
        if np.isnat(days).any():
            return None
        return cls(days.astype(int) // (7 if weekly else 1) * 1.0, days)

"""A table of speakers and days in the made-up language, into which changes can be planted."""

import numpy as np
import pandas as pd

from tests.support.analysis import COMMON, MONEY, RIVER


def make_table(count=240, words=40):
    """Column a is the speaker and b the day. No label changes the text."""
    rng = np.random.default_rng(4)
    speakers, days = rng.integers(24, size=count), np.sort(rng.integers(28, size=count))
    sides = rng.choice(COMMON + RIVER + MONEY, (count, 2, words))
    return pd.DataFrame(
        {
            "id": range(count),
            "a": [f"s{speaker}" for speaker in speakers],
            "b": [f"2020-{1 + day // 4:02}-{1 + day % 4:02}" for day in days],
            "born": 1950 + speakers * 7 // 3 % 15,
            "party": np.where(speakers % 2, "R", "D"),
            "post": days >= 12,
            "coin": rng.integers(2, size=count),
            "text": [" bank ".join(map(" ".join, pair)) for pair in sides],
        }
    )


def plant(table, is_changed):
    rng = np.random.default_rng(0)

    def changed(text):
        words = np.array(text.split(), object)
        distances = np.abs(np.arange(len(words)) - list(words).index("bank"))
        words[is_changed(distances) & (distances > 0) & (rng.random(len(words)) < 0.3)] = "loan"
        return " ".join(words)

    return table.assign(text=table.text.mask(table.party == "R", table.text.map(changed)))

"""The sentences of a methods paragraph that say where a table's statistics come from."""

import pandas as pd

from alcembed.runtime.files import Record

_NET = "The specific figures are net of the difference that the groups show in their other text."
_COSINES = "Cosines are corrected for the noise in each group's mean."


def inference_sentences(settings: Record, table: pd.DataFrame, level: float) -> list[str]:
    """One for each column that has values. `settings` are the arguments of the analysis."""
    if "seed" not in settings:
        return []
    is_plain = not (settings.get("cluster") or settings.get("absorb"))
    default = "stata" if is_plain and "formula" in settings else "design"
    as_stata = (settings.get("correction") or default) == "stata"
    tests = f"{settings.get('permutations', 0):,} random sign flips by cluster"
    intervals = "a jackknife" if as_stata else "inverting the sign-flip test"
    if "similarity_debiased" in table:
        intervals = f"a wild cluster bootstrap of {settings['bootstraps']:,} draws"
    elif as_stata and "estimate" in table:
        tests = intervals = "the t distribution, with robust standard errors as in Stata"
    elif "q_value" in table:
        tests += ", and from more draws where they are very small"
    sentences = {
        "squared_norm_debiased": "We report each coefficient's squared norm, debiased for sampling "
        "noise (Green et al., doi:10.1017/pan.2024.22).",
        **dict.fromkeys(("specific_norm", "specific_estimate", "specific_f_ratio"), _NET),
        **dict.fromkeys(("similarity_debiased", "ratio_debiased"), _COSINES),
        "p_value": f"The p-values come from {tests}.",
        "q_value": "The q-values control the false discovery rate.",
        "ci_low": f"The {100 * level:g}% intervals come from {intervals}.",
    }
    return [text for name, text in sentences.items() if name in table and table[name].notna().any()]

"""What each term of a formula stands for: its covariates, their levels and reference levels."""

import re
from collections.abc import Callable
from typing import Any

from alcembed.analysis.results.labels import Part

_CODED = re.compile(r"C\(`?([^,()`]+)`?(?:,.*)?\)")


def parts_of(spec: Any, shown: Callable[[str], str]) -> list[tuple[Part, ...]]:
    """For each column of a Formulaic model, a part for each factor that it is the product of."""
    known = dict[str, Part]()
    for factor in spec.factors:
        coded = _CODED.fullmatch(factor.expr)
        name = coded[1] if coded else shown(factor.expr)
        known[factor.expr] = Part(name)
        levels = spec.encoder_state.get(factor.expr, (None, {}))[1].get("categories", [])
        contrasts = {level: f"{factor.expr}[T.{level}]" for level in levels}
        lost = [k for k, own in contrasts.items() if not any(own in c for c in spec.column_names)]
        for level, contrast in contrasts.items():
            known[contrast] = Part(name, str(level), str(lost[0]) if len(lost) == 1 else None)
            known[f"{factor.expr}[{level}]"] = Part(name, str(level))
    # A level may have a colon in it, so the name cannot just be split.
    names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return [
        tuple(known.get(name) or Part(shown(name)) for name in found)
        for found in (re.findall(f"({names}|[^:]+)(?::|$)", column) for column in spec.column_names)
    ]

"""The same regression for every word, with control of false discoveries."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from alcembed.analysis.clustering import NO_BACKGROUND
from alcembed.analysis.design import ModelFormula
from alcembed.analysis.formula import targets_in
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.capacity import MAX_CONTEXTS
from alcembed.analysis.search.every_word import CorpusWords, Target
from alcembed.analysis.search.sample import Group, Sample, some_of
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.analysis.specification import RegressionOptions, Specification
from alcembed.analysis.statistics.discoveries import drawn_further, q_values
from alcembed.analysis.statistics.resampling import Resampling, is_significant
from alcembed.analysis.word_by_word import WordByWord
from alcembed.errors import AlcembedError, require_at_least


def scan(
    documents: Sample,
    around: Surroundings,
    formula: str,
    words: Iterable[str] | None,
    min_hits: int,
    options: RegressionOptions,
    resampling: Resampling,
) -> Result:
    """`documents` has a row for each of those that are chosen."""
    require_at_least(1, min_hits=min_hits)
    if targets_in(formula):
        raise AlcembedError("A scan's formula has no left side. Name its words with words=.")
    model, notes = ModelFormula(formula, documents), list[str]()
    specification = Specification(documents, model, [], options, copies=False)
    specification.planned(Group({}, np.arange(len(documents))))  # which refuses a faulty formula
    targets = _targets(documents, around, words, min_hits, notes)
    table, refusals = WordByWord(specification, around, resampling).run(targets)
    if refusals:
        word, reason = next(iter(refusals.items()))
        notes.append(f"No row for {some_of(list(refusals))}. For {word}: {reason}")
    if table.empty:
        raise AlcembedError(f"No word is left. {notes[-1]}")
    if resampling.permutations and (untested := table["p_value"].isna()).any():
        subject = f"{untested.sum():,} of {len(table):,} rows"
        notes.append(specification.clustering.too_few(subject))
    remarks = specification.remarks
    if (
        options.specific
        and (bare := table["specific_norm"].isna() & table["squared_norm_debiased"].notna()).any()
    ):
        remarks.append(f"No specific figures for {bare.sum():,} rows. {NO_BACKGROUND}")
    for prefix in ("", "specific_"):
        unreached, name = table.pop(f"{prefix}unreached").dropna().to_dict(), f"{prefix}p_value"
        draws, rng = resampling.permutations, resampling.generator()
        table[name] = drawn_further(table[name].to_numpy(), unreached, draws, rng)
        table.insert(
            list(table).index(name) + 1, f"{prefix}q_value", q_values(table[name].to_numpy())
        )
    table, found = _in_order(table, resampling.level)
    remarks += [found] * bool(resampling.permutations)
    return Result("scan", table, [], notes, resampling.level, remarks=remarks, terms=model.parts)


def _targets(
    documents: Sample,
    around: Surroundings,
    words: Iterable[str] | None,
    fewest: int,
    notes: list[str],
) -> list[Target]:
    known = CorpusWords(around.corpus, documents.chosen_documents)
    if words is None:
        frequent = (known.hits >= fewest) & ~known.wholly_in(around.left_out)
        targets = list(map(known.word, np.flatnonzero(frequent).tolist()))
    else:
        targets = [known.pattern(str(word)) for word in dict.fromkeys(words)]
        if rare := [f"{one.name} ({one.hits:,})" for one in targets if one.hits < fewest]:
            notes.append(f"Left out, with fewer than {fewest:,} hits: {some_of(rare)}.")
    if common := [one.name for one in targets if one.hits > MAX_CONTEXTS]:
        notes.append(f"Left out, with over {MAX_CONTEXTS:,} hits: {some_of(common)}.")
    if not (targets := [one for one in targets if fewest <= one.hits <= MAX_CONTEXTS]):
        raise AlcembedError(f"No word has {fewest:,} hits. Lower --min-hits or min_hits=.")
    return targets


def _in_order(table: pd.DataFrame, level: float) -> tuple[pd.DataFrame, str]:
    """The discoveries by size, and then the rest, where a rare word's norm is large by chance."""
    plain, specific = (
        is_significant(table[name], level) for name in ("q_value", "specific_q_value")
    )
    remark = f"{plain.sum():,} of {table['p_value'].count():,} tests have q ≤ {1 - level:.3g}"
    found, sizes, p = plain, table["squared_norm_debiased"], table["p_value"]
    if table["specific_norm"].notna().any():
        found, sizes, p = specific, table["specific_norm"], table["specific_p_value"]
        remark += f", and {specific.sum():,} of {p.count():,} specific tests"
    order = np.lexsort((-sizes, p.mask(found, 0)))
    return table.iloc[order].reset_index(drop=True), f"{remark}."

"""Where a word's difference stands among those of words that are about as frequent."""

from dataclasses import replace

import numpy as np
import pandas as pd

from alcembed.analysis import defaults
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.every_word import CorpusWords
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.analysis.specification import Specification
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.analysis.word_by_word import WordByWord
from alcembed.errors import AlcembedError, require_at_least

_MEASURES = {"squared_norm_debiased": "", "specific_norm": "specific_"}


def rank(own: Specification, table: pd.DataFrame, peers: int) -> Result:
    """The peers' regressions have the same documents, contexts, reference levels and centres."""
    require_at_least(1, peers=peers)
    sample, corpus = own.sample, own.sample.contexts.corpus
    if (background := sample.contexts.background) is None:
        raise AlcembedError("Whole documents are no word, and so have no rank.")
    needed = [*own.model.numbers, *own.options.columns]
    if sample.is_masked or any(map(sample.varies_by_hit, needed)):
        raise AlcembedError(
            "Other words have no value for a mask, or a covariate of single hits such as match. "
            "Choose the hits by the documents' columns, as in hits.where(party=['D', 'R'])."
        )
    chosen = sample.chosen_documents & own.model.covers(corpus.covariates)
    for name in needed:
        chosen &= corpus.covariates.column(name).notna().to_numpy()
    words = CorpusWords(corpus, chosen)
    distances = np.abs(np.log(np.maximum(words.hits, 0.5) / len(sample)))
    distances[words.wholly_in(background.left_out) | (words.hits == 0)] = np.inf
    distances[words.of_types[corpus.tokens[background.spans[:, 0]]]] = np.inf
    # Some words will have no estimate, as when only one group uses them.
    tried = min(peers + peers // 2 + 10, np.isfinite(distances).sum())
    targets = list(map(words.word, np.argsort(distances, kind="stable")[:tried]))
    documents = Sample.of_documents(corpus, sample.estimator).among(chosen)
    options = replace(own.options, specific=bool(table["specific_norm"].notna().any()))
    theirs = Specification(documents, own.model.applied_to(documents), [], options, copies=False)
    around = Surroundings(corpus, background.window, background.selection)
    found, refused = WordByWord(theirs, around, Resampling(0, 0, defaults.LEVEL, 0)).run(targets)
    found = found[
        found["word"].isin([one.name for one in targets if one.name not in refused][:peers])
    ]
    if found.empty:
        raise AlcembedError("No other word has hits enough for this regression.")
    rows = []
    for term in table.to_dict("records"):
        others, row = found[found["term"] == term["term"]], {"term": term["term"]}
        for name, prefix in _MEASURES.items():
            values = others[name].dropna()
            is_known = len(values) and not np.isnan(term[name])
            row[name] = term[name]
            row[f"{prefix}rank"] = 1 + (values > term[name]).sum() if is_known else None
            row[f"{prefix}peer_median"] = values.median() if is_known else np.nan
        words_in_all = 1 + others["squared_norm_debiased"].count()
        rows.append(
            row | {"words": words_in_all, "hits": term["hits"], "clusters": term["clusters"]}
        )
    remark = (
        f"Rank 1 is the largest difference. The peers are {found['word'].nunique():,} words with "
        f"{found['hits'].min():,} to {found['hits'].max():,} hits in the same documents."
    )
    ranks = pd.DataFrame(rows).astype({"rank": "Int64", "specific_rank": "Int64"})
    return Result("rank", ranks, remarks=[own.clustering.line, remark], terms=own.model.parts)

"""The method of `Model` that regresses every word at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from alcembed.alc.estimators import Estimator
from alcembed.analysis import defaults
from alcembed.analysis.provenance import Traced
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.covariates import Names
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.selection import Padding, Selection, StopWords
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.documents.frame import Documents
from alcembed.errors import AlcembedError


@dataclass(frozen=True, eq=False, repr=False)
class Scanning(Traced, ABC):
    @abstractmethod
    def _corpus(self, documents: Documents | Corpus, reading: dict[str, Any]) -> Corpus: ...

    @abstractmethod
    def _selection(self, *options: Any) -> Selection: ...

    @abstractmethod
    def _with_window(self, estimator: str, window: int | None) -> tuple[Estimator, int]: ...

    def scan(
        self,
        documents: Documents | Corpus,
        formula: str,
        words: str | Iterable[str] | None = None,
        *,
        min_hits: int = defaults.MIN_HITS,
        where: Mapping[str, Any] | None = None,
        drop_missing: bool = False,
        absorb: Names = None,
        specific: bool = True,
        cluster: Names = defaults.CLUSTER,
        weights: str = defaults.WEIGHTS,
        correction: str | None = None,
        permutations: int = defaults.PERMUTATIONS,
        level: float = defaults.LEVEL,
        seed: int = defaults.SEED,
        estimator: str = defaults.ESTIMATOR,
        window: int | None = None,
        stop_words: StopWords = None,
        min_length: int | None = None,
        min_frequency: int | None = None,
        padding: Padding | None = None,
        **reading: Any,
    ) -> Result:
        """The same regression for each word with `min_hits`, or for each of some words or patterns.

        `where` and `drop_missing` choose documents. The other options are those of `regress` and
        `contexts`.
        """
        # Only regressions need the formula library, which is slow to import.
        from alcembed.analysis.formula import covariates_in
        from alcembed.analysis.scan import scan
        from alcembed.analysis.specification import RegressionOptions

        options = RegressionOptions(cluster, absorb, weights, correction, specific)
        resampling = Resampling(0, permutations, level, seed)
        chosen, window = self._with_window(estimator, window)
        sample = Sample.of_documents(corpus := self._corpus(documents, reading), chosen)
        for name, wanted in (where or {}).items():
            sample = sample.where(name, wanted)
        for name in [*covariates_in(formula), *options.columns]:
            if (missing := sample.column(name).isna()).any() and not drop_missing:
                raise AlcembedError(
                    f"{missing.sum():,} of {len(sample):,} documents have no {name} (empty, NA or "
                    "-). Fill it in, or leave them out with --drop-missing or drop_missing=True."
                )
            sample = sample.where(name)
        if not len(sample):
            raise AlcembedError("No document is left with these values and all the covariates.")
        selection = self._selection(stop_words, min_length, min_frequency, padding)
        around, words = (
            Surroundings(corpus, window, selection),
            [words] if isinstance(words, str) else words,
        )
        return scan(sample, around, formula, words, min_hits, options, resampling)

"""The methods of `Hits` that fit regressions."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from alcembed.analysis import defaults
from alcembed.analysis.provenance import Traced
from alcembed.analysis.results.result import Result
from alcembed.analysis.results.table import AnalysisWarning
from alcembed.analysis.robustness import Models, robustness, variants
from alcembed.analysis.search.chosen_words import Onto, axis_of, is_vector
from alcembed.analysis.search.covariates import Names, as_list
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.summary import Summary
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError

if TYPE_CHECKING:
    from alcembed.analysis.fitted import Fitted


@dataclass(frozen=True, eq=False, repr=False)
class Regressions(Traced):
    sample: Sample
    summary: Summary

    def regress(
        self,
        formula: str,
        by: Names = None,
        *,
        absorb: Names = None,
        onto: Onto = None,
        specific: bool = True,
        rolling: int = defaults.ROLLING,
        cluster: Names = defaults.CLUSTER,
        weights: str = defaults.WEIGHTS,
        correction: str | None = None,
        permutations: int = defaults.PERMUTATIONS,
        level: float = defaults.LEVEL,
        seed: int = defaults.SEED,
    ) -> "Fitted":
        """Regress the embeddings on a formula such as "party + gender", once for each of `by`.

        `absorb` names the columns that get fixed effects. `onto` makes the outcome a hit's place
        along an axis: one from `Model.axis`, a list of words, or a pair of lists.
        `weights="cluster"` makes each cluster count the same. `correction` is the small-sample
        factor of the variance: "design" with clusters, and conText's "stata" without.
        """
        # Only regressions need the formula library, which is slow to import.
        from alcembed.analysis.formula import require_own_targets
        from alcembed.analysis.regression import regress
        from alcembed.analysis.specification import RegressionOptions

        require_own_targets(formula, self.summary, self.sample.contexts.corpus)
        options = RegressionOptions(cluster, absorb, weights, correction, specific)
        resampling, notes = Resampling(0, permutations, level, seed), list[str]()
        axis = None if onto is None else axis_of(self.sample.space, onto, notes)
        return regress(self.sample, formula, as_list(by), rolling, axis, options, resampling, notes)

    def robustness(
        self,
        formula: str,
        windows: int | Iterable[int] | None = None,
        models: Models = None,
        *,
        cluster: Names = defaults.CLUSTER,
        permutations: int = defaults.PERMUTATIONS,
        seed: int = defaults.SEED,
        **options: Any,
    ) -> Result:
        """Repeat `regress`, with its `options`, on these hits for each window and each model.

        `models` is a list, or a name for each. By default, both are those of the hits.
        """
        found = variants(models, self.sample, self.provenance.facts, self.summary.estimator)
        widths = (
            [windows]
            if isinstance(windows, int)
            else list(dict.fromkeys(() if windows is None else windows))
        )
        if widths and self.summary.window is None:
            raise AlcembedError("Whole documents have no window. Vary only the models.")
        widest = min(estimator.window for _, estimator in found.values())
        if self.summary.estimator == "positional" and max(widths, default=0) > widest:
            raise AlcembedError(f"The positional estimator's window may be up to {widest}.")
        others = any(space is not self.sample.space for space, _ in found.values())
        if others and is_vector(options.get("onto")):
            raise AlcembedError("A vector belongs to one model. Give onto as its lists of words.")
        options |= {"cluster": cluster, "permutations": permutations, "seed": seed}

        def regress(sample: Sample) -> Result:
            with warnings.catch_warnings(action="ignore", category=AnalysisWarning):
                return replace(self, sample=sample).regress(formula, **options)

        return robustness(self.sample, found, [*widths] or [self.summary.window], regress)

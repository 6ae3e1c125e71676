"""Groups of hits that are ready to be compared by their cosines."""

from dataclasses import dataclass
from typing import Self

from alcembed.analysis.clustering import Clustering
from alcembed.analysis.search.covariates import Names, as_list
from alcembed.analysis.search.sample import Group, Sample


@dataclass(frozen=True, eq=False)
class Comparison:
    """The `groups` of `by` are compared within each of the `periods` of `over`, or once."""

    sample: Sample
    by: list[str]
    groups: list[Group]
    clustering: Clustering
    remarks: list[str]
    over: list[str]
    periods: list[Group]

    @classmethod
    def of(
        cls,
        sample: Sample,
        by: Names,
        cluster: Names,
        specific: bool,
        rolling: int = 1,
        over: list[str] | None = None,
    ) -> Self:
        names = as_list(by)
        groups = sample.groups(names, rolling if over is None else 1)
        periods, over = sample.groups(over or [], 1 if over is None else rolling), over or []
        clustering = Clustering.choose(sample, cluster, dict.fromkeys(names, False))
        remarks = [clustering.line, *rolling_remarks(rolling)]
        if specific:
            sample = clustering.specific(sample, [*names, *over])
            remarks.append("The embeddings are net of each group's other text.")
        return cls(sample, names, groups, clustering, remarks, over, periods)


def rolling_remarks(rolling: int) -> list[str]:
    remark = f"Each row pools the {rolling} periods around it, so neighbouring rows share hits."
    return [remark] if rolling > 1 else []

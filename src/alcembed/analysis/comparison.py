"""Groups of hits that are ready to be compared by their cosines."""

from dataclasses import dataclass
from typing import Self

from alcembed.analysis.clustering import Clustering
from alcembed.analysis.search.covariates import Names, as_list
from alcembed.analysis.search.sample import Group, Sample


@dataclass(frozen=True, eq=False)
class Comparison:
    sample: Sample
    by: list[str]
    groups: list[Group]
    clustering: Clustering
    remarks: list[str]

    @classmethod
    def of(
        cls, sample: Sample, by: Names, cluster: Names, specific: bool, rolling: int = 1
    ) -> Self:
        names = as_list(by)
        groups = sample.groups(names, rolling)
        clustering = Clustering.choose(sample, cluster, dict.fromkeys(names, False))
        remarks = [clustering.line, *rolling_remarks(rolling)]
        if specific:
            sample = clustering.specific(sample, names)
            remarks.append("The embeddings are net of each group's other text.")
        return cls(sample, names, groups, clustering, remarks)


def rolling_remarks(rolling: int) -> list[str]:
    remark = f"Each row pools the {rolling} periods around it, so neighbouring rows share hits."
    return [remark] if rolling > 1 else []

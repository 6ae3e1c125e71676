"""What the jobs that are left will take: download, disk, CPU time and memory."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from alcembed.errors import AlcembedError
from alcembed.workflow import layout
from alcembed.workflow.costs import COSTS, MILLION, matrix_mb
from alcembed.workflow.oversight.estimates import Estimate
from alcembed.workflow.reruns.stages import stage_of, training
from alcembed.workflow.roster import Roster
from alcembed.workflow.scratch import SCRATCH, most_at_once, scratch_home

# A number takes about this many times as many bytes in a text export as in an array.
_TEXT_PER_ARRAY_BYTE = 2.4
_START_UP_SECONDS = 1
# The estimates are good to this factor, so only a run that is further off is refused.
_ERROR = 2


@dataclass(frozen=True)
class Forecast:
    """Sizes are in megabytes. The dump and the `counts` are in scratch, one after the other."""

    download: float
    counts: float
    scratch: float
    work: float
    results: float
    cpu_seconds: float
    memory: float

    @classmethod
    def of(cls, roster: Roster, name: str, steps: Collection[str]) -> Self:
        load = Estimate(roster, name, roster.config.cooccurrence_memory_mb, stale=steps)
        stages = ["export" if step == "release" else stage_of(step) for step in steps]
        costs = [COSTS[stage](load) for stage in stages if stage in COSTS]
        work, results = _written(load)
        download = load.download_mb * ("download" in steps)
        counts = load.counts_mb * ("count_cooccurrences" in steps)
        return cls(
            download=download,
            counts=counts,
            scratch=max(download, counts),
            work=sum(work.get(step, 0) for step in steps),
            results=0 if layout.SWEEP in name else sum(results.get(step, 0) for step in steps),
            cpu_seconds=sum(cost.cpu_seconds + _START_UP_SECONDS for cost in costs),
            memory=max((cost.memory_mb + cost.memory_mb_per_thread for cost in costs), default=0),
        )

    @classmethod
    def total(cls, parts: Collection[Self]) -> Self:
        dumps = most_at_once([part.download for part in parts])
        counts = most_at_once([part.counts for part in parts])
        return cls(
            download=sum(part.download for part in parts),
            counts=sum(part.counts for part in parts),
            scratch=min(dumps + counts, sum(part.scratch for part in parts)),
            work=sum(part.work for part in parts),
            results=sum(part.results for part in parts),
            cpu_seconds=sum(part.cpu_seconds for part in parts),
            memory=max((part.memory for part in parts), default=0),
        )


def _written(load: Estimate) -> tuple[dict[str, float], dict[str, float]]:
    """The megabytes that each step leaves under work/, and those that it adds to results/."""
    settings = load.settings
    vectors = {kind: matrix_mb(load.words, getattr(settings, kind).dim) for kind in settings.models}
    trained = {training(kind): size for kind, size in vectors.items()}
    published = {training(kind): (1 + _TEXT_PER_ARRAY_BYTE) * mb for kind, mb in vectors.items()}
    if "fasttext" in vectors:
        trained["train_fasttext"] = load.fasttext_mb
        published["train_fasttext"] += load.fasttext_mb - 2 * vectors["fasttext"]
    text = dict.fromkeys(["extract", "collect"], load.text_mb)
    model_bin = matrix_mb(settings.fasttext.buckets + 2 * load.words, settings.fasttext.dim)
    return (
        text | {"encode": 4 * load.million_tokens} | trained,
        {"tokenize": load.tokens_mb, "export_bin": model_bin} | published,
    )


def megabytes_in(path: Path) -> float:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.lstat().st_size for file in files if file.is_file()) / MILLION


def size_in_words(megabytes: float) -> str:
    if megabytes >= 1000:
        return f"{megabytes / 1000:,.{1 if megabytes < 1e5 else 0}f} GB"
    return f"{megabytes:.0f} MB" if megabytes >= 1 or not megabytes else "< 1 MB"


def shortages(roster: Roster, parts: Collection[Forecast], margin: float = 1) -> list[str]:
    """A sentence for each disk that has less than the forecast, divided by `margin`, free."""
    total = Forecast.total(parts)
    folders = {
        Path(layout.WORK_ROOT): total.work,
        Path(layout.RESULTS_ROOT): total.results,
        scratch_home(roster.config.scratch): max(total.scratch - megabytes_in(SCRATCH), 0),
    }
    needs, sharing = Counter[int](), dict[int, list[Path]]()
    for folder, megabytes in folders.items():
        device = _nearest(folder).stat().st_dev
        needs[device] += round(megabytes)
        sharing.setdefault(device, []).append(folder)
    return [
        f"The disk of {_listed(sharing[device])} has {size_in_words(free)} free, "
        f"and the run needs about {size_in_words(need)} there."
        for device, need in needs.items()
        if (free := shutil.disk_usage(_nearest(sharing[device][0])).free / MILLION) < need / margin
    ]


def require_room(roster: Roster, parts: Collection[Forecast]) -> None:
    if roster.config.check_disk and (found := shortages(roster, parts, _ERROR)):
        raise AlcembedError(
            f"{' '.join(found)} `alcembed plan` has the details. Free some space, set `scratch`, "
            "or train fewer languages at a time. To try anyway, set `check_disk: false`."
        )


def _nearest(folder: Path) -> Path:
    return next(filter(Path.exists, [folder, *folder.absolute().parents]))


def _listed(folders: Iterable[Path]) -> str:
    return ", ".join(map(str, folders))

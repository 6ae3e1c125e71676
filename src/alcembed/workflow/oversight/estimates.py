"""The sizes of a source's files, estimated for as long as they do not exist.

config/dump_sizes.tsv has the size of each Wikipedia's `pages-articles` dump of 1 June 2023, as
tensorflow-datasets 4.9.10 lists them in url_checksums/wikipedia.txt. docs/planning.md says what
the ratios below were fitted on.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from alcembed.installation import workflow_root
from alcembed.languages import LANGUAGES
from alcembed.workflow.costs import BYTES_PER_COMPRESSED_BYTE, MILLION, Workload
from alcembed.workflow.roster import Roster

TABLE_SOURCE = "the sizes of Wikimedia's dumps of 1 June 2023, as TensorFlow Datasets lists them"
_GROWTH_SINCE = 1.2
# A monthly export is of today, and also has the talk pages and all other namespaces.
_EXPORT_PER_TABLE_BYTE = 2.0
_SPILLED_BYTES_PER_TOKEN, _BYTES_PER_CELL = 25, 8
# Counting spills to disk unless its memory has this much for each token.
_HELD_BYTES_PER_TOKEN = 16


class _Writing(NamedTuple):
    """`richness` is the number of distinct words, as a multiple of English's."""

    text_per_dump_byte: float
    bytes_per_token: float
    richness: float


_WRITINGS = {
    "Latn": _Writing(0.9, 6.5, 1),
    "Arab Armn Cyrl Grek Hebr Thaa": _Writing(1.7, 12, 1.4),
    "Hani Jpan": _Writing(1.1, 5.7, 1),
    "Kore": _Writing(1.1, 9.3, 2.2),
}
_THREE_BYTES_A_LETTER = _Writing(2.8, 19, 1.5)


@cache
def _table_mb() -> dict[str, float]:
    rows = (workflow_root() / "config" / "dump_sizes.tsv").read_text("utf-8").splitlines()[1:]
    return {code: float(megabytes) for code, megabytes in map(str.split, rows)}


class Estimate(Workload):
    """The files of `stale` steps are about to be replaced, and so say nothing."""

    def __init__(
        self, roster: Roster, name: str, counting_mb: int, stale: Collection[str] = ()
    ) -> None:
        super().__init__(roster, name, counting_mb)
        self._stale = {*stale}
        known = LANGUAGES.get(self.source.language)
        script = known.script if known else "Latn"
        found = (writing for scripts, writing in _WRITINGS.items() if script in scripts)
        self._writing = next(found, _THREE_BYTES_A_LETTER)

    def _measured(self, size: str, steps: set[str], estimate: Callable[[], float]) -> float:
        if not steps & self._stale:
            with suppress(FileNotFoundError):
                return getattr(super(), size)
        return estimate()

    @property
    def _listed_mb(self) -> float:
        """A Wikipedia outside the table is taken to be as small as the smallest in it."""
        return _table_mb().get(self.source.base, min(_table_mb().values()))

    @property
    def download_mb(self) -> float:
        return _EXPORT_PER_TABLE_BYTE * self._listed_mb if self.source.dump else 0

    @property
    def input_mb(self) -> float:
        unpacked = BYTES_PER_COMPRESSED_BYTE * self.download_mb
        return self._measured("input_mb", {"download"}, lambda: unpacked)

    @property
    def text_mb(self) -> float:
        return self._measured("text_mb", {"extract", "collect"}, self._text_of_input)

    def _text_of_input(self) -> float:
        if not self.source.is_wikipedia:
            return self.input_mb
        if self.source.dump:
            return self._writing.text_per_dump_byte * _GROWTH_SINCE * self._listed_mb
        return self._writing.text_per_dump_byte * self.input_mb / BYTES_PER_COMPRESSED_BYTE

    @property
    def tokens_mb(self) -> float:
        return self._measured("tokens_mb", {"tokenize"}, lambda: self.text_mb)

    @property
    def million_tokens(self) -> float:
        each = self._writing.bytes_per_token
        return self._measured("million_tokens", {"encode"}, lambda: self.tokens_mb / each)

    @property
    def words(self) -> int:
        return max(round(self._measured("words", {"encode"}, self._words_by_heaps_law)), 1)

    def _words_by_heaps_law(self) -> float:
        most = self.million_tokens * MILLION / self.source.min_count
        return 1.6 * self._writing.richness * most**0.73

    @property
    def million_cells(self) -> float:
        return self._measured("million_cells", {"count_cooccurrences"}, self._cells_by_power_law)

    def _cells_by_power_law(self) -> float:
        reach = (self.settings.glove.window / 5) ** 0.8
        return 0.0083 * reach * (self.million_tokens * self.words) ** 0.6

    @property
    def counts_mb(self) -> float:
        """The scratch space of `count_cooccurrences`, with what it spills while it counts."""
        spills = _HELD_BYTES_PER_TOKEN * self.million_tokens > self.counting_mb
        spilled = _SPILLED_BYTES_PER_TOKEN * self.million_tokens if spills else 0
        return _BYTES_PER_CELL * self.million_cells + spilled

"""What every `analyze` command ends with: its table, its plot, its methods and its record."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from alcembed.analysis import defaults
from alcembed.cli.analysis_options import SAVING, comma_separated, in_panel, pair
from alcembed.errors import AlcembedError
from alcembed.runtime.files import write_record
from alcembed.runtime.progress import log

if TYPE_CHECKING:
    from alcembed.analysis.results.result import Result

_FORMATS = (
    "Save the table: .tex or .docx for print, .csv, .tsv, .xlsx, .parquet, .jsonl, .dta, .rds."
)


@dataclass
class Outputs:
    output: Annotated[Path | None, in_panel(SAVING, _FORMATS, "--output", "-o")] = None
    label: Annotated[
        list[str] | None,
        in_panel(SAVING, "How to show a column, level or term, as in R=Republican. Repeatable."),
    ] = None
    caption: Annotated[str | None, in_panel(SAVING, "The table's caption.")] = None
    columns: Annotated[str, in_panel(SAVING, "The columns to print, joined by commas.")] = ""
    rows: Annotated[int | None, in_panel(SAVING, "Print only the first rows.")] = None
    digits: Annotated[int, in_panel(SAVING, "Decimals in print.")] = defaults.DIGITS
    methods: Annotated[bool, in_panel(SAVING, "Also say what was done.", "--methods")] = False
    record: Annotated[
        Path | None, in_panel(SAVING, "Save the fingerprints, settings and versions, as JSON.")
    ] = None
    plot: Annotated[Path | None, in_panel(SAVING, "Save a plot: .png, .pdf or .svg.")] = None
    size: Annotated[str | None, in_panel(SAVING, "The plot's inches, such as 6.5x3.")] = None
    font_size: Annotated[float | None, in_panel(SAVING, "The plot's text, in points.")] = None
    title: Annotated[str | None, in_panel(SAVING, "The text above the plot.")] = None
    xlabel: Annotated[str | None, in_panel(SAVING, "The text along the bottom.")] = None
    ylabel: Annotated[str | None, in_panel(SAVING, "The text along the left.")] = None
    event: Annotated[
        list[str] | None, in_panel(SAVING, "A line in time, as in 2020-03-14=Lockdown. Repeatable.")
    ] = None
    limits: Annotated[
        tuple[float, float] | None, in_panel(SAVING, "The two ends of the estimates' scale.")
    ] = None
    counts: Annotated[bool, in_panel(SAVING, "Show the numbers of hits in the plot.")] = True

    def __post_init__(self) -> None:
        self._labels = dict(pair(text, "--label", "NAME=TEXT") for text in self.label or [])
        self._inches = None if self.size is None else _inches(self.size)

    def show(self, result: "Result") -> None:
        print(result)
        for note in result.notes:
            log(f"note: {note}")
        if self.methods:
            print(f"\n{result.methods}")
        if self.output:
            result.save(
                self.output,
                labels=self._labels,
                caption=self.caption,
                columns=comma_separated(self.columns),
                rows=self.rows,
                digits=self.digits,
            )
        if self.record:
            write_record(self.record, result.record)
        if self.plot:
            look = {
                n: getattr(self, n)
                for n in ("font_size", "title", "xlabel", "ylabel", "counts", "limits")
            }
            events = dict(text.partition("=")[::2] for text in self.event or [])
            result.plot(self.plot, size=self._inches, labels=self._labels, events=events, **look)


def _inches(text: str) -> tuple[float, float]:
    try:
        width, height = map(float, text.lower().split("x"))
    except ValueError:
        raise AlcembedError(f"--size takes inches such as 6.5x3, not {text!r}.") from None
    return width, height

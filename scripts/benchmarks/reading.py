"""Reading documents: one corpus in each format, and a million timestamps by month.

    python scripts/benchmarks/reading.py --data DIR

DIR holds parliament/parlamint-es-2019-2020.tsv.xz. Times are CPU seconds on one core. Beside each
stands the library's own call, which checks nothing.
"""

import tempfile
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import rdata
from harness import argument_parser, measure_call, print_table
from rdata.parser import parse_file

from alcembed.analysis.search.covariates import Covariates
from alcembed.documents.formats import ReadOptions
from alcembed.documents.frame import read_documents

SPEECHES = "parliament/parlamint-es-2019-2020.tsv.xz"


def seconds(work, *arguments) -> str:
    return f"{measure_call(work, *arguments)[1].cpu_seconds:.2f}"


def formats(data: Path, folder: Path):
    table = read_documents(data / SPEECHES, ReadOptions()).astype(object).fillna("").map(str)
    wrapped = "\n\n".join(textwrap.fill(text, 72) for text in table["text"])
    ways = {
        "csv": (partial(table.to_csv, index=False), pd.read_csv),
        "parquet": (table.to_parquet, pd.read_parquet),
        "feather": (table.to_feather, pd.read_feather),
        "dta": (partial(table.to_stata, version=118), pyreadstat.read_dta),
        "rds": (lambda path: rdata.write_rds(path, table.astype("string[python]")), parse_file),
        "txt": (
            lambda path: path.write_text(wrapped, "utf-8"),
            partial(Path.read_text, encoding="utf-8"),
        ),
    }
    for suffix, (write, read) in ways.items():
        write(path := folder / f"speeches.{suffix}")
        frame, usage = measure_call(read_documents, path, ReadOptions())
        yield suffix, f"{len(frame):,}", f"{usage.cpu_seconds:.2f}", seconds(read, path)


def dates():
    stamps = np.random.default_rng(0).integers(1_200_000_000, 1_600_000_000, 1_000_000)
    times = pd.Series(pd.to_datetime(stamps, unit="s"))
    iso = times.astype(str)
    for column in (
        times,
        iso + "+02:00",
        iso.str[8:10] + "/" + iso.str[5:7] + "/" + iso.str[:4] + iso.str[10:],
        iso.str.replace(r"\D", "", regex=True),
    ):
        covariates = Covariates(pd.DataFrame({"date": column}))
        yield repr(column[0]), seconds(covariates.column, "month")


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Format", "Documents", "alcembed", "The library"], formats(data, Path(folder)))
    print_table(["A million such as", "By month"], dates())


if __name__ == "__main__":
    main()

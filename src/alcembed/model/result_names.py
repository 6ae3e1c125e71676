"""File names in a results folder. Those of the exports are what the authors' R code expects."""

from alcembed.settings import Kind

REPORT_FILE = "report.html"


def vectors_name(kind: Kind, database: str) -> str:
    return f"{kind}_vectors_{database}.{'vec' if kind == 'fasttext' else 'txt'}"


def transform_name(kind: Kind, database: str, min_count: int | str) -> str:
    return f"{kind}_transform_{database}_{min_count}.rds"


def bin_name(database: str) -> str:
    return f"fasttext_model_{database}.bin"

"""File names in a results folder. Those of the exports are what the authors' R code expects."""

from alcembed.settings import Kind

REPORT_FILE = "report.html"
VALIDATION_FILE = "validation.json"
SUPERSEDED = "superseded"


def vectors_name(kind: Kind, database: str) -> str:
    return f"{kind}_vectors_{database}.{'vec' if kind == 'fasttext' else 'txt'}"


def transform_name(kind: Kind, database: str, min_count: int | str) -> str:
    return f"{kind}_transform_{database}_{min_count}.rds"


def export_names(kind: Kind, database: str, min_count: int | str) -> tuple[str, str]:
    return vectors_name(kind, database), transform_name(kind, database, min_count)


def bin_name(database: str) -> str:
    return f"fasttext_model_{database}.bin"

"""The authors' file names, which their R code expects."""

from alcembed.settings import Kind


def vectors_name(kind: Kind, database: str) -> str:
    return f"{kind}_vectors_{database}.{'vec' if kind == 'fasttext' else 'txt'}"


def transform_name(kind: Kind, database: str, min_count: int | str) -> str:
    return f"{kind}_transform_{database}_{min_count}.rds"


def bin_name(database: str) -> str:
    return f"fasttext_model_{database}.bin"

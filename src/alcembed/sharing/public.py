"""What of a model's records may leave the project: no text of the corpus, file name or path."""

from pathlib import PurePath

from alcembed.model.folder import BUCKETS_FILE, SUBWORDS_FILE
from alcembed.runtime.files import Record

# A key that is added to model.json stays at home until it is listed here.
_MODEL_KEYS = (
    *("format_version", "kind", "database", "language", "dim", "words", "min_count", "dump_date"),
    *("corpus", "training", "alc", "versions", "created"),
)
_TEXT_KEYS = ("pages", "articles", "documents", "paragraphs", "dropped", "not_prose")


def public_model(record: Record, subwords: bool) -> Record:
    """Its `checksums` name the files of the folder that go with it."""
    left_out = () if subwords else (SUBWORDS_FILE, BUCKETS_FILE)
    tokenizer = record["tokenizer"]
    return _only(record, _MODEL_KEYS) | {
        "manifest": record["manifest"] and _dump(record["manifest"]),
        "text": _only(record["text"], _TEXT_KEYS) | {"files": []},
        "tokenizer": {"settings": _tokenizer(tokenizer["settings"]), "probes": tokenizer["probes"]},
        "checksums": {
            name: checksum
            for name, checksum in record["checksums"].items()
            # The `.rds` stands beside the folder, and is of no use without the text vectors.
            if name not in left_out and not name.endswith(".rds")
        },
    }


def public_validation(record: Record) -> Record:
    """The words that remain are all in the vocabulary."""
    own_choices: Record = {"words": [], "similarity_files": [], "analogy_files": []}
    return record | {
        "text": _only(record["text"], _TEXT_KEYS),
        "tokenizer": _tokenizer(record["tokenizer"]),
        "repetition": record["repetition"] | {"examples": []},
        "unknown_words": [],
        "settings": record["settings"] | own_choices,
    }


def _only(record: Record, keys: tuple[str, ...]) -> Record:
    return {key: record[key] for key in keys if key in record}


def _dump(manifest: Record) -> Record:
    """A part's address may be that of a private mirror."""
    parts = [_only(part, ("name", "sha256")) for part in manifest["parts"]]
    return _only(manifest, ("database", "date")) | {"parts": parts}


def _tokenizer(settings: Record) -> Record:
    model = settings.get("model")
    return settings | {"model": model and PurePath(model).name}

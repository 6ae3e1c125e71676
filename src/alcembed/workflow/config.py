"""The workflow's config. These models are the one source of its defaults, schema and reference."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from alcembed.dumps.settings import DownloadSettings, DumpChoice
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.settings import AlcSettings, Count, Kind, Settings, UnseenSettings
from alcembed.settings_check import validated
from alcembed.text.settings import TokenizerName
from alcembed.training.engines import FastTextChoice, GloveChoice
from alcembed.validation.settings import ValidationSettings

_FOR_ANALYSIS = "Accepted as in `read`. It bears on analysis alone, and changes no training."


def _words(value: Any) -> Any:
    """`mt, IT` and `[mt, it]` are the same list."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        return value
    spaced = " ".join(items).replace(",", " ").replace(";", " ")
    return list(dict.fromkeys(spaced.lower().split()))


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _named(value: Any) -> Any:
    return {"name": value.lower()} if isinstance(value, str) else value


class TokenizerChoice(Settings):
    name: TokenizerName | None = Field(
        None, description="By default, the language's own. `tokenizer: icu` is short for this key."
    )
    dictionary: Literal["ipadic", "unidic-lite"] | None = Field(
        None, description="MeCab's dictionary; `ipadic` by default."
    )
    script: Literal["traditional", "simplified"] | None = Field(
        None, description="The script that Chinese is converted to; `traditional` by default."
    )
    model: str | None = Field(None, description="A Stanza package name, or a folder with a model.")


Codes = Annotated[list[str], BeforeValidator(_words, json_schema_input_type=list[str] | str)]
Kinds = Annotated[list[Kind], BeforeValidator(_words, json_schema_input_type=list[Kind] | Kind)]
Strings = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
Tokenizing = Annotated[
    TokenizerChoice, BeforeValidator(_named, json_schema_input_type=TokenizerChoice | str)
]


class TrainingSettings(Settings):
    """What is set for all at the top of the config, and for one in `overrides` or `corpora`."""

    models: Kinds = Field(["fasttext", "glove"], min_length=1, description="The models to train.")
    min_count: Count | None = Field(
        None,
        description="Rarer words get no vector. By default, the paper's value for a Wikipedia "
        "(10 to 50), and 10 for a corpus.",
    )
    tokenizer: Tokenizing = TokenizerChoice()
    unseen: UnseenSettings = UnseenSettings()
    fasttext: FastTextChoice = FastTextChoice()
    fasttext_bin: bool = Field(
        False, description="Also write fastText's own `.bin` model (2.4 GB or more)."
    )
    glove: GloveChoice = GloveChoice()
    alc: AlcSettings = AlcSettings()
    validation: ValidationSettings = ValidationSettings()


class DumpSettings(TrainingSettings):
    dump: DumpChoice = Field(
        "latest", description="`latest`, or the date of a monthly export, such as 2026-12-01."
    )


class WikipediaSettings(DumpSettings):
    dump_files: Strings = Field(
        [], description="Dump files on disk, or patterns for them, to read instead of a download."
    )


class CorpusSettings(TrainingSettings):
    language: str = Field(description="The code of the corpus's language.")
    files: Strings = Field(min_length=1, description="Its files or folders, or patterns for them.")
    text: str | None = Field(None, description="The column of a table that holds the text.")
    text_column: str | None = Field(None, description="The same as `text`.")
    sheet: str | None = Field(None, description="A workbook's sheet, or an .RData file's table.")
    encoding: str | None = Field(None, description="The files' encoding, if it is not UTF-8.")
    tokenized: bool = Field(False, description="Split the text on spaces, and change nothing.")
    date: str | None = Field(None, description=_FOR_ANALYSIS)
    date_format: str | None = Field(None, description=_FOR_ANALYSIS)
    missing: Strings = Field([], description=_FOR_ANALYSIS)
    check_language: bool = Field(True, description=_FOR_ANALYSIS)


class ClusterSettings(Settings):
    account: str | None = Field(None, description="The SLURM account to charge.")
    partition: str | None = Field(None, description="The SLURM partition; by default, the site's.")
    max_threads: Count = Field(32, description="The most cores that one job asks for.")
    max_memory_mb: Count | None = Field(
        None, description="The most memory that one job asks for; by default, a node's."
    )
    max_minutes: Count | None = Field(
        None, description="The longest time that one job asks for; by default, the partition's."
    )
    download_on: Literal["submit_host", "nodes"] = Field(
        "submit_host", description="Where downloads run. Compute nodes often have no internet."
    )


class Config(DumpSettings):
    """The config of the alcembed workflow."""

    languages: Codes = Field([], description="Codes of the Wikipedias to train on, or `all`.")
    download: DownloadSettings = DownloadSettings()
    overrides: dict[str, WikipediaSettings] = Field({}, description="Settings for one language.")
    corpora: dict[str, CorpusSettings] = Field({}, description="Your own texts, each by a name.")
    scratch: str | None = Field(
        None, description="A folder for dump parts and co-occurrences. It may hold `$VARIABLES`."
    )
    check_disk: bool = Field(True, description="Refuse a run that clearly cannot fit on its disk.")
    cooccurrence_memory_mb: Count = Field(
        2000, ge=100, description="Counting co-occurrences spills to disk beyond this much memory."
    )
    snapshot_minutes: float = Field(10, gt=0, description="Time between snapshots of a training.")
    cluster: ClusterSettings = ClusterSettings()


def merged(base: Mapping[str, Any], top: Mapping[str, Any]) -> Record:
    """`top` laid over `base`, section by section."""
    result = dict(base)
    for key, value in top.items():
        under = base.get(key)
        if key == "tokenizer":  # `tokenizer: icu` sets one key of the section, and leaves the rest
            under, value = _named(under), _named(value)
        both_sections = isinstance(value, Mapping) and isinstance(under, Mapping)
        result[key] = merged(under or {}, value) if both_sections else value
    return result


def check_config(raw: Record) -> Config:
    """The validated config. Each entry of `overrides` and `corpora` inherits the top's settings."""
    entry_models: dict[str, type[Settings]] = {
        "overrides": WikipediaSettings,
        "corpora": CorpusSettings,
    }
    config = validated(Config, {key: raw[key] for key in raw if key not in entry_models}, "config")
    sections = {}
    for section, model in entry_models.items():
        entries = raw.get(section, {})
        if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
            raise AlcembedError(
                f"config: `{section}` must hold names, each with its settings indented under it."
            )
        inherited = {key: raw[key] for key in raw if key in model.model_fields}
        sections[section] = {
            name: validated(model, merged(inherited, entry), "config", (section, name))
            for name, entry in entries.items()
        }
    return config.model_copy(update=sections)

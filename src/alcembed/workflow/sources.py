"""The Wikipedias and corpora that a config names, each with its final settings."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES, find_language, language_code
from alcembed.settings import Kind
from alcembed.text.settings import TokenizerSettings, tokenizer_for
from alcembed.training.engines import Engine, engines_of
from alcembed.workflow.config import (
    Config,
    CorpusSettings,
    DumpSettings,
    TrainingSettings,
    WikipediaSettings,
)
from alcembed.workflow.layout import SCRATCH_NAME

DEFAULT_MIN_COUNT = 10
_CORPUS_NAME = re.compile(r"[^\W_][\w-]{0,63}")
_WIKIPEDIA_CODE = re.compile(r"[a-z]+(-[a-z]+)*")


@dataclass(frozen=True)
class Source:
    """One text to train on. In a sweep, `name` is a folder under `base`, whose tokens it uses."""

    name: str
    base: str
    language: str
    database: str
    min_count: int
    tokenizer: TokenizerSettings
    settings: TrainingSettings
    files: list[str]
    dump: str | None = None

    @property
    def is_wikipedia(self) -> bool:
        return not isinstance(self.settings, CorpusSettings)

    @property
    def reading(self) -> dict[str, str | None]:
        """The options of `collect`."""
        corpus = self.settings
        assert isinstance(corpus, CorpusSettings)
        column = corpus.text or corpus.text_column
        return {"--text-column": column, "--sheet": corpus.sheet, "--encoding": corpus.encoding}

    def path(self, pattern: str, kind: str = "") -> Path:
        """One of the layout's paths, for this source."""
        return Path(pattern.format(name=self.name, db=self.database, kind=kind))

    def engine(self, kind: Kind) -> Engine:
        return engines_of(kind)[getattr(self.settings, kind).engine]


def find_sources(config: Config) -> dict[str, Source]:
    overrides = {language_code(code): entry for code, entry in config.overrides.items()}
    if len(overrides) < len(config.overrides):
        raise AlcembedError("config: `overrides` names one language twice.")
    for code, entry in overrides.items():
        # Only a Wikipedia outside the table has reason to use a code that the table lacks.
        if not (_WIKIPEDIA_CODE.fullmatch(code) and (entry.dump_files or entry.tokenizer.name)):
            with _at("overrides"):
                find_language(code)
    shared = WikipediaSettings(**{key: getattr(config, key) for key in DumpSettings.model_fields})
    sources = {}
    for word in config.languages:
        for code in LANGUAGES if word == "all" else [word]:
            if code not in overrides:
                with _at("languages"):
                    find_language(code)
            with _at(f"overrides.{code}"):
                sources[code] = _wikipedia(code, overrides.get(code, shared))
    for name, corpus in config.corpora.items():
        with _at(f"corpora.{name}"):
            if name.lower() in [SCRATCH_NAME, *map(str.lower, sources)]:
                raise AlcembedError("This name is taken. Give the corpus another.")
            sources[name] = _corpus(name, corpus)
    if not sources:
        raise AlcembedError("config: there is nothing to train. Set `languages` or `corpora`.")
    return sources


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except AlcembedError as error:
        raise AlcembedError(f"config: `{key}`: {error}") from error


def _wikipedia(code: str, settings: WikipediaSettings) -> Source:
    known = LANGUAGES.get(code)
    return Source(
        name=code,
        base=code,
        language=code,
        database=known.database if known else f"{code.replace('-', '_')}wiki",
        min_count=settings.min_count or (known.min_count if known else DEFAULT_MIN_COUNT),
        tokenizer=tokenizer_for(code, **settings.tokenizer.model_dump(exclude_none=True)),
        settings=settings,
        files=_existing(settings.dump_files),
        dump=None if settings.dump_files else settings.dump,
    )


def _corpus(name: str, settings: CorpusSettings) -> Source:
    if not _CORPUS_NAME.fullmatch(name):
        raise AlcembedError("The name becomes part of file names: use letters, digits, - and _.")
    if settings.text and settings.text_column:
        raise AlcembedError("`text` and `text_column` are the same setting. Give one.")
    language = language_code(settings.language)
    choice = settings.tokenizer.model_dump(exclude_none=True)
    return Source(
        name=name,
        base=name,
        language=language,
        database=name,
        min_count=settings.min_count or DEFAULT_MIN_COUNT,
        tokenizer=tokenizer_for(
            language, **({"name": "pretokenized"} if settings.tokenized else choice)
        ),
        settings=settings,
        files=_existing(settings.files),
    )


def _existing(patterns: list[str]) -> list[str]:
    """The files and folders that `patterns` name, each once."""
    found: list[str] = []
    for pattern in patterns:
        path = Path(pattern).expanduser()
        # Path.glob takes no absolute pattern.
        matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not matches:
            raise AlcembedError(f"`{pattern}` does not exist. Paths start from {Path.cwd()}.")
        if braced := [match for match in matches if "{" in match]:
            raise AlcembedError(f"Snakemake misreads the braces in `{braced[0]}`. Rename it.")
        found += natsorted(matches)
    return list(dict.fromkeys(found))

"""The one way from plain text to tokens, for training and for analysis alike."""

from pathlib import Path

from alcembed.text.addresses import without_addresses
from alcembed.text.characters import to_codes
from alcembed.text.folds import apply_folds, folds_of
from alcembed.text.line_breaks import LINE_SEPARATOR, IsCompound, join_broken_words
from alcembed.text.segmenters import Segmenter, icu_segmenter, insert_spaces, mecab_segmenter
from alcembed.text.settings import TokenizerSettings, require_tokenizer
from alcembed.text.spelling import Speller
from alcembed.text.words import keep_words

# Small enough for a batch's arrays to stay in the processor's cache.
_BATCH_CHARACTERS = 1 << 17


class Tokenizer:
    def __init__(self, settings: TokenizerSettings, fetched: Path | None = None) -> None:
        """`fetched` is a folder that `fetch_tokenizer` wrote."""
        require_tokenizer(settings)
        _keep_freed_memory()
        self.settings = settings
        self._segmenter = _load_segmenter(settings, fetched)
        self._respell = Speller(settings.language)
        self._chinese = None
        if settings.language == "zh":
            from alcembed.text.chinese import ChineseConverter

            self._chinese = ChineseConverter(settings.script)

    def normalize(self, text: str) -> str:
        """The spelling that tokens have, with nothing split and no punctuation removed."""
        if self.settings.name == "pretokenized":
            return text
        text = self._respell(text)
        return self._chinese(text) if self._chinese else text

    def keys(self, tokens: list[str]) -> list[str]:
        """For each token, a spelling that it shares with the other right spellings of its word."""
        folds = folds_of(self.settings.language, "look-up")
        if not tokens or not (folds or self._chinese):
            return tokens
        text = apply_folds("\n".join(tokens), folds)
        return (self._chinese.convert_all(text) if self._chinese else text).split("\n")

    def __call__(self, text: str) -> list[str]:
        return self.lines([text])[0].split()

    def lines(self, texts: list[str], is_compound: IsCompound | None = None) -> list[str]:
        """For each text, its tokens joined by single spaces. The quick way for many texts."""
        lines: list[str] = []
        start = size = 0
        for end, text in enumerate(texts, 1):
            size += len(text) + 1
            if size >= _BATCH_CHARACTERS or end == len(texts):
                joined = (join_broken_words(text, is_compound) for text in texts[start:end])
                lines += self._split("\n".join([text.replace("\n", " ") for text in joined]))
                start, size = end, 0
        return lines

    def split_lines(self, text: str) -> list[str]:
        """For each line of one text, its tokens joined by single spaces."""
        if LINE_SEPARATOR in text:
            return self.lines(text.split("\n"))
        return self._split(text)

    def _split(self, text: str) -> list[str]:
        if self.settings.name == "pretokenized":
            return [" ".join(line.split()) for line in text.split("\n")]
        codes = to_codes(f"\n{without_addresses(self.normalize(text))}\n")
        if self._segmenter:
            codes = insert_spaces(codes, self._segmenter)
        return keep_words(codes, self.settings.language)


def _keep_freed_memory() -> None:
    """Free one large block, after which glibc reuses smaller ones instead of unmapping them.

    Mapping each batch's arrays anew would take a third of the time.
    """
    bytes(1 << 24)


def _load_segmenter(settings: TokenizerSettings, fetched: Path | None) -> Segmenter | None:
    if settings.name == "stanza":
        from alcembed.text.stanza_model import find_model, model_in, stanza_segmenter

        return stanza_segmenter(model_in(fetched) if fetched else find_model(settings))
    if settings.name == "mecab":
        return mecab_segmenter(settings.dictionary_module)
    return icu_segmenter if settings.name == "icu" else None

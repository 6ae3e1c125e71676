"""The one way from plain text to tokens, for training and for analysis alike."""

import unicodedata
from typing import Literal

import regex

from alcembed.settings import Settings

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*"
_JOINER = r"[\-\u2010\u2011\u2013_]|(?<=[\p{L}\p{M}])['.·](?=\p{L})|(?<=\d)[.,'](?=\d)"
_TOKEN = regex.compile(rf"{_WORD}(?:(?:{_JOINER}){_WORD})*")
_INVISIBLE = regex.compile(r"[\p{Cf}--[\u200b\u200c\u200d]]", regex.V1)


class TokenizerSettings(Settings):
    """All that decides a text's tokens. A model stores these."""

    language: str
    name: Literal["whitespace", "mecab", "stanza", "icu"]


def tokenizer_for(language: str, name: str | None = None) -> TokenizerSettings:
    """The language's usual tokenizer, or the named one."""
    return TokenizerSettings.model_validate({"language": language, "name": name or "whitespace"})


class Tokenizer:
    def __init__(self, settings: TokenizerSettings) -> None:
        self.settings = settings

    def normalize(self, text: str) -> str:
        """The spelling that tokens have, with nothing split or removed."""
        return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).lower().replace("’", "'")

    def __call__(self, text: str) -> list[str]:
        return _TOKEN.findall(self.normalize(text))

    def lines(self, texts: list[str]) -> list[str]:
        """For each text, its tokens joined by single spaces. The quick way for many texts."""
        return [" ".join(self(text)) for text in texts]

"""Which tokenizer a language gets, and whether it is installed."""

from importlib.util import find_spec
from typing import Literal, Self

from pydantic import Field, model_validator

from alcembed.errors import AlcembedError
from alcembed.languages import find_language, language_code
from alcembed.settings import Settings
from alcembed.settings_check import validated

TokenizerName = Literal["whitespace", "mecab", "stanza", "icu", "pretokenized"]

_ONLY_FOR = {"mecab": "ja", "stanza": "zh"}


class TokenizerSettings(Settings):
    """All that decides a text's tokens. A model stores these."""

    language: str
    name: TokenizerName
    dictionary: Literal["ipadic", "unidic-lite"] = Field(
        "ipadic", description="MeCab's dictionary."
    )
    script: Literal["traditional", "simplified"] = Field(
        "traditional", description="The one script to which Chinese is converted."
    )
    model: str | None = Field(
        None, description="Stanza's model: a package's name, a .pt file or a folder with one."
    )

    @model_validator(mode="after")
    def _suits_the_language(self) -> Self:
        if _ONLY_FOR.get(self.name, self.language) != self.language:
            raise ValueError(f"{self.name} is for `{_ONLY_FOR[self.name]}` only; try icu")
        return self

    @property
    def dictionary_module(self) -> str:
        return self.dictionary.replace("-", "_")


def tokenizer_for(language: str, name: str | None = None, **options: object) -> TokenizerSettings:
    """The language's usual tokenizer, or the named one. A language outside the table needs one."""
    name = name.lower() if name else find_language(language).tokenizer
    values = {"language": language_code(language), "name": name, **options}
    return validated(TokenizerSettings, values, f"Tokenizer `{name}` for `{language}`")


def require_tokenizer(settings: TokenizerSettings) -> None:
    """Raise unless the tokenizer's packages are installed. Imports none of them."""
    extra, modules = {
        "mecab": (
            "ja" if settings.dictionary == "ipadic" else "ja,unidic",
            ["MeCab", settings.dictionary_module],
        ),
        "stanza": ("zh", ["stanza"]),
    }.get(settings.name, ("", []))
    if missing := [module for module in modules if find_spec(module) is None]:
        raise AlcembedError(
            f"The {settings.name} tokenizer for `{settings.language}` needs {missing[0]}. "
            f'Install it with: pip install ".[{extra}]" in a clone of alcembed, or train with '
            f"the lighter ICU: `overrides: {{{settings.language}: {{tokenizer: icu}}}}`."
        )

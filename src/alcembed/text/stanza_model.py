"""Fetching and loading a tokenizer model of Stanford's Stanza."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import stanza
import torch
from stanza.resources.common import DEFAULT_MODEL_DIR

from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic
from alcembed.runtime.progress import log
from alcembed.text.segmenters import Segmenter, by_sentence
from alcembed.text.settings import TokenizerSettings

# Stanza's language and default package for each script of Chinese.
_CHINESE = {"traditional": ("zh-hant", "gsd"), "simplified": ("zh-hans", "gsdsimp")}
_ALTERNATIVE = "or set `tokenizer: icu`, which needs no model"


def fetch_tokenizer(settings: TokenizerSettings, output: Path) -> None:
    """Copy the model into a folder, for jobs on machines that have no network."""
    model = find_model(settings)
    stanza_segmenter(model)
    with atomic(output / "tokenizer.pt") as scratch:
        shutil.copyfile(model, scratch)


def find_model(settings: TokenizerSettings) -> Path:
    """The file of the model in the settings, which is downloaded if it is a package's name."""
    language, package = _CHINESE[settings.script]
    package = settings.model or package
    path = Path(package).expanduser()
    if path.name != package or path.suffix or (settings.model and path.exists()):
        return model_in(path)
    # Stanza calls the default package by its treebank alone, or with `_nocharlm` added.
    folder = Path(DEFAULT_MODEL_DIR) / language / "tokenize"
    candidates = [folder / f"{package}.pt", folder / f"{package}_nocharlm.pt"]
    if not any(map(Path.is_file, candidates)):
        _download(language, package)
    for candidate in filter(Path.is_file, candidates):
        return candidate
    raise AlcembedError(
        f"`{package}` is neither a file, a folder nor one of Stanza's {language} tokenizers. "
        f"Correct the tokenizer's `model`, {_ALTERNATIVE}."
    )


def model_in(path: Path) -> Path:
    models = [path] if path.is_file() else sorted(path.glob("[!.]*.pt"))
    if len(models) != 1:
        raise AlcembedError(
            f"{path} holds {len(models)} Stanza models (*.pt) instead of one. "
            f"Give the tokenizer's own file as its `model`, {_ALTERNATIVE}."
        )
    return models[0]


def _download(language: str, package: str) -> None:
    log(f"downloading Stanza's {language} tokenizer to {DEFAULT_MODEL_DIR}")
    try:
        stanza.download(language, package=None, processors={"tokenize": package}, verbose=False)
    except Exception as error:  # Stanza passes on the errors of three HTTP libraries
        raise AlcembedError(
            f"Could not download Stanza's {language} tokenizer `{package}` "
            f"({type(error).__name__}). Check the name and the network, give a model's file as "
            f"the tokenizer's `model`, {_ALTERNATIVE}."
        ) from error


def stanza_segmenter(model: Path) -> Segmenter:
    # A pipeline insists on Stanza's list of packages, even for a model given by its path.
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "resources.json").write_text("{}")
        try:
            pipeline = stanza.Pipeline(
                "zh",
                dir=folder,
                processors="tokenize",
                tokenize_model_path=str(model),
                # Stanza turns a longer token into <UNK>. No sentence that it gets is this long.
                tokenize_max_seqlen=1000,
                download_method=None,
                allow_unknown_language=True,
                use_gpu=False,
                verbose=False,
            )
        except Exception as error:  # PyTorch has no one error for a file that it cannot read
            raise AlcembedError(
                f"{model} is not a tokenizer model that Stanza can load ({type(error).__name__}). "
                f"Fetch it again, {_ALTERNATIVE}."
            ) from error

    def split(sentences: list[str]) -> Iterator[str]:
        document = pipeline("\n\n".join(sentences))
        return (token.text for token in document.iter_tokens())

    return by_sentence(split)


def use_one_thread() -> None:
    torch.set_num_threads(1)

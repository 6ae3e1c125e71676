"""The nearest neighbours of the cue words in one of the models under comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from alcembed.alc.equations import Means
from alcembed.alc.quality import WordIds, embed
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import ModelFolder, Vectors
from alcembed.model.nearest import nearest
from alcembed.model.pack_cache import local_model
from alcembed.model.vector_text import read_vectors
from alcembed.validation.instances import gather_contexts
from alcembed.validation.word_lists import speller

ALC_PREFIX = "alc:"
TOP = 20


@dataclass(frozen=True)
class Contender:
    """`embed` gives the points whose neighbours stand for some words. A bare file of vectors has
    no `language`."""

    name: str
    language: str | None
    words: list[str]
    vectors: Vectors
    spell: Callable[[str], str]
    embed: Callable[[WordIds], Means]

    @classmethod
    def open(cls, name: str, encoded: Path | None) -> Self:
        """`name` is a folder, a pack or a file of vectors, perhaps after `alc:`."""
        path, by_alc = local_model(name.removeprefix(ALC_PREFIX)), name.startswith(ALC_PREFIX)
        if path.is_file():
            if by_alc:
                raise AlcembedError(f"{name}: ALC needs a model folder, not a file of vectors.")
            words, vectors = read_vectors(path)
            return cls(name, None, words, vectors, str, vectors.__getitem__)
        model = ModelFolder.open(path)
        return cls(
            name,
            model.record["language"],
            model.vocabulary.words,
            model.vectors,
            speller(model.record["tokenizer"]),
            _alc_embedder(model, encoded) if by_alc else model.vectors.__getitem__,
        )

    def top_words(self, cues: list[str]) -> list[list[str]]:
        """For each cue, its TOP nearest words, other than itself in any letter case."""
        known = {word: position for position, word in enumerate(self.words)}
        found = [known.get(self.spell(cue), known.get(cue.lower())) for cue in cues]
        if missing := [cue for cue, word in zip(cues, found, strict=True) if word is None]:
            raise AlcembedError(
                f"{self.name} has no vector for {', '.join(missing)}. Choose other cue words."
            )
        ids = np.array(found)
        lists = []
        for word, row in zip(ids, nearest(self.embed(ids), self.vectors, 2 * TOP)[0], strict=True):
            cue, near = self.words[word].casefold(), row[row >= 0]
            lists.append([self.words[n] for n in near if self.words[n].casefold() != cue][:TOP])
            if len({other.lower() for other in lists[-1]}) < 2:
                raise AlcembedError(f"{self.name} has too few neighbours for {self.words[word]}.")
        return lists


def _alc_embedder(model: ModelFolder, encoded: Path | None) -> Callable[[WordIds], Means]:
    if encoded is None:
        raise AlcembedError(
            f"`{ALC_PREFIX}` embeds the cues from their contexts. "
            "Give the model's corpus, as --encoded work/en/encoded."
        )
    corpus = EncodedCorpus.open(encoded)
    model.require_trained_on(corpus)

    def embed_words(words: WordIds) -> Means:
        window = model.record["alc"]["window"]
        (contexts,) = gather_contexts(corpus, words, [model.vectors], window, seed=0)
        return embed(contexts.means_of(words), model.transform)

    return embed_words

"""The settings of the validation stage."""

from typing import Annotated

from pydantic import Field

from alcembed.settings import Count, Seed, Settings


class ValidationSettings(Settings):
    held_out: Count = Field(
        1000,
        le=20_000,
        description="Words to test on unseen text, and to hold out in each frequency band of the "
        "paper's test, where they are never more than a twentieth of the vocabulary.",
    )
    words: list[Annotated[str, Field(min_length=1)]] = Field(
        [],
        max_length=200,
        description="Words whose neighbours the report shows. By default, the paper's political "
        "words for English, and otherwise words from across the frequency range.",
    )
    neighbors: Count = Field(8, le=50, description="Neighbours shown for each of those words.")
    similarity_files: list[str] = Field(
        [], description="Files to score, with two words and a rating on each line."
    )
    analogy_files: list[str] = Field(
        [], description="Files to score, with four words on each line, under `: section` lines."
    )
    sweep_min_counts: list[Count] = Field(
        [5, 10, 25, 50], min_length=2, description="Min counts that the `sweep` target compares."
    )
    seed: Seed = 1

    @property
    def score_files(self) -> list[str]:
        return [*self.similarity_files, *self.analogy_files]

"""The settings of the training stages. The defaults are the paper's."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Kind = Literal["fasttext", "glove"]

Count = Annotated[int, Field(gt=0, strict=True)]
Weighting = Literal["log"] | Count
Dimensions = Annotated[Count, Field(le=2048, description="Length of each vector.")]
Window = Annotated[Count, Field(le=100, description="Words on each side that count as context.")]
Seed = Annotated[int, Field(ge=0, lt=2**31, strict=True, description="Seed of all random draws.")]
LearningRate = Annotated[float, Field(gt=0, le=1, description="Size of the first steps.")]


class Settings(BaseModel):
    """Base of all settings: immutable, and an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class FastTextSettings(Settings):
    engine: str = "native"
    dim: Dimensions = 300
    window: Window = 5
    negatives: Count = Field(
        default=10, le=100, description="Negative samples for each pair of words."
    )
    epochs: Count = Field(default=5, description="Passes over the corpus.")
    learning_rate: LearningRate = 0.05
    subsample: float = Field(
        default=1e-4, gt=0, le=1, description="Words more frequent than this are thinned out."
    )
    min_ngram: Count = Field(default=3, le=20, description="Shortest character n-gram.")
    max_ngram: Count = Field(default=6, le=20, description="Longest character n-gram.")
    buckets: Count = Field(default=2_000_000, le=10**8, description="Hash buckets for the n-grams.")
    seed: Seed = 1

    @model_validator(mode="after")
    def _ngrams_in_order(self) -> Self:
        if self.min_ngram > self.max_ngram:
            raise ValueError(f"min_ngram {self.min_ngram} is above max_ngram {self.max_ngram}")
        return self

    @property
    def shared_negatives(self) -> int:
        """The fewest that a word meets in a batch of our trainer, which docs/method.md explains."""
        drawn_by_fasttext = (self.window + 1) * self.negatives
        return max(drawn_by_fasttext * 3 // 10, 18 * min(max(self.epochs, 5), 15) // 5)


class GloveSettings(Settings):
    engine: str = "native"
    dim: Dimensions = 300
    window: Window = 5
    x_max: float = Field(
        default=100, gt=0, description="Co-occurrences above this get full weight."
    )
    alpha: float = Field(
        default=0.75, gt=0, le=1, description="Exponent of the weight below `x_max`."
    )
    iterations: Count = Field(default=50, description="Passes over the co-occurrences.")
    thin_below: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="Pairs of a lower weight are visited in fewer iterations, at up to this "
        "weight. 0 visits every pair in every iteration, which is several times slower.",
    )
    learning_rate: LearningRate = 0.05
    seed: Seed = 1

    @property
    def boost_bound(self) -> float:
        """`thin_below` is meant for the default rate and iterations. A higher rate would lengthen
        the boosted steps, and fewer iterations would leave a light cell too few visits."""
        return self.thin_below * min(0.05 / self.learning_rate, 1) * min(self.iterations / 50, 1)


class UnseenSettings(Settings):
    share: float = Field(
        default=0.02,
        ge=0,
        le=0.2,
        description="Share of the text that is kept out of training, in whole articles or "
        "documents, to validate on. 0 trains on everything, as the paper does.",
    )
    max_tokens: Count = Field(
        default=2_000_000, le=20_000_000, description="The most tokens that are kept out."
    )
    seed: Seed = 1


class AlcSettings(Settings):
    window: Window = 5
    weighting: Weighting = Field(
        default="log",
        description="`log` weighs each word by its log count; "
        "a number keeps the words at least that frequent, at equal weight.",
    )

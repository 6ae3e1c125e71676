"""From the validation figures to a plain verdict."""

from dataclasses import asdict, dataclass

from alcembed.runtime.files import Record

GRADES = ("poor", "fair", "good")


@dataclass(frozen=True)
class Threshold:
    """The least values that are fair, and good. With no `good`, no value is."""

    fair: float
    good: float | None = None

    def check(self, value: float) -> Record:
        grade = GRADES[(value >= self.fair) + (self.good is not None and value >= self.good)]
        return {"value": value, "grade": grade, **asdict(self)}


# docs/validation.md gives the runs behind these.
RECOGNIZED = Threshold(fair=0.3, good=0.45)
TOKENS = Threshold(fair=2_000_000, good=10_000_000)
# The training text flatters, so it can show that a model is poor, but not that it is good.
MARGIN = Threshold(fair=0.15)
SELF_RETRIEVAL = Threshold(fair=0.2)


def worst(grades: list[str]) -> str:
    return min(grades, key=GRADES.index)


def judge_model(
    unseen: Record | None, reconstruction: Record, distinct_tokens: int, faults: list[str]
) -> Record:
    """A model is as good as its weakest check, and any fault makes it poor.

    `unseen` has the figures of the paper's estimator on unseen text, if there are any.
    """
    if unseen:
        checks = {"recognized": RECOGNIZED.check(unseen["recognized"])}
    else:
        # Users get the shipped A, so its figure counts wherever it is below the held-out one.
        both = reconstruction, reconstruction["shipped"]
        checks = {
            "margin": MARGIN.check(min(each["margin"] for each in both)),
            "self_retrieval": SELF_RETRIEVAL.check(min(each["self_retrieval"] for each in both)),
        }
    checks["tokens"] = TOKENS.check(distinct_tokens)
    rare = reconstruction["lower_quartile"]
    return {
        "grade": "poor" if faults else worst([check["grade"] for check in checks.values()]),
        "checks": checks,
        "faults": faults,
        "weak_on_rare_words": (
            rare["margin"] < MARGIN.fair or rare["self_retrieval"] < SELF_RETRIEVAL.fair
        ),
        "weaker_words": _weaker_words(unseen) if unseen else None,
    }


def _weaker_words(unseen: Record) -> str | None:
    """The third of the tested words, by frequency, whose interval lies below the other's."""
    for band, other in (("frequent", "rare"), ("rare", "frequent")):
        if unseen[band]["interval"][1] < unseen[other]["interval"][0]:
            return band
    return None

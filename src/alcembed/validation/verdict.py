"""From the validation figures to a plain verdict."""

from dataclasses import asdict, dataclass

from alcembed.runtime.files import Record

GRADES = ("poor", "fair", "good")


@dataclass(frozen=True)
class Threshold:
    """The least values that are fair, and good."""

    fair: float
    good: float

    def check(self, value: float) -> Record:
        grade = GRADES[(value >= self.fair) + (value >= self.good)]
        return {"value": value, "grade": grade, **asdict(self)}


# docs/validation.md gives the runs behind these.
MARGIN = Threshold(fair=0.15, good=0.25)
SELF_RETRIEVAL = Threshold(fair=0.2, good=0.35)
TOKENS = Threshold(fair=2_000_000, good=10_000_000)


def worst(grades: list[str]) -> str:
    return min(grades, key=GRADES.index)


def judge_model(reconstruction: Record, distinct_tokens: int, faults: list[str]) -> Record:
    """A model is as good as its weakest check, and any fault makes it poor.

    Users get the shipped A, so its figure counts wherever it is below the held-out one.
    """
    both = reconstruction, reconstruction["shipped"]
    checks = {
        "margin": MARGIN.check(min(figures["margin"] for figures in both)),
        "self_retrieval": SELF_RETRIEVAL.check(min(figures["self_retrieval"] for figures in both)),
        "tokens": TOKENS.check(distinct_tokens),
    }
    grade = "poor" if faults else worst([check["grade"] for check in checks.values()])
    rare = reconstruction["lower_quartile"]
    weak = rare["margin"] < MARGIN.fair or rare["self_retrieval"] < SELF_RETRIEVAL.fair
    return {"grade": grade, "checks": checks, "faults": faults, "weak_on_rare_words": weak}

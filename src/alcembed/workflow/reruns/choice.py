"""Choosing, step by step, between what was made before and making it anew."""

from collections.abc import Callable, Collection
from pathlib import Path

from alcembed.workflow.reruns import inputs
from alcembed.workflow.reruns.inventory import KINDS, Inventory
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.reruns.stages import fitting, stage_of, training

# These give the same output each time, so a recipe of theirs stands even if its files are gone.
REPEATABLE = ("extract", "collect", "tokenize", "encode")


class Choice:
    """The recipe of each step. It is an earlier one wherever the user has changed nothing.

    `forced` steps or stages are made anew in any case. A run of a sweep takes `tokens` as given.
    """

    def __init__(
        self,
        inventory: Inventory,
        checksums: inputs.Checksums,
        forced: Collection[str] = (),
        tokens: Recipe | None = None,
    ) -> None:
        self._inventory, self._checksums, self._forced = inventory, checksums, forced
        self._source = source = inventory.source
        self.recipes: dict[str, Recipe] = {}
        self.new: set[str] = set()
        self.reasons: dict[str, str] = {}
        self.outdated: list[str] = []

        encoded = self._choose("encode", [tokens or self._choose_tokens()])
        fitted = [
            self._choose(fitting(kind), [self._choose(training(kind), [encoded])])
            for kind in KINDS
            if kind in source.settings.models
        ]
        if tokens is None:
            scored = inputs.score_files(source)
            self._choose("report", [self._choose("validate", fitted, scored)])
            self._choose("compare_min_counts", [self.recipes["tokenize"]], scored)

    def _choose_tokens(self) -> Recipe:
        source = self._source
        today = Recipe.of_today("extract" if source.is_wikipedia else "collect", [], source)
        text = self._take(
            today.model_copy(update={"origin": inputs.origin_of_text(source)}),
            lambda made: inputs.is_same_text(source, made, self._checksums),
        )
        return self._choose("tokenize", [text], inputs.tokenizer_files(source))

    def _choose(self, step: str, parents: list[Recipe], files: Collection[Path] = ()) -> Recipe:
        described = self._checksums.describe(list(files))
        hashes = [file["sha256"] for file in described]
        return self._take(
            Recipe.of_today(step, parents, self._source).model_copy(update={"inputs": described}),
            # Where 0.1.0 recorded no files, there is nothing to compare.
            lambda made: [file["sha256"] for file in made.inputs] in (hashes, []),
        )

    def _take(self, today: Recipe, has_same_inputs: Callable[[Recipe], bool]) -> Recipe:
        step = today.step
        for made in self._inventory.recipes(step):
            if made.parents != today.parents:
                continue
            changed, other_defaults = made.differences(self._source)
            if made.id in self._inventory.rejected or {step, stage_of(step)} & {*self._forced}:
                reason = "it was asked for"
            elif changed:
                reason = f"{', '.join(changed)} changed"
            elif not has_same_inputs(made):
                reason = "its input changed"
            elif step not in REPEATABLE and not self._exists(made):
                # A stamp alone is of a job that did not finish, which is no news.
                if not any(made in model.recipes for model in self._inventory.models.values()):
                    continue
                reason = "its result is missing or damaged"
            else:
                if other_defaults or not made.is_of_todays_code:
                    self.outdated.append(step)
                self.recipes[step] = made
                return made
            self.reasons.setdefault(step, reason)
        self.new.add(step)
        self.recipes[step] = today
        return today

    def _exists(self, made: Recipe) -> bool:
        inventory = self._inventory
        return inventory.has(made) or any(model.has(made) for model in inventory.models.values())

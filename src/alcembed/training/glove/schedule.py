"""Which cells each round of GloVe visits.

An iteration has as many rounds as there are groups. In a round, every group of words meets the
group of contexts that lies `shift` further on, so no two threads touch one row.

Most cells weigh next to nothing, yet a step on one takes as long as any. So each level of a tile
is cut into as many pieces as there are iterations, and a round visits only some pieces of a light
level, with their weights boosted to the same total. The other pieces are not even read.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.positions import Integers
from alcembed.kernels.compile import kernel
from alcembed.settings import GloveSettings
from alcembed.training.glove.cells import LEVEL_TOPS

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_CELLS_A_SWEEP = 128


class Round(NamedTuple):
    """It visits `visits[level]` of a level's `pieces`, from `first_piece` on and round the end."""

    shift: int
    first_piece: int
    pieces: int
    visits: Integers


def level_visits(settings: GloveSettings) -> Integers:
    """In how many iterations a cell is visited: the fewest that keep its weight in bounds."""
    heaviest = np.minimum(LEVEL_TOPS / settings.x_max, 1) ** settings.alpha
    shares = heaviest / np.maximum(heaviest, settings.boost_bound)
    return np.ceil(settings.iterations * shares).astype(np.int64)


class Schedule:
    def __init__(self, groups: int, settings: GloveSettings) -> None:
        self._groups, self._iterations = groups, settings.iterations
        self.visits = level_visits(settings)
        rng, shifts = np.random.default_rng(settings.seed), np.arange(groups)
        self._shifts = rng.permuted(np.tile(shifts, (self._iterations, 1)), axis=1).ravel()
        # Every piece is the first once, in an order that spaces a cell's visits evenly.
        self._firsts = np.argsort(np.argsort(np.arange(self._iterations) * _GOLDEN_RATIO % 1))
        # Each shift starts elsewhere, so that a rare word is trained a little in every iteration.
        self._phases = rng.permutation(shifts * self._iterations // groups)

    def __len__(self) -> int:
        return len(self._shifts)

    def __getitem__(self, step: int) -> Round:
        shift = int(self._shifts[step])
        first = (self._firsts[step // self._groups] + self._phases[shift]) % self._iterations
        return Round(shift, int(first), self._iterations, self.visits)


@kernel
def visited_cells(turn: Round, starts: Integers) -> tuple[Integers, NDArray[np.float32]]:
    """The numbers of a tile's cells that the round visits, in order, and the boost of each.

    The levels take turns. Light and heavy cells pull a frequent word in opposite ways, so that a
    long run of either would bend it.
    """
    sizes = starts[1:] - starts[:-1]
    firsts = sizes * turn.first_piece // turn.pieces
    counts = sizes * (turn.first_piece + turn.visits) // turn.pieces - firsts
    numbers, boosts = np.empty(counts.sum(), np.int64), np.empty(counts.sum(), np.float32)
    sweeps, listed = len(numbers) // _CELLS_A_SWEEP + 1, 0
    for sweep in range(sweeps):
        for level in range(len(counts)):
            count, size, boost = counts[level], sizes[level], turn.pieces / turn.visits[level]
            for taken in range(count * sweep // sweeps, count * (sweep + 1) // sweeps):
                place = firsts[level] + taken
                numbers[listed] = starts[level] + (place if place < size else place - size)
                boosts[listed] = boost
                listed += 1
    return numbers, boosts

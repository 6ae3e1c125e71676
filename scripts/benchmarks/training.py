"""Training speed, memory and quality of our trainers beside each peer, on a few passes."""

import tempfile
from pathlib import Path

from harness import argument_parser, prepare, print_row
from trainers import GLOVE_PEERS, OUR_GLOVE, OUR_SKIPGRAM, SKIPGRAM_PEERS, train

from alcembed.runtime.files import read_record
from alcembed.settings import GloveSettings

# Our GloVe spreads its light cells over the iterations, so only a whole training shows its speed.
CONTESTS = [
    dict.fromkeys([OUR_SKIPGRAM, *SKIPGRAM_PEERS], 1),
    {OUR_GLOVE: GloveSettings().iterations} | dict.fromkeys(GLOVE_PEERS, 2),
]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1], help="of the corpus")
    options = parser.parse_args()
    print(f"{options.threads} threads.\n")
    columns = "Tokens", "Trainer", "Passes", "Seconds a pass", "Ours is faster by", "Peak MB"
    print_row([*columns, "Similarity", "Analogies"], heading=True)
    for share in options.shares:
        with tempfile.TemporaryDirectory() as scratch:
            prepared = prepare(options.data, Path(scratch), share)
            tokens = f"{read_record(prepared / 'encoded/corpus.json')['tokens'] / 1e6:.1f}M"
            for contest in CONTESTS:
                train(next(iter(contest)), prepared, options.data, 1, options.threads)  # compiles
                ours = None
                for name, passes in contest.items():
                    result = train(name, prepared, options.data, passes, options.threads)
                    if result is None:
                        print_row([tokens, name, "needs conda or micromamba", *[""] * 5])
                        continue
                    seconds = result.seconds / passes
                    ratio, ours = f"{seconds / ours:.1f}×" if ours else "", ours or seconds
                    speed = passes, f"{seconds:.3f}", ratio, f"{result.peak_mb:,.0f}"
                    quality = (f"{result.scores[key]:.3f}" for key in ("Similarity", "Analogies"))
                    print_row([tokens, name, *speed, *quality])


if __name__ == "__main__":
    main()

"""Training speed, memory and quality of our trainers beside each peer, on a few passes."""

import tempfile
from pathlib import Path

from harness import argument_parser, prepare, print_row
from trainers import GLOVE_PEERS, OUR_GLOVE, OUR_SKIPGRAM, SKIPGRAM_PEERS, train

from alcembed.runtime.files import read_record

CONTESTS = [((OUR_SKIPGRAM, *SKIPGRAM_PEERS), 1), ((OUR_GLOVE, *GLOVE_PEERS), 2)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1], help="of the corpus")
    options = parser.parse_args()
    print(f"{options.threads} threads; one epoch of skip-gram, two iterations of GloVe.\n")
    columns = "Tokens", "Trainer", "Seconds a pass", "Ours is faster by", "Peak MB"
    print_row([*columns, "Similarity", "Analogies"], heading=True)
    for share in options.shares:
        with tempfile.TemporaryDirectory() as scratch:
            prepared = prepare(options.data, Path(scratch), share)
            tokens = f"{read_record(prepared / 'encoded/corpus.json')['tokens'] / 1e6:.1f}M"
            for names, passes in CONTESTS:
                train(names[0], prepared, options.data, 1, options.threads)  # compiles the kernels
                ours = None
                for name in names:
                    result = train(name, prepared, options.data, passes, options.threads)
                    if result is None:
                        print_row([tokens, name, "needs conda or micromamba", *[""] * 4])
                        continue
                    ours = ours or result
                    ratio = "" if result is ours else f"{result.seconds / ours.seconds:.1f}×"
                    speed = f"{result.seconds / passes:.2f}", ratio, f"{result.peak_mb:,.0f}"
                    quality = (f"{result.scores[key]:.3f}" for key in ("Similarity", "Analogies"))
                    print_row([tokens, name, *speed, *quality])


if __name__ == "__main__":
    main()

"""Quality after a full training: ours over several seeds, beside the peers' kept scores.

The peers take hours, so their scores are kept in peers/scores.json, by corpus. `--peers NAME...`
computes them anew.
"""

import tempfile
from pathlib import Path

import numpy as np
from harness import HERE, argument_parser, prepare, print_row
from trainers import EXACT_GLOVE, GLOVE_PEERS, OUR_GLOVE, OUR_SKIPGRAM, SKIPGRAM_PEERS, train

from alcembed.runtime.files import read_record, write_record
from alcembed.settings import FastTextSettings, GloveSettings

KEPT = HERE / "peers/scores.json"
PASSES = dict.fromkeys([OUR_SKIPGRAM, *SKIPGRAM_PEERS], FastTextSettings().epochs) | dict.fromkeys(
    [OUR_GLOVE, EXACT_GLOVE, *GLOVE_PEERS], GloveSettings().iterations
)
COLUMNS = [
    "WordSim-353",
    "SimLex",
    "MEN",
    "Similarity",
    "Semantic",
    "Syntactic",
    "Analogies",
    "ALC cosine",
    "Self-retrieval",
    "Rare: ALC cosine",
    "Rare: Self-retrieval",
    "Cost",
]


def print_scores(label: str, runs: list[dict[str, float]]) -> None:
    means = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
    cells = (f"{means[k]:.{6 if k == 'Cost' else 3}f}" if k in means else "" for k in COLUMNS)
    print_row([label, *cells])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="of our trainers; 0 skips them")
    parser.add_argument(
        "--peers", nargs="+", default=[], choices=PASSES.keys() - {OUR_SKIPGRAM, OUR_GLOVE}
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        prepared = prepare(options.data, Path(scratch))
        corpus = read_record(prepared / "encoded/corpus.json")["fingerprint"]
        for name in options.peers:
            if result := train(name, prepared, options.data, PASSES[name], options.threads):
                kept = read_record(KEPT)
                kept.setdefault(corpus, {})[name] = result.scores
                write_record(KEPT, kept)

        print_row(["Trainer", *COLUMNS], heading=True)
        kept = read_record(KEPT).get(corpus, {})
        for name, passes in PASSES.items():
            if name in kept:
                print_scores(name, [kept[name]])
            elif name in (OUR_SKIPGRAM, OUR_GLOVE) and options.seeds:
                seeds = range(1, options.seeds + 1)
                runs = [
                    train(name, prepared, options.data, passes, options.threads, s) for s in seeds
                ]
                print_scores(f"{name}, mean of {len(runs)}", [run.scores for run in runs])


if __name__ == "__main__":
    main()

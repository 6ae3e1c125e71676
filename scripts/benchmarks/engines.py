"""The whole workflow, from a text file to all outputs, on our engines and the reference ones."""

import json
import sys
import tempfile
from pathlib import Path

from harness import ALCEMBED, argument_parser, find_program, measure, print_row, write_text

from alcembed.runtime.files import read_record

KINDS = ("fasttext", "glove")


def run_workflow(folder: Path, text: Path, engine: str, threads: int) -> float:
    measure(*ALCEMBED, "init", folder)
    corpus = {"language": "en", "files": [str(text)], "min_count": 10}
    config = {"languages": [], "corpora": {"slice": corpus}}
    config |= {kind: {"engine": engine} for kind in KINDS}
    (folder / "config/config.yaml").write_text(json.dumps(config))
    return measure(*ALCEMBED, "run", "--cores", threads, folder=folder).seconds


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--share", type=float, default=0.1, help="of the corpus")
    options = parser.parse_args()
    if not find_program("ALCEMBED_GLOVE_PYTHON"):
        sys.exit("GloVe's reference engine needs conda or micromamba.")
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch) / "text.txt"
        write_text(options.data, text, options.share)
        columns = "Engine", "Tokens", "Seconds", "Ours is faster by"
        print_row([*columns, *(f"Reconstruction, {kind}" for kind in KINDS)], heading=True)
        ours = None
        for engine in ("native", "reference"):
            folder = Path(scratch) / engine
            seconds = run_workflow(folder, text, engine, options.threads)
            ratio, ours = f"{seconds / ours:.1f}×" if ours else "", ours or seconds
            tokens = read_record(folder / "work/slice/encoded/corpus.json")["tokens"]
            quality = read_record(folder / "results/slice/validation.json")["reconstruction"]
            cosines = (f"{quality[kind]['mean_cosine']:.3f}" for kind in KINDS)
            print_row([engine, f"{tokens / 1e6:.1f}M", f"{seconds:.0f}", ratio, *cosines])


if __name__ == "__main__":
    main()

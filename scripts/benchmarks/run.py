"""Run the benchmarks one after another, on an otherwise idle machine. Each has its own --help."""

import os
import subprocess
import sys

from harness import HERE, argument_parser

ON_ANY_TEXT = ["training", "quality", "stages", "scaling", "engines"]
ON_DATA = ["extraction", "reading", "tokenizers", "validation", "analysis"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=ON_ANY_TEXT + ON_DATA)
    options = parser.parse_args()
    data = options.data or os.environ.get("ALCEMBED_TEST_DATA")
    for topic in options.only or ON_ANY_TEXT + (ON_DATA if data else []):
        print(f"\n## {topic}\n", flush=True)
        arguments = [f"--data={data}"] if data else []
        if topic in ON_ANY_TEXT:
            arguments.append(f"--threads={options.threads}")
        subprocess.run([sys.executable, HERE / f"{topic}.py", *arguments], check=True)


if __name__ == "__main__":
    main()

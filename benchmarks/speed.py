"""Times memorydash beside the `mh` command, and prints the tables of docs/performance.md."""

import argparse
import compileall
import random
from pathlib import Path

import memoryhub

import memorydash
from benchmarks.calls import calls, growth, log_size
from benchmarks.pages import memory, pages
from benchmarks.sandbox import sandbox
from benchmarks.starting import cold_start, commands, crowd

PARTS = {part.__name__: part for part in (calls, log_size, pages, cold_start, commands, crowd, memory, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a new one each run")
    options = parser.parse_args()
    for package in (memoryhub, memorydash):
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)
    print(f"Seed {options.seed}\n")
    for part in [PARTS[name] for name in options.parts or PARTS]:
        with sandbox() as server:
            part(server.start(), options.seed)


if __name__ == "__main__":
    main()

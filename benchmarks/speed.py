"""Times memorydash beside the `mh` command. docs/performance.md has the method."""

import argparse
import compileall
import random
from pathlib import Path

import memoryhub

import memorydash
from benchmarks.calls import calls, growth, log_size
from benchmarks.history import read_history
from benchmarks.pages import memory, pages
from benchmarks.real_text import real_text
from benchmarks.sandbox import sandbox
from benchmarks.starting import cold_start, commands, crowd

PARTS = {part.__name__: part for part in (calls, log_size, pages, cold_start, commands, crowd, memory, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: real_text, {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a new one each run")
    parser.add_argument("--history", type=Path, help="a folder as for benchmarks.history, which real_text needs")
    options = parser.parse_args()
    for package in (memoryhub, memorydash):
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)
    print(f"Seed {options.seed}\n")
    for name in options.parts or ["real_text", *PARTS]:
        if name != "real_text":
            with sandbox() as server:
                PARTS[name](server.start(), options.seed)
        elif options.history:
            real_text(*read_history(options.history), options.seed)
        else:
            print("real_text is left out, since no --history was named.\n")


if __name__ == "__main__":
    main()

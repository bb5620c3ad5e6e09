"""Measures one-sample prediction, threads, growth with the rows, memory, shared cores, and a large probe."""

import os
import subprocess
import sys
from pathlib import Path

import datasets

COMPILE = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-Iinclude", "-isystem/usr/include/eigen3"]


def main(jobs: list[str]) -> None:
    program = datasets.CACHE / "library"
    subprocess.run([*COMPILE, "-DNDEBUG", Path(__file__).with_suffix(".cpp"), "-o", program], check=True)
    for job in jobs:
        for name in ("tall", "shirt", "fashion") if job == "scaling" else [""]:
            subprocess.run([program, job, datasets.load(name).folder if name else ""], check=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["one-sample", "scaling", "sharing", "large-probe"])

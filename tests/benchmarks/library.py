"""Measures one-sample prediction, threads, growth with the rows, memory and compile time."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import datasets

COMPILE = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-Iinclude", "-isystem/usr/include/eigen3"]
PREDICTS = """
namespace hp = hyperplane;
hp::Matrix<float> probabilities(const hp::Model<float>& model, const hp::Matrix<float>& x) {
  return model.predict_proba(x);
}
hp::Labels labels(const hp::Model<float>& model, const hp::Matrix<float>& x) { return model.predict(x); }
"""


def compile_seconds(source: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMPILE, "-xc++", "-c", "-", "-o", os.devnull], input=source, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_times() -> None:
    eigen = min(compile_seconds("#include <Eigen/Dense>") for _ in range(3))
    sources = {
        "the README's example": Path("examples/readme.cpp").read_text(),
        "prediction, with hyperplane.hpp": "#include <hyperplane/hyperplane.hpp>" + PREDICTS,
        "prediction, with model/model.hpp": "#include <hyperplane/model/model.hpp>" + PREDICTS,
    }
    for name, source in sources.items():
        seconds = compile_seconds(source)
        print(f"compiling {name}: {seconds:.1f} s, {seconds / eigen:.1f}x Eigen/Dense alone ({eigen:.2f} s)")


def main(jobs: list[str]) -> None:
    if "compile" in jobs:
        compile_times()
        jobs.remove("compile")
    program = datasets.CACHE / "library"
    if jobs:
        subprocess.run([*COMPILE, "-DNDEBUG", Path(__file__).with_suffix(".cpp"), "-o", program], check=True)
    for job in jobs:
        for name in ("tall", "shirt", "fashion") if job == "scaling" else [""]:
            subprocess.run([program, job, datasets.load(name).folder if name else ""], check=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["one-sample", "scaling", "compile"])

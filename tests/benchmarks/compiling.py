"""Measures compile times in CPU seconds, over that of a file that only includes Eigen/Dense."""

import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COMPILE = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-Iinclude", "-isystem/usr/include/eigen3"]
SEPARATE = "#define HYPERPLANE_SEPARATE_COMPILATION\n"
README = Path("examples/readme.cpp").read_text()
TRAINS = """
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/train.hpp>
int main(int, char** arguments) { hyperplane::save(hyperplane::train(arguments[1]).pipeline, "model.json"); }
"""
PREDICTS = """
namespace hp = hyperplane;
hp::Matrix<float> probabilities(const hp::Model<float>& model, const hp::Matrix<float>& x) {
  return model.predict_proba(x);
}
hp::Labels labels(const hp::Model<float>& model, const hp::Matrix<float>& x) { return model.predict(x); }
"""


@dataclass
class Row:
    source: str
    runs: int = 3


ROWS = {
    "readme-separate": Row(SEPARATE + README),
    "train-separate": Row(SEPARATE + TRAINS),
    "predict-separate": Row(SEPARATE + "#include <hyperplane/hyperplane.hpp>" + PREDICTS),
    "predict-model": Row("#include <hyperplane/model/model.hpp>" + PREDICTS),
    "predict": Row("#include <hyperplane/hyperplane.hpp>" + PREDICTS),
    "readme": Row(README, runs=1),
    "implementation": Row(SEPARATE + "#include <hyperplane/implementation.hpp>", runs=1),
}


def compile_seconds(source: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMPILE, "-xc++", "-c", "-", "-o", os.devnull], input=source, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(names: list[str]) -> None:
    eigen = min(compile_seconds("#include <Eigen/Dense>") for _ in range(5))
    print(f"{'Eigen/Dense':18}{eigen:6.2f} s")
    for name in names:
        row = ROWS[name]
        seconds = min(compile_seconds(row.source) for _ in range(row.runs))
        print(f"{name:18}{seconds:6.2f} s{seconds / eigen:6.1f}x", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(ROWS))

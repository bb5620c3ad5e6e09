"""Whole processes, from a file on disk to a saved model or to predictions, and the memory that reading takes.

ADULT names the UCI file adult.data. Without it, that row runs on a table of the same shape with random cells.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import datasets
from yardstick import build_driver

Command = list[str | Path]

SCRIPT = """
import pickle, sys
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

x = pd.read_csv(sys.argv[1], header=None, skipinitialspace=True).rename(columns=str)
y = x.pop(x.columns[-1])
numbers = x.select_dtypes("number").columns
encoder = make_column_transformer((StandardScaler(), numbers), remainder=OneHotEncoder(handle_unknown="ignore"))
model = make_pipeline(encoder, LogisticRegression())
train_x, test_x, train_y, test_y = train_test_split(x, y, test_size=0.2, stratify=y, random_state=0)
model.fit(train_x, train_y)
print(accuracy_score(test_y, model.predict(test_x)), log_loss(test_y, model.predict_proba(test_x)))
with open(sys.argv[2], "wb") as file:
    pickle.dump(model.fit(x, y), file)
"""


def run(command: Command) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build_program() -> Path:
    """The command line as CMake builds it by default, unless HYPERPLANE names a program."""
    if given := os.environ.get("HYPERPLANE"):
        return Path(given)
    folder = datasets.CACHE / "build"
    run(["cmake", "-S", ".", "-B", folder, "-DHYPERPLANE_BUILD_TESTS=OFF"])
    run(["cmake", "--build", folder, "--target", "hyperplane_cli", "--parallel", "2"])
    return folder / "hyperplane"


def best_seconds(command: Command) -> float:
    """The best of four runs, or of as many as start within ten seconds."""
    times: list[float] = []
    while len(times) < 4 and sum(times) < 10:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def compare(name: str, peer: Command, ours: Command) -> None:
    peer_seconds, seconds = best_seconds(peer), best_seconds(ours)
    print(f"{name:16}{peer_seconds:10.3f}{seconds:10.3f}{peer_seconds / seconds:8.1f}x")


def census(folder: Path) -> Path:
    if given := os.environ.get("ADULT"):
        return Path(given)
    rng, rows = np.random.default_rng(0), 32_561
    numbers = rng.integers(0, 100, (rows, 6))
    levels = np.column_stack([rng.geometric(4 / (size + 4), rows) % size for size in (9, 16, 7, 15, 6, 5, 2, 42)])
    label = numbers[:, 0] / 50 + levels[:, 1] % 3 + rng.logistic(size=rows) > 3
    words = np.char.add("level-", np.column_stack([levels, label]).astype(str))
    pd.DataFrame(np.column_stack([numbers, words])).to_csv(folder / "census.csv", header=False, index=False)
    return folder / "census.csv"


def libsvm_rows(program: Path, folder: Path) -> None:
    text = datasets.load("nouns").text_file()
    theirs, ours = folder / "liblinear.model", folder / "model.json"
    train: Command = [program, "train", text, "--no-intercept", "--test-fraction", "0", "-o", ours, "--json"]
    compare("libsvm-train", ["liblinear-train", "-q", "-s", "7", text, theirs], train)
    predict: Command = [program, "predict", ours, text, "-o", folder / "ours.csv"]
    compare("libsvm-predict", ["liblinear-predict", text, theirs, folder / "theirs.txt"], predict)
    agreement = np.mean(np.loadtxt(folder / "ours.csv", skiprows=1) == np.loadtxt(folder / "theirs.txt"))
    print(f"{'':16}{agreement:.2%} of the labels agree")
    if not (agreement > 0.999 and json.loads(run(train))["converged"]):
        sys.exit("the model is WRONG")


def table_row(program: Path, folder: Path) -> None:
    table = census(folder)
    script: Command = [sys.executable, "-c", SCRIPT, table, folder / "model.pickle"]
    compare(table.stem, script, [program, "train", table, "-o", folder / "model.json"])


def pixels_row(program: Path, folder: Path) -> None:
    """Fashion-MNIST as people keep it, a label and 784 whole numbers a row."""
    data, table = datasets.load("fashion"), folder / "fashion.csv"
    pixels = pd.DataFrame(np.rint(255 * data.x).astype(np.uint8)).add_prefix("pixel")
    pixels.assign(label=data.y).to_csv(table, index=False)
    print(f"{'fashion':16}{'':10}{best_seconds([program, 'train', table, '-o', folder / 'model.json']):10.3f}")


def memory_row() -> None:
    """The driver holds one matrix at a time. It is started by a small process, since a child inherits the peak."""
    data = datasets.load("tall")
    probe = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    probe += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = 1024 * int(run([sys.executable, "-c", probe, build_driver(), data.folder, "load", data.text_file()]))
    ratio = peak / (8 * data.x.size)
    print(f"load_csv peaks at {ratio:.2f} times the matrix")


def main() -> None:
    wanted = sys.argv[1:] or ["libsvm", "table", "pixels", "memory"]
    program = build_program()
    print(f"{'row':16}{'peer s':>10}{'ours s':>10}{'ratio':>9}")
    with tempfile.TemporaryDirectory() as name:
        rows: dict[str, Callable[[], None]] = {
            "libsvm": lambda: libsvm_rows(program, Path(name)),
            "table": lambda: table_row(program, Path(name)),
            "pixels": lambda: pixels_row(program, Path(name)),
            "memory": memory_row,
        }
        for row in wanted:
            rows[row]()


if __name__ == "__main__":
    main()

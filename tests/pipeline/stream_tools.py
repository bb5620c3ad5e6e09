"""Runs `train --stream` under a cap on memory, and kills it halfway."""

import subprocess
import time
import unittest
from pathlib import Path

import numpy as np

from tools import HYPERPLANE, InFolder, run, train

CAP_KIB = 64 * 1024
CAPPED = ["bash", "-c", f'ulimit -v {CAP_KIB} && exec "$@"', "capped"]


def write_sorted(path: Path, size: int, libsvm: bool) -> Path:
    """Three overlapping classes, one after the other, in correlated columns of very different sizes."""
    rng = np.random.default_rng(0)
    columns, block = 24, 20_000
    mixing = (np.eye(columns) + 0.3) * np.logspace(-2, 3, columns)
    cells = [f"{j + 1}:%.12e" if libsvm else "%.12e" for j in range(columns)]
    with path.open("w") as file:
        if not libsvm:
            file.write(",".join(["label", *(f"x{j}" for j in range(columns))]) + "\n")
        for label in range(3):
            x = (rng.standard_normal((block, columns)) + 0.4 * rng.standard_normal(columns)) @ mixing + 5
            form = (" " if libsvm else ",").join([str(label), *cells]) + "\n"
            text = "".join(form % tuple(row) for row in x.tolist())
            for _ in range(-(-size // (3 * len(text)))):
                file.write(text)
    return path


class Stream(InFolder):
    def test_a_sorted_file_ten_times_the_cap(self) -> None:
        for libsvm in (False, True):
            data = write_sorted(self.folder / "data", 10 * CAP_KIB * 1024, libsvm)
            options = [data, "--test-fraction", 0, "--threads", 1]
            self.assertIn("--stream", run(*CAPPED, HYPERPLANE, "train", *options, status=1).stderr)
            streamed = train(*options, "--stream", "-o", self.folder / "model.json", launcher=CAPPED)
            whole = train(data, "--test-fraction", 0)
            print("streamed", streamed["objective"], "in memory", whole["objective"])
            self.assertEqual(streamed["rows"], whole["rows"])
            self.assertLess(abs(streamed["objective"] / whole["objective"] - 1), 0.01)
            self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["data", "model.json"])

    def test_a_killed_run_resumes_to_the_same_model(self) -> None:
        data = write_sorted(self.folder / "data.csv", 1, libsvm=False)
        steady, model = self.folder / "steady.json", self.folder / "model.json"
        checkpoint = self.folder / "model.json.checkpoint"
        train(data, "--stream", "-o", steady)
        command = [HYPERPLANE, "train", str(data), "--stream", "-o", str(model)]
        with subprocess.Popen(command) as process:
            while not checkpoint.exists() and process.poll() is None:
                time.sleep(0.001)
            process.kill()
        self.assertFalse(model.exists())
        self.assertIn("other options", run(*command, "--l2", 5, status=1).stderr)
        self.assertIn("resumed", run(*command).stderr)
        self.assertEqual(model.read_bytes(), steady.read_bytes())
        self.assertFalse(checkpoint.exists())


if __name__ == "__main__":
    unittest.main()

"""Times the yardstick's fits from Python beside the same fits from C++. It first builds and installs the package."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import datasets
from jobs import Fit
from yardstick import ROWS, Row, build_driver

SITE = datasets.CACHE / "python"
ROUNDS = 3  # the two take turns, so that a slow spell of the machine hits both


def install() -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation", "--no-deps", "--upgrade"]
    subprocess.run([*command, f"-Cbuild-dir={SITE}-build", "--target", SITE, "./examples/python"], check=True)


def best_time(work: Callable[[], object]) -> float:
    """By the driver's rule of repeats."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(row: Row, driver: Path) -> bool:
    from hyperplane import LogisticRegression  # only now is it installed

    data, job = datasets.load(row.data), row.job
    if not isinstance(job, Fit) or job.one_vs_one:
        sys.exit(f"{row.name} is not a fit of LogisticRegression")
    model = LogisticRegression(
        C=1 / (job.l2 + job.l1), l1_ratio=job.l1 / (job.l2 + job.l1), fit_intercept=job.intercept
    )
    native = python = np.inf
    for _ in range(ROUNDS):
        native = min(native, float(subprocess.check_output([driver, data.folder, *map(str, job.arguments(data))])))
        python = min(python, best_time(partial(model.fit, data.x, data.y)))
    error, allowed = job.error(data, np.column_stack([model.coef_, model.intercept_])), 1.1 * native + 2e-4
    verdict = "WRONG" if not error <= job.tolerance else "slow" if python > allowed else "ok"
    print(
        f"{row.name:16}{1e3 * native:10.2f}{1e3 * python:10.2f}{1e3 * allowed:10.2f}{error:10.1e}  {verdict}",
        flush=True,
    )
    return verdict == "ok"


def main(names: list[str]) -> int:
    by_name = {row.name: row for row in ROWS}
    if unknown := set(names) - set(by_name):
        sys.exit(f"no such row: {', '.join(unknown)}")
    install()
    sys.path.insert(0, str(SITE))
    driver, results = build_driver(), []
    print(f"{'row':16}{'C++ ms':>10}{'Python ms':>10}{'allowed':>10}{'error':>10}")
    for name in names:
        if lack := datasets.lack(by_name[name].data):
            print(f"{name:16}skipped: {lack}")
        else:
            results.append(measure(by_name[name], driver))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["spam", "nouns", "probe"]))

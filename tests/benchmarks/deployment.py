"""How close `Sgd{}` and `--stream` come to the optimum, and two MPI ranks beside one. The last needs Open MPI."""

import json
import sys
import time

import datasets
from files import Command, build_program, run


def train(name: str, *options: str) -> tuple[float, float]:
    """The objective and the seconds of the whole process, on unscaled columns."""
    command: Command = [build_program(), "train", datasets.load(name).text_file(), "--no-standardize", "--json"]
    start = time.perf_counter()
    summary = json.loads(run([*command, "--test-fraction", "0", *options]))
    return summary["objective"], time.perf_counter() - start


def sgd() -> None:
    for name in ("iris", "spam", "letter", "tall", "glosses"):
        optimum, seconds = train(name)
        line = f"{name:10}exact {seconds:6.2f} s"
        for option in ("--solver=sgd", "--stream"):
            objective, seconds = train(name, option)
            line += f"   {option} {seconds:6.2f} s, {objective / optimum - 1:.2%} above"
        print(line, flush=True)


def mpi() -> None:
    driver = datasets.CACHE / "mpi-driver"
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-DOMPI_SKIP_MPICXX", "-Iinclude", "-isystem", "/usr/include/eigen3"]
    run(["mpicxx", *flags, "tests/benchmarks/mpi_driver.cpp", "-o", driver])
    local = ["--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    local += ["--mca", "oob_tcp_if_include", "lo"]
    folder, times = datasets.load("fashion").folder, []
    for ranks in ("1", "2"):
        seconds, objective, passes = run(["mpirun", *local, "-n", ranks, driver, folder]).split()
        times.append(float(seconds))
        print(f"fashion on {ranks} one-thread ranks: {seconds} s, objective {objective}, {passes} passes")
    print(f"{times[0] / times[1]:.2f}x")


if __name__ == "__main__":
    JOBS = {"sgd": sgd, "mpi": mpi}
    for job in sys.argv[1:] or JOBS:
        JOBS[job]()

"""Runs the library's MPI tests and the command line under Open MPI's mpirun, on this machine."""

import json
import os
import random
import unittest

import numpy as np

from tools import HYPERPLANE, IRIS, InFolder, libsvm_lines, predict, run, train, write_csv


def mpirun(ranks: int) -> list[object]:
    local = "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-x", "OMP_NUM_THREADS=1", *local.split(), "-n", ranks]


class Mpi(InFolder):
    def test_the_library(self) -> None:
        for ranks in (1, 2, 4):
            run(*mpirun(ranks), os.environ["MPI_TESTS"])

    def test_the_command_line_reaches_the_optimum(self) -> None:
        rng = random.Random(0)
        rows = [
            (
                row,
                rng.choice(["", rng.gauss(row // 200, 2)]),
                f"town {rng.randrange(10) + row // 20}",
                "abc"[row // 200],
            )
            for row in range(600)
        ]
        table = write_csv(self.folder / "sorted.csv", [("id", "size", "town", "label"), *rows])
        sparse = self.file("sorted.svm", [*sorted(libsvm_lines(400, [1, 2, 3])), "3 0:1 40:2\n"])
        tiny = self.file("fewer_rows_than_ranks.csv", ["size,kind\n", "1.5,a\n", "2.5,b\n", "0.5,a\n"])
        one, many = self.folder / "one.json", self.folder / "many.json"
        for data, options in [(IRIS, "--model ovo"), (table, "--balanced"), (sparse, "--l1 1"), (tiny, "")]:
            expected = train(data, *options.split(), "-o", one)
            for ranks in (2, 4):
                got = train(data, *options.split(), "-o", many, launcher=mpirun(ranks))
                for key in ("rows", "features", "classes", "converged"):
                    self.assertEqual(got[key], expected[key], (data.name, ranks, key))
                self.assertLess(abs(got["objective"] / expected["objective"] - 1), 1e-6)
                alone, together = ([p for _, p in predict(model, data)] for model in (one, many))
                np.testing.assert_allclose(together, alone, atol=0.01)

    def test_the_ranks_choose_the_penalty_and_find_the_typical_row_of_one_process(self) -> None:
        rng = random.Random(0)
        rows = [(f"word{rng.randrange(9)} topic{row // 40 + rng.randrange(2)}", "abc"[row // 40]) for row in range(120)]
        table = write_csv(self.folder / "notes.csv", [("note", "label"), *rows])
        one, many = self.folder / "one.json", self.folder / "many.json"
        options = ("--text", "note", "--test-fraction", "0")
        expected = train(table, *options, "-o", one)
        self.assertNotEqual(expected["l2"], 1)
        self.assertEqual(train(table, *options, "-o", many, launcher=mpirun(2))["l2"], expected["l2"])
        alone, together = (json.loads(model.read_text())["encoding"]["typical_row"] for model in (one, many))
        np.testing.assert_allclose(together, alone, atol=1e-12)

    def test_the_ranks_follow_the_weights(self) -> None:
        rng = random.Random(0)
        # In the first rank's share, all weights are 1.
        rows = [(rng.gauss(row % 2, 1), 1 if row < 150 else rng.randrange(3 + row % 2), row % 2) for row in range(200)]
        table = write_csv(self.folder / "counts.csv", [("size", "count", "label"), *rows])
        options = ("--weight", "count", "--balanced", "--test-fraction", "0")
        expected, got = train(table, *options), train(table, *options, launcher=mpirun(2))
        self.assertEqual(got["rows"], expected["rows"])
        for key in ("objective", "log_loss", "roc_auc"):
            self.assertAlmostEqual(got[key], expected[key], places=4, msg=key)

    def test_an_svm_reaches_the_optimum(self) -> None:
        data = self.file("sorted.svm", sorted(libsvm_lines(400, [1, 2, 3])))
        for options in (
            "--loss squared-hinge",
            "--loss squared-hinge --l1 1",
            "--loss hinge",
            "--loss hinge --model ovo",
        ):
            expected, got = (train(data, *options.split(), launcher=launcher) for launcher in ([], mpirun(3)))
            self.assertEqual((got["loss"], got["converged"]), (expected["loss"], True))
            self.assertLess(abs(got["objective"] / expected["objective"] - 1), 2e-6, options)

    def test_several_labels_are_refused(self) -> None:
        data = self.file("lists.svm", [*libsvm_lines(400, [0, 1]), "0,1 3:1\n"])
        self.assertIn("one process", run(*mpirun(2), HYPERPLANE, "train", data, status=1, timeout=60).stderr)

    def test_a_launcher_that_sets_only_pmix_variables_gives_one_model(self) -> None:
        for ranks in (1, 2):
            launcher = [*mpirun(ranks), "env", "-u", "OMPI_COMM_WORLD_SIZE"]
            errors = run(*launcher, HYPERPLANE, "train", IRIS, "-o", self.folder / "model.json", timeout=60).stderr
            self.assertEqual(errors.count("saved the model"), 1)

    def test_the_ranks_hold_out_the_same_groups(self) -> None:
        rng = random.Random(0)
        traits = [[rng.gauss(0, 1) for _ in range(50)] for _ in range(60)]
        rows = [(f"p{row % 60}", *traits[row % 60], row % 2) for row in range(360)]
        table = write_csv(self.folder / "visits.csv", [("patient_id", *(f"f{i}" for i in range(50)), "label"), *rows])
        two, three = (train(table, launcher=mpirun(ranks)) for ranks in (2, 3))
        self.assertEqual(two["scored_rows"], 72)
        self.assertLess(two["accuracy"], 0.8)
        self.assertAlmostEqual(two["log_loss"], three["log_loss"], delta=0.01)
        self.assertGreater(train(table, "--group", "none", launcher=mpirun(2))["accuracy"], 0.9)

    def test_bad_input_on_one_rank_ends_all(self) -> None:
        data = self.file("data.svm", [*libsvm_lines(400, [0, 1]), "1 3:oops\n"])
        model = self.folder / "model.json"
        errors = run(*mpirun(4), HYPERPLANE, "train", data, "-o", model, status=1, timeout=60).stderr
        self.assertEqual(errors.count("3:oops"), 1)
        self.assertIn("rank 3", errors)
        self.assertFalse(model.exists())
        errors = run(
            *mpirun(2), HYPERPLANE, "train", IRIS, "-o", self.folder / "absent" / "m", status=1, timeout=60
        ).stderr
        self.assertIn("cannot write", errors)


if __name__ == "__main__":
    unittest.main()

"""Times each command as a whole process, on a small table, a large one and a large model, beside a Python script."""

import sys
import tempfile
from pathlib import Path

import datasets
from files import Command, best_seconds, build_program

# Takes the command, the data and the model's path. Each imports only what it needs.
SCRIPT = """
import pickle, sys
command, data, path = sys.argv[1:]

def read():
    if data.endswith(".svm"):
        from sklearn.datasets import load_svmlight_file
        return load_svmlight_file(data)
    import polars
    table = polars.read_csv(data)
    return table.drop("label").to_numpy(), table["label"].to_numpy()

if command == "train":
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import train_test_split
    x, y = read()
    train_x, test_x, train_y, test_y = train_test_split(x, y, test_size=0.2, stratify=y, random_state=0)
    print(LogisticRegression().fit(train_x, train_y).score(test_x, test_y))
    pickle.dump(LogisticRegression().fit(x, y), open(path, "wb"))
    sys.exit()
model = pickle.load(open(path, "rb"))
if command == "evaluate":
    from sklearn.metrics import classification_report, log_loss
    x, y = read()
    print(classification_report(y, model.predict(x)), log_loss(y, model.predict_proba(x)))
elif command == "predict":
    import polars
    polars.DataFrame(model.predict_proba(read()[0])).write_csv(path + ".csv")
elif command == "inspect":
    print([abs(weights).argsort()[-10:] for weights in model.coef_])
else:
    import json
    print(json.dumps(model.coef_.tolist()))
"""


def commands(data: Path, folder: Path) -> dict[str, tuple[Command, str | None]]:
    """Our arguments, and the script's command if it has one."""
    model, out = folder / "model.json", folder / "out"
    return {
        "train": (["train", data, "-o", model], "train"),
        "predict --proba": (["predict", model, data, "--proba", "-o", out], "predict"),
        "evaluate": (["evaluate", model, data], "evaluate"),
        "evaluate --report": (["evaluate", model, data, "--report", out], None),
        "inspect": (["inspect", model], "inspect"),
        "inspect --json": (["inspect", model, "--json"], "json"),
        "export --format c": (["export", model, "--format", "c", "-o", out], None),
        "export --format onnx": (["export", model, "--format", "onnx", "-o", out], None),
    }


def main() -> None:
    program = build_program()
    print(f"{'data':14}{'command':22}{'ours ms':>10}{'ratio':>9}")
    for name in sys.argv[1:] or ["small-table", "large-table", "glosses"]:
        data = datasets.load(name).text_file()
        with tempfile.TemporaryDirectory() as folder:
            for title, (arguments, peer) in commands(data, Path(folder)).items():
                seconds = best_seconds([program, *arguments])
                script: Command = [sys.executable, "-c", SCRIPT, str(peer), data, Path(folder, "model.pickle")]
                ratio = f"{best_seconds(script) / seconds:.1f}x" if peer else ""
                print(f"{name:14}{title:22}{seconds * 1e3:10.1f}{ratio:>9}", flush=True)


if __name__ == "__main__":
    main()

"""Runs clang-tidy on every C++ source, with the headers that they include:  tidy.py BUILD_FOLDER

Nearly all of its time goes to Eigen and the library, once for each translation unit. So sources outside the unity
builds are joined into one unit, each in a namespace of its own, behind all the headers that any of them includes.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = re.compile(r"^#include\s*(<.+>|\".+\")", re.MULTILINE)


def main(build: Path) -> int:
    root = Path(__file__).resolve().parents[1]
    commands = json.loads((build / "compile_commands.json").read_text())
    units = [Path(command["file"]) for command in commands if "Unity" in command["file"]]
    joined = {Path(name[1:-1]) for unit in units for name in INCLUDE.findall(unit.read_text())}
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=root, text=True).split()
    others = [root / name for name in tracked if root / name not in joined]
    # doctest's implementation must be at the top of a unit, and main() cannot move into a namespace there.
    alone = [source for source in others if "DOCTEST_CONFIG_IMPLEMENT" in source.read_text()]
    others = [source for source in others if source not in alone]

    lines = [
        f'#include "{source.parent / name[1:-1]}"' if (source.parent / name[1:-1]).is_file() else f"#include {name}"
        for source in others
        for name in INCLUDE.findall(source.read_text())
    ]
    lines += [f'namespace program{i} {{\n#include "{source}"\n}}' for i, source in enumerate(others)]
    (build / "programs.cpp").write_text("\n".join(lines) + "\n")

    words = [word for command in commands for word in shlex.split(command["command"].replace("-isystem ", "-isystem"))]
    flags = dict.fromkeys(word for word in words if re.match(r"-(D|I|isystem)", word))
    # The suites see only declarations of the heavy code, so one unit holds it all, in its header-only form.
    library = build / "library.cpp"
    library.write_text("".join(f'#include "{path}"\n' for path in sorted(root.glob("include/**/*_impl.hpp"))))

    def tidy(unit: Path) -> int:
        command = ["clang-tidy", "--quiet", f"--config-file={root / '.clang-tidy'}", str(unit)]
        command += ["--", "-std=c++20", *flags]
        if unit == library:
            command.append("-UHYPERPLANE_SEPARATE_COMPILATION")
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(done.stdout + done.stderr if done.returncode else f"clang-tidy: {unit.name} is clean", flush=True)
        return done.returncode

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return int(any(list(pool.map(tidy, [library, build / "programs.cpp", *units, *alone]))))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))

"""Checks that every header compiles alone:  headers.py CLANG FLAG...

A few headers are precompiled, and each of the others starts from the one that covers most of what it includes anyway.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = sorted(INCLUDE.rglob("*.hpp"))
PRECOMPILED = 12


def run(command: list[str], headers: list[Path]) -> subprocess.CompletedProcess[str]:
    text = "".join(f"#include <{header.relative_to(INCLUDE)}>\n" for header in headers)
    return subprocess.run([*command, "-"], input=text, capture_output=True, text=True)


class Compiler:
    def __init__(self, command: list[str], work: Path) -> None:
        self.command = [*command, "-std=c++20", "-Wall", "-Wextra", "-Wconversion", "-Werror", f"-I{INCLUDE}"]
        self.work = work
        # The project's files that each header brings in, itself among them.
        self.files = {header: self.included_by(header) for header in HEADERS}

    def included_by(self, header: Path) -> frozenset[Path]:
        # GCC starts three times as fast.
        rule = run(["g++", *self.command[1:], "-xc++", "-MM", "-MG", "-nostdinc"], [header]).stdout
        return frozenset(Path(word) for word in rule.split() if word.startswith(str(INCLUDE)))

    def accepts(self, headers: list[Path], *flags: str) -> bool:
        done = run([*self.command, "-xc++", *flags], headers)
        if done.returncode:
            print(f"{done.stderr}{headers[0] if len(headers) == 1 else 'The library'} does not compile alone")
        return done.returncode == 0


def best_bases(files: dict[Path, frozenset[Path]]) -> list[Path]:
    """The headers that save the most parsing, picked greedily. core/types.hpp stands for Eigen."""
    size = {header: sum(path.stat().st_size for path in files[header]) for header in HEADERS}
    users = {base: [header for header in HEADERS if base in files[header]] for base in HEADERS}
    bases, covered = [INCLUDE / "hyperplane/core/types.hpp"], dict.fromkeys(HEADERS, 0)
    while len(bases) < PRECOMPILED:
        covered |= {header: max(covered[header], size[bases[-1]]) for header in users[bases[-1]]}
        bases.append(max(HEADERS, key=lambda base: sum(max(0, size[base] - covered[user]) for user in users[base])))
    return sorted(bases, key=size.__getitem__, reverse=True)


def separately(compiler: Compiler) -> bool:
    """Separate compilation includes least, so it shows what a header lacks."""
    bases = {base: str(compiler.work / f"{i}.pch") for i, base in enumerate(best_bases(compiler.files))}
    precompile = ["-xc++-header", "-fpch-instantiate-templates", "-o"]
    if not all(compiler.accepts([base], *precompile, output) for base, output in bases.items()):
        return False
    results = []
    for header in HEADERS:
        base = next((base for base in bases if compiler.files[base] < compiler.files[header]), None)
        results.append(compiler.accepts([header], "-fsyntax-only", *(["-include-pch", bases[base]] if base else [])))
    return all(results)


def header_only(compiler: Compiler) -> bool:
    """It can only add cycles of includes, whose members all bring in the same files. Each way in must work."""
    declaring = [header for header in HEADERS if not header.stem.endswith(("_impl", "implementation"))]
    sharing = Counter(compiler.files[header] for header in declaring)
    public = [header for header in declaring if "detail" not in header.relative_to(INCLUDE).parts]
    units = [public, *([header] for header in public if sharing[compiler.files[header]] > 1)]
    return all(compiler.accepts(headers, "-fsyntax-only") for headers in units)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sound = separately(Compiler([*sys.argv[1:], "-DHYPERPLANE_SEPARATE_COMPILATION"], Path(folder)))
        sys.exit(not (sound and header_only(Compiler(sys.argv[1:], Path(folder)))))

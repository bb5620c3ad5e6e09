"""Writes unicode_tables.hpp from the Unicode Character Database (Debian's package unicode-data).

    python3 .ci/unicode_tables.py [FOLDER]

Saved vocabularies depend on these tables, so check that a newer database changes no assigned character.
"""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[1] / "include/hyperplane/data/detail/text/unicode_tables.hpp"
UNSPACED_SCRIPTS = {"Han", "Hiragana", "Katakana", "Bopomofo", "Yi", "Javanese", "Balinese"}
# The compatibility forms that differ from their letter in looks alone.
LOOKALIKE_TAGS = {"<wide>", "<narrow>", "<font>", "<noBreak>", "<isolated>", "<initial>", "<medial>", "<final>"}
ZERO_WIDTH_SPACE = 0x200B


class Glyph(IntEnum):
    """As in unicode.hpp."""

    GAP = 0
    LETTER = 1
    MARK = 2
    UNSPACED = 3
    SYMBOL = 4
    INVISIBLE = 5


@dataclass
class Character:
    category: str
    combining_class: int
    decomposition: list[str]


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.characters: dict[int, Character] = {}
        previous = 0
        for code, name, category, combining_class, _, decomposition, *_ in self.records("UnicodeData.txt"):
            last = int(code, 16)
            for each in range(previous if name.endswith("Last>") else last, last + 1):
                self.characters[each] = Character(category, int(combining_class), decomposition.split())
            previous = last

    def records(self, name: str) -> Iterator[list[str]]:
        for line in (self.folder / name).read_text("utf-8").splitlines():
            if content := line.partition("#")[0].strip():
                yield [field.strip() for field in content.split(";")]

    def having(self, name: str, *values: str) -> set[int]:
        spans = [record[0].split("..") for record in self.records(name) if record[1] in values]
        return {code for span in spans for code in range(int(span[0], 16), int(span[-1], 16) + 1)}

    def version(self) -> str:
        return str(re.findall(r"\d+\.\d+\.\d+", (self.folder / "Scripts.txt").read_text("utf-8"))[0])


def glyphs(database: Database) -> dict[int, Glyph]:
    """Later rules overrule earlier ones. What is left is a gap."""

    def of_category(*starts: str) -> set[int]:
        return {code for code, character in database.characters.items() if character.category.startswith(starts)}

    letters = of_category("L", "N")
    unspaced = database.having("Scripts.txt", *UNSPACED_SCRIPTS) | database.having("LineBreak.txt", "SA", "CJ")
    emoji = "emoji/emoji-data.txt"
    invisible = database.having("DerivedCoreProperties.txt", "Default_Ignorable_Code_Point") - {ZERO_WIDTH_SPACE}
    rules = [
        (Glyph.SYMBOL, database.having(emoji, "Extended_Pictographic", "Emoji_Presentation")),
        (Glyph.GAP, database.having(emoji, "Emoji_Modifier") | of_category("P")),
        (Glyph.LETTER, letters),
        (Glyph.UNSPACED, letters & unspaced - of_category("Nd")),
        (Glyph.MARK, of_category("M")),
        (Glyph.INVISIBLE, invisible),
    ]
    return {code: glyph for glyph, codes in rules for code in codes}


def property_runs(database: Database) -> Iterator[int]:
    kinds = glyphs(database)
    previous = -1
    for code in range(0x110000):
        character = database.characters.get(code)
        properties = (character.combining_class if character else 0) << 3 | kinds.get(code, Glyph.GAP)
        if properties != previous:
            yield code << 11 | properties
        previous = properties


def shifts(mapping: dict[int, int]) -> list[list[int]]:
    """Runs of first, last, step and the image of the first."""
    runs: list[list[int]] = []
    for code, image in sorted(mapping.items()):
        if runs:
            first, last, step, first_image = runs[-1]
            if image - code == first_image - first and code - last in ((1, 2) if first == last else (step,)):
                runs[-1] = [first, code, code - last, first_image]
                continue
        runs.append([code, code, 1, image])
    return runs


def array(comment: str, declaration: str, items: Iterable[int | list[int]]) -> str:
    words = [hex(item) if isinstance(item, int) else "{" + ",".join(map(hex, item)) + "}" for item in items]
    body = textwrap.fill(", ".join(words), 120, initial_indent="  ", subsequent_indent="  ")
    return f"/// {comment}\ninline constexpr {declaration}[] = {{\n{body}}};\n"


def tables(database: Database) -> Iterator[str]:
    folds = {
        int(code, 16): [int(part, 16) for part in image.split()]
        for code, status, image, _ in database.records("CaseFolding.txt")
        if status in "CF"
    }
    lookalikes: dict[int, int] = {}
    pairs: list[list[int]] = []
    for code, character in database.characters.items():
        parts = character.decomposition
        if len(parts) == 1 or (len(parts) == 2 and parts[0] in LOOKALIKE_TAGS):
            lookalikes[code] = int(parts[-1], 16)
        elif len(parts) == 2 and not parts[0].startswith("<"):
            pairs.append([code, int(parts[0], 16), int(parts[1], 16)])
    excluded = database.having("DerivedNormalizationProps.txt", "Full_Composition_Exclusion")
    composable = sorted((i for i, pair in enumerate(pairs) if pair[0] not in excluded), key=lambda i: pairs[i][1:])

    yield array(
        "From each character on: `character << 11 | combining class << 3 | glyph`.",
        "std::uint32_t properties",
        property_runs(database),
    )
    yield array(
        "Case folding to one character.",
        "Shift folds",
        shifts({code: image[0] for code, image in folds.items() if len(image) == 1}),
    )
    yield array(
        "Case folding to several.",
        "Expansion long_folds",
        ([code, *image, 0][:4] for code, image in sorted(folds.items()) if len(image) > 1),
    )
    yield array("Other forms of a character, such as full-width ones.", "Shift lookalikes", shifts(lookalikes))
    yield array("Canonical decompositions.", "Pair pairs", pairs)
    yield array("The pairs that compose, sorted by their parts.", "std::uint16_t composable", composable)


def main() -> None:
    database = Database(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/unicode"))
    OUTPUT.write_text(
        f"""// Written by .ci/unicode_tables.py from the Unicode Character Database {database.version()}. Do not edit.
// The data is copyright Unicode, Inc., and used under its licence: https://www.unicode.org/license.txt
#pragma once

#include <cstdint>

namespace hyperplane::detail::unicode_tables {{

/// Maps `code`, `code + step` ... `last` to `image`, `image + step` ...
struct Shift {{
  char32_t code, last, step, image;
}};

struct Expansion {{
  char32_t code, first, second, third;
}};

struct Pair {{
  char32_t code, first, second;
}};

// clang-format off
{chr(10).join(tables(database))}// clang-format on

}}  // namespace hyperplane::detail::unicode_tables
""",
        "utf-8",
    )


if __name__ == "__main__":
    main()

"""Joins a module and all that it imports into one script, since a page is one file.

    bundle.py MAIN OUTPUT DEPFILE

The modules then share one scope, so no two may declare the same name.
"""

import re
import sys
from pathlib import Path

IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


def add(path: Path, texts: dict[Path, str]) -> None:
    """Adds a module behind those that it needs."""
    if path in texts:
        return
    text = path.read_text(encoding="utf-8")
    for name in IMPORT.findall(text):
        add((path.parent / name).resolve(), texts)
    texts[path] = re.sub("^export ", "", IMPORT.sub("", text), flags=re.MULTILINE)


def main(source: str, output: str, depfile: str) -> None:
    texts: dict[Path, str] = {}
    add(Path(source).resolve(), texts)
    Path(output).write_text('"use strict";\n' + "\n".join(texts.values()), encoding="utf-8")
    paths = " ".join(str(path).replace(" ", "\\ ") for path in texts)
    Path(depfile).write_text(f"{output}: {paths}\n", encoding="utf-8")


main(*sys.argv[1:])

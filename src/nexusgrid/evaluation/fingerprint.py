"""Digests of what decides an episode, besides its seed and its player."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent
SHOWN_CHARACTERS = 12


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def option_files(options: Mapping[str, Any]) -> dict[str, str]:
    """The SHA-256 of each file that a reset option names."""
    return {name: file_digest(path) for name, value in options.items() if (path := Path(str(value))).is_file()}


def fingerprint(options: Mapping[str, Any]) -> dict[str, str]:
    """What two machines must share to play the same episodes. NumPy's random streams may change between versions."""
    source = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        source.update(path.read_text(encoding="utf-8").encode())
    files = {f"the file {options[name]}": digest[:SHOWN_CHARACTERS] for name, digest in option_files(options).items()}
    return {"NexusGrid's source": source.hexdigest()[:SHOWN_CHARACTERS], "NumPy": version("numpy"), **files}

"""Writing results so that a kill at any moment leaves each file whole or absent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from filelock import FileLock, Timeout

PARTIAL = ".partial"
LOCK = ".lock"
LOCK_WAIT_S = 2  # the workers of a killed run hold the lock until they notice


@contextmanager
def locked(folder: Path, rival: str) -> Iterator[None]:
    """Make the folder if need be, and keep it to this run. `rival` says what another that holds it is doing."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(timeout=LOCK_WAIT_S)
    except Timeout:
        raise ValueError(f"{rival} {folder}") from None
    with held:
        yield


@contextmanager
def writing_whole(path: Path) -> Iterator[TextIO]:
    draft = path.with_name(path.name + PARTIAL)
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with writing_whole(path) as file:
        file.write(text)

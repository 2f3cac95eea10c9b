"""Messages and progress on standard error; results on standard output or in a file."""

import sys
from collections.abc import Iterable

from tqdm import tqdm

from ..display.text import visible
from ..runtime.progress import Item


def say(message: str) -> None:
    # In a terminal, start on a clean line: a progress bar may be standing on this one.
    print("\r\x1b[K" * sys.stderr.isatty() + visible(message), file=sys.stderr)


def progress(items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]:
    """A bar once the work has taken two seconds; in a log, a line every half minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, label, total, leave=False, delay=max(2, interval), mininterval=interval)


def print_lines(text: str) -> None:
    for line in text.split("\n"):
        print(visible(line))


def report_dropped(dropped: object) -> None:
    say(f"dropped: {dropped}")

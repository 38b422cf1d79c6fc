#!/usr/bin/env python3
"""Prints what today's answers lack or change of the release's, and then exits with 1.

Usage: release_compare.py CORRECTIONS RELEASE_FOLDER TODAY_FOLDER...

A folder has a file for each answer, REPORT.KIND, and beside it REPORT.status and REPORT.stderr.
See READERS for the kinds, and release.sh for CORRECTIONS.
"""

import hashlib
import json
import re
import sys
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

SHOWN_PER_REPORT = 3

Place = tuple[str | int, ...]  # the keys and positions that lead to a value


class Difference(NamedTuple):
    place: Place
    what: str

    def key(self) -> str:
        return next((step for step in reversed(self.place) if isinstance(step, str)), "output")


class Correction(NamedTuple):
    report: str
    key: str

    def covers(self, report: str, difference: Difference) -> bool:
        path = ".".join(step for step in difference.place if isinstance(step, str))
        return (
            fnmatchcase(report, self.report)
            and difference.what != "is missing"
            and any(fnmatchcase(name, self.key) for name in (difference.key(), path))
        )

    def drops(self, report: str, row: object) -> bool:
        start, _, text = self.key.partition("rows with ")
        return not start and fnmatchcase(report, self.report) and text in shown(row, None)


def parse_correction(line: str) -> Correction:
    parts = [part.strip() for part in line.split("|", 2)]
    if len(parts) != 3 or not all(parts):
        sys.exit(f"a correction needs a report, a key and a reason: {line}")
    return Correction(parts[0], parts[1])


def lines_of(data: bytes) -> list[str]:
    return data.decode(errors="backslashreplace").splitlines()


READERS: dict[str, Callable[[bytes], object]] = {
    ".json": lambda data: json.loads(data) if data else None,
    ".ndjson": lambda data: {"rows": [json.loads(line) for line in data.splitlines()]},
    ".names": lambda data: dict.fromkeys(lines_of(data), True),  # in any order, and more may come
    ".text": lambda data: {"lines": lines_of(data)},
    ".bytes": lambda data: {"sha256": hashlib.sha256(data).hexdigest()},
    ".status": lambda data: {"status": int(data)},
}


def shown(value: object, most: int | None = 200) -> str:
    return json.dumps(value, ensure_ascii=False)[:most]


def corrected(value: object, report: str, corrections: list[Correction]) -> object:
    """Without the rows that were corrected, and sorted if their order was."""
    if not isinstance(value, dict):
        return value
    if "lines" in value and Correction(report, "holders in lines") in corrections:
        return {"lines": [re.sub(r" \(held by [^;]*\)", "", line) for line in value["lines"]]}
    if "rows" not in value:
        return {key: corrected(item, report, corrections) for key, item in value.items()}
    rows = [row for row in value["rows"] if not any(each.drops(report, row) for each in corrections)]
    if Correction(report, "order of ties") in corrections:
        rows.sort(key=lambda row: (-next(iter(row.values())), shown(row, None)))
    return {**value, "rows": rows}


def differences(old: object, new: object, place: Place) -> Iterator[Difference]:
    if type(old) is not type(new):
        yield Difference(place, f"changed type, from {shown(old)} to {shown(new)}")
    elif isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], (*place, key))
            else:
                yield Difference((*place, key), "is missing")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield Difference(place, f"had {len(old)} items, and has {len(new)}")
        for position, (old_item, new_item) in enumerate(zip(old, new)):
            yield from differences(old_item, new_item, (*place, position))
    elif old != new:
        yield Difference(place, f"was {shown(old)}, and is {shown(new)}")


def file_differences(old: Path, new: Path, corrections: list[Correction]) -> Iterator[Difference]:
    if not new.exists():
        yield Difference((), "is missing")
    elif old.read_bytes() != new.read_bytes():
        read = READERS[old.suffix]
        try:
            before, now = (corrected(read(p.read_bytes()), old.stem, corrections) for p in (old, new))
            yield from differences(before, now, ())
        except ValueError as error:
            yield Difference((), f"cannot be read: {error}")


def describe(answer: Path, difference: Difference) -> str:
    """Such as "new: report-leaks: leaks.rows[2].holder is missing"."""
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in difference.place)
    text = f"{answer.parent.name}: {answer.stem}: {place.lstrip('.') or 'output'} {difference.what}"
    said = answer.with_suffix(".stderr")
    if answer.suffix == ".status" and said.exists():
        return "\n    ".join([text, *lines_of(said.read_bytes())[:5]])
    return text


def complaints(release: Path, today: Path, corrections: list[Correction]) -> Iterator[str]:
    answers = sorted(path for path in release.iterdir() if path.suffix != ".stderr")
    if not answers:
        yield f"{release} has no answers"
    for old in answers:
        new = today / old.name
        unexplained = (
            difference
            for difference in file_differences(old, new, corrections)
            if not any(correction.covers(old.stem, difference) for correction in corrections)
        )
        for difference in islice(unexplained, SHOWN_PER_REPORT):
            yield describe(new, difference)


def main(table: str, release: str, *folders: str) -> int:
    corrections = [parse_correction(line) for line in table.splitlines() if line.strip()]
    found = [text for today in folders for text in complaints(Path(release), Path(today), corrections)]
    for text in found:
        print(text)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)

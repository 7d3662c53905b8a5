"""Putting a folder's frames in the order in which they were taken, from their names."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from vot_trackers.errors import InputError

_NUMBER = re.compile("([0-9]+)")
_DATE = "(?:19|20)[0-9]{2}[-_.]?[01][0-9][-_.]?[0-3][0-9]"
_HOUR, _SIXTY = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
# A time of day or Unix time, in several groups of digits of which the later ones start again and again.
_CLOCK = (
    f"(?:(?:{_DATE}[-_.T ]{{0,2}}{_HOUR}[-_.:h]?{_SIXTY}[-_.:m]?{_SIXTY}|{_HOUR}[-_:h]{_SIXTY}[-_:m]{_SIXTY})"
    f"(?:[.,][0-9]+|[-_s][0-9]{{1,9}})?|(?:[12][0-9]{{9}}|(?!0000){_HOUR}{_SIXTY}{_SIXTY})[-_][0-9]{{1,9}})(?![0-9])"
)
_FIELD = re.compile(f"({_CLOCK}|[0-9]+(?:[.,][0-9]+)?)")
_FRACTION = re.compile("(.*[0-9])[.,]([0-9]+)")
_STAMP = re.compile("(?<![0-9])([0-9]{1,10})([-._])([0-9]{1,9})(?=[^0-9]*$)")
_LANES = 4  # This few values after a separator number cameras or channels, and are no parts of a second.
_log = logging.getLogger(__name__)


class Series(NamedTuple):
    files: tuple[Path, ...]
    numbers: tuple[int, ...]  # each file's number from 0, if some are missing; else empty
    times: tuple[float, ...]  # seconds after the first, if the names are decimal times; else empty
    counters: tuple[int, ...] = ()  # the number in each file's name, unless the names are times


def natural(name: str) -> list[str | int]:
    """A sort key that puts `2` before `10`: text and numbers in turn."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(_NUMBER.split(name))]


def order(files: Sequence[Path]) -> Series:
    """One series of frames. Beside numbered files, those without a number, such as a preview, are left out."""
    files = [file for file in files if _NUMBER.search(file.stem)] or files
    splits = [_FIELD.split(stem) for stem in _padded([file.stem for file in files])]
    if all(len(split) == 1 for split in splits):
        columns: list[list[Any]] = [[split[0].casefold() for split in splits]]
    else:
        # What follows the first number may vary, such as a label. What leads up to it names the series.
        _refuse_unlike(files, [split[0].casefold() for split in splits])
        shared = min(map(len, splits))
        columns = [column for at in range(1, shared, 2) for column in _values([split[at] for split in splits])]
    varying = [column for column in columns if len(set(column)) > 1] or columns[:1]
    places = sorted(range(len(files)), key=lambda place: [column[place] for column in varying])
    ordered, varying = tuple(files[place] for place in places), [[c[place] for place in places] for c in varying]
    # Of a recording in parts, the part's number repeats while a later counter or clock runs on.
    rising = next((column for column in varying if all(a < b for a, b in pairwise(column))), None)
    if rising is None:
        raise _two_series(*_rivals(ordered, varying))
    if isinstance(rising[0], Decimal):
        return Series(ordered, (), tuple(float(time - rising[0]) for time in rising))
    if isinstance(rising[0], int):
        return Series(ordered, _numbers(ordered, rising), (), tuple(rising))
    return Series(ordered, (), ())


def _padded(stems: list[str]) -> list[str]:
    """ROS names a frame by its seconds and nanoseconds, so that `7.45000000` is 7.045 s. Such times become decimals."""
    matches = [match for stem in stems if (match := _STAMP.search(stem))]
    if len(matches) < len(stems):
        return stems
    wholes, parts = [match[1] for match in matches], [match[3] for match in matches]
    width, unix = max(map(len, parts)), all(len(whole) == 10 for whole in wholes)
    if width < 8 and not (unix and width == 6):  # microseconds
        return stems
    width = 9 if width == 8 and len(set(map(len, parts))) > 1 else width
    unpadded = not any(part[1:] and part[0] == "0" for part in parts)
    counts = [f"{whole}.{part.zfill(width)}" for whole, part in zip(wholes, parts, strict=True)]
    values = sorted(map(int, parts))
    if width == 8 or not (unpadded or all(len(part) == width for part in parts)):
        return stems
    if not unix and (len(set(wholes)) == len(wholes) or values[-1] - values[0] < 10**width / 4):
        return stems  # a counter or a camera's number, beside something else
    decimals = [f"{whole}.{part}" for whole, part in zip(wholes, parts, strict=True)]
    shortened = matches[0][2] == "." and not any(part[1:].endswith("0") for part in parts)
    if shortened and _unevenness(decimals) <= _unevenness(counts):
        return stems
    return [
        match.string[: match.start()] + count + match.string[match.end() :]
        for match, count in zip(matches, counts, strict=True)
    ]


def _unevenness(times: list[str]) -> Decimal:
    steps = [after - before for before, after in pairwise(sorted(map(Decimal, times)))]
    return sum((abs(after - before) for before, after in pairwise(steps)), Decimal())


def _values(texts: list[str]) -> list[list[Any]]:
    """What one field says in each name: as a single column of values, or as several if its parts are unrelated."""
    if all(text.isdigit() for text in texts):
        return [list(map(int, texts))]
    halves = [match.groups() if (match := _FRACTION.fullmatch(text)) else (text, "0") for text in texts]
    if _are_decimals(halves):
        if all(whole.isdigit() for whole, _ in halves):
            return [[Decimal(f"{whole}.{part}") for whole, part in halves]]
        return [[(_groups(whole), Decimal(f".{part}")) for whole, part in halves]]
    groups = list(map(_groups, texts))
    lasts = {group[-1] for group in groups}
    if all(re.fullmatch(_CLOCK, text) for text in texts) and max(lasts) >= _LANES:
        return [groups]
    heads = [group[:-1] or group for group in groups]
    return [[head[0] for head in heads] if all(len(head) == 1 for head in heads) else heads, [g[-1] for g in groups]]


def _groups(text: str) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER.findall(text)))


def _are_decimals(halves: Sequence[Sequence[str]]) -> bool:
    """Whether `.9` comes after `.11`. In `cam1.9` and `cam1.10` it does not: no time is shortened and ends in 0."""
    parts = {part for _, part in halves}
    if len({len(part) for part in parts}) > 1 and any(part[1:].endswith("0") for part in parts):
        return False
    wholes = [whole for whole, _ in halves]
    return len(parts) > 1 and (len(set(wholes)) in (1, len(wholes)) or max(parts) >= "5")


def _numbers(files: Sequence[Path], counter: list[int]) -> tuple[int, ...]:
    """Each file's number, if the counter has a steady step and leaves some out. Uneven steps are a clock's."""
    steps = [after - before for before, after in pairwise(counter)]
    step = min(steps, default=1)
    for place, (before, after) in enumerate(pairwise(counter)):
        if before % 100 + step == 60 and after % 100 == 0:  # the next minute of HHMMSS
            steps[place] = step
    counts = Counter(steps)
    if len(counts) < 2 or 2 * counts[step] < len(steps) or any(other % step for other in counts):
        return ()
    numbers = tuple(accumulate((other // step for other in steps), initial=0))
    first = next(place for place, other in enumerate(steps) if other > step)
    _log.warning(
        "%s has a gap between %s and %s, and lacks %d of %d frames in all; the others keep their numbers",
        *(files[0].parent, files[first].name, files[first + 1].name, numbers[-1] + 1 - len(files), numbers[-1] + 1),
    )
    return numbers


def _refuse_unlike(files: Sequence[Path], prefixes: list[str]) -> None:
    for file, prefix in zip(files, prefixes, strict=True):
        if prefix != prefixes[0]:
            raise _two_series(files[0], file)


def _rivals(files: Sequence[Path], varying: list[list[Any]]) -> tuple[Path, Path]:
    """Two files that claim one moment, by the field that takes the most values."""
    seen: dict[Any, Path] = {}
    for file, value in zip(files, max(varying, key=lambda column: len(set(column))), strict=True):
        if seen.setdefault(value, file) != file:
            return seen[value], file
    return files[0], files[-1]


def _two_series(one: Path, other: Path) -> InputError:
    return InputError(
        f"{one.parent} holds more than one series of frames, such as {one.name} and {other.name}; "
        "keep one series in a folder"
    )

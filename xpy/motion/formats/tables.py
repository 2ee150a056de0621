"""CSV: marker tracks in the KSample layout, and joint positions."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.errors import count
from xpy.motion.formats.text import LARGEST, Source, filled, places_for, quoted
from xpy.motion.kinematics import blocks
from xpy.motion.markers import Tracks
from xpy.motion.motion import Form, Motion

_FORMULA = tuple("=+-@\t")
_HEADER = re.compile(r"(?:^|[,;\t|])[ \"]*k[ _]?sample[ \"]*(?:[,;\t|]|$)", re.IGNORECASE)
_COLUMN = re.compile(r"(.+)[-_. ]([xyz])", re.IGNORECASE | re.DOTALL)
_GAPS = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "?"}
_LONGEST_GAP = 100_000


def cell(name: str) -> str:
    """A name that a spreadsheet will show as it is, and never run as a formula."""
    text = f"'{name}" if name.lstrip("'").startswith(_FORMULA) else name
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def positions_text(
    motion: Motion, frames: Sequence[int], joints: list[int], form: Form
) -> Iterator[str]:
    yield "frame,joint,x,y,z\n"
    skeleton, places = motion.skeleton, places_for(abs(motion.skeleton.offsets).max())
    numbers = f",%.{places}f" * 3
    names = [cell(skeleton.names[joint]).replace("%", "%%") for joint in joints]
    template = "".join(f"%d,{name}{numbers}\n" for name in names)
    for block in blocks(len(frames), len(skeleton)):
        which = np.array(frames[block])
        table = np.insert(motion[which].positions(form)[:, joints], 0, which[:, None], 2)
        yield from filled(template, table.reshape(len(which), -1), places)


def tracks_text(tracks: Tracks) -> Iterator[str]:
    labels = [cell(f"{name}-{axis}") for name in tracks.names for axis in "XYZ"]
    yield ",".join(["KSample", "KTime", *labels]) + "\n"
    samples = np.arange(len(tracks.positions)) + tracks.first_sample
    flat = tracks.positions.reshape(len(samples), -1)
    places = places_for(float(abs(np.nan_to_num(flat)).max(initial=0)))
    table = np.column_stack([samples, (samples - 1) / tracks.rate, flat])
    for text in filled("%d,%.6f" + f",%.{places}f" * len(labels) + "\n", table, places):
        yield text.replace("nan", "")


def read_tracks(source: Source, rate: float | None) -> Tracks:
    lines = source.text().split("\n")
    top = next((at for at, text in enumerate(lines[:100]) if _HEADER.search(text)), None)
    if top is None:
        raise source.fault('it has no heading of "KSample,KTime," and the markers\' columns', 1)
    mark = max(",;\t|", key=lines[top].count)
    reader = csv.reader(io.StringIO("\n".join(lines[top:])), delimiter=mark, skipinitialspace=True)
    rows, numbers = list[list[float]](), list[int]()
    try:
        heading = next(reader)
        names, columns = _heading(source, heading, top + 1)
        width, most = max(columns) + 1, len(heading)
        for cells in reader:
            line = top + reader.line_num
            if not "".join(cells).strip() or cells[0].startswith("#"):
                continue
            if not rows and not re.search("[0-9]", "".join(cells)):
                continue  # A row of units.
            if len(cells) < width and rows and not "".join(lines[line:]).strip():
                source.warn("the last row is cut short, and was left out", line)
                break
            # Some programs end every row with a comma, but not the heading.
            most = most if rows or len(cells) != most + 1 else most + 1
            if not width <= len(cells) <= most or "".join(cells[len(heading) :]).strip():
                raise source.fault(f"this row has {count(len(cells), 'cell')}, not {width}", line)
            rows.append(_row(source, [cells[column] for column in columns], mark, line))
            numbers.append(line)
    except csv.Error as error:
        raise source.fault(f"it is not sound CSV ({error})", top + reader.line_num) from None
    if not rows:
        raise source.fault("it has no rows below its heading", top + 1)
    table = np.array(rows)
    samples = _samples(source, table[:, 0], numbers)
    source.check_size(int(samples[-1] - samples[0]) + 1, len(names))
    positions = np.full((samples[-1] - samples[0] + 1, len(names), 3), np.nan)
    positions[samples - samples[0]] = table[:, 2:].reshape(len(table), -1, 3)
    positions[np.isnan(positions).any(-1)] = np.nan
    _drop_zeros(source, names, positions)
    rate = _rate(source, samples, table[:, 1], numbers) if rate is None else rate
    return Tracks(names, rate, positions, int(samples[0]), tuple(source.warnings))


def _heading(source: Source, cells: list[str], line: int) -> tuple[list[str], list[int]]:
    """The markers, and the columns of KSample, KTime and each marker's X, Y and Z."""
    found: dict[tuple[str, str], int] = {}
    for column, label in enumerate(each.strip() for each in cells):
        if label.startswith("'") and label.lstrip("'").startswith(_FORMULA):
            label = label[1:]
        if (word := re.sub("[ _]", "", label.lower())) in ("ksample", "ktime"):
            key = "", word
        elif match := _COLUMN.fullmatch(label):
            key = match[1], match[2].upper()
        else:
            if label:
                source.warn(f"the column {quoted(label)} is no marker's, and was left out", line)
            continue
        if found.setdefault(key, column) != column:
            raise source.fault(f"there are two columns called {quoted(label)}", line)
    names = list(dict.fromkeys(name for name, _ in found if name))
    wanted = [("", "ksample"), ("", "ktime"), *itertools.product(names, "XYZ")]
    for name, part in wanted:
        if (name, part) not in found:
            label = f"{name}-{part}" if name else f"K{part[1:].title()}"
            raise source.fault(f"there is no column {quoted(label)}", line)
    if not names:
        raise source.fault("it has no columns such as NAME-X, NAME-Y and NAME-Z", line)
    return names, [found[key] for key in wanted]


def _row(source: Source, cells: list[str], mark: str, line: int) -> list[float]:
    if mark != ",":
        cells = [each.replace(",", ".") for each in cells]
    try:
        found = [float(each) if each else math.nan for each in cells]
        if not any(abs(each) > LARGEST for each in found) and "_" not in "".join(cells):
            return found
    except ValueError:
        pass
    words = [each.strip() for each in cells]
    return [math.nan if word.lower() in _GAPS else source.number(word, line) for word in words]


def _samples(source: Source, samples: Array, lines: list[int]) -> Array:
    steps = np.diff(samples, prepend=samples[0] - 1)
    for row in np.flatnonzero(~((samples % 1 == 0) & (steps > 0) & (steps <= _LONGEST_GAP))):
        cause = f"KSample must be a whole number, from 1 to {_LONGEST_GAP:,} more than the last"
        raise source.fault(cause, lines[row])
    return samples.astype(np.int64)


def _rate(source: Source, samples: Array, times: Array, lines: list[int]) -> float:
    """The simplest rate that agrees with KTime, which is usually rounded."""
    if not len(timed := np.flatnonzero(~np.isnan(times))):
        raise source.fault("KTime is empty, so the rate is unknown; give --rate", lines[0])
    samples, times, lines = samples[timed], times[timed], [lines[row] for row in timed]
    if len(samples) == 1:
        return round((samples[0] - 1) / times[0]) or 120.0 if times[0] > 1e-9 else 120.0
    if times[-1] - times[0] < 1e-9:
        raise source.fault("KTime does not rise, so the rate is unknown; give --rate", lines[-1])
    steps = samples - samples[0]
    rate = float(steps[-1] / (times[-1] - times[0]))
    drift = abs(times - times[0] - steps / rate)
    if drift.max() * rate > 0.5:
        cause = "KTime is out of step with KSample; mend it, or give --rate"
        raise source.fault(cause, lines[int(drift.argmax())])
    places = next((p for p in range(2, 9) if np.allclose(times, times.round(p), 0, 1e-12)), 9)
    whole = max(round(rate), 1)
    return float(whole) if np.ptp(times - steps / whole) <= 1.01 * 10.0**-places else rate


def _drop_zeros(source: Source, names: list[str], positions: Array) -> None:
    """Some systems write 0,0,0 for a hidden marker. A real path does not leap there."""
    for marker in np.flatnonzero((positions == 0).all(-1).any(0)):
        path = positions[:, marker]
        is_zero = (path == 0).all(-1)
        real = path[~is_zero & ~np.isnan(path[:, 0])]
        steps = np.linalg.norm(np.diff(real, axis=0), axis=1)
        if len(steps) and np.linalg.norm(real, axis=1).min() > 5 * np.median(steps):
            path[is_zero] = np.nan
            source.warn(f"where {quoted(names[marker])} leaps to 0,0,0, it was taken as hidden")

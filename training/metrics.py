"""The logged numbers: a file of JSON lines, TensorBoard events and a picture."""

import json
import math
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeAlias

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.io.writing import write_atomically
from training.curves import curves_by_path
from training.folder import CURVE, METRICS
from training.outputs import Outputs

Row: TypeAlias = dict[str, float]
FORMAT = Format("anachrony-metrics")
"""The first line is the header. A migration finds the other lines under `rows`."""


class MetricsLog:
    """Rows logged after `steps` are dropped, since a resumed run plays those rounds again."""

    def __init__(self, folder: Path, steps: int, outputs: Outputs) -> None:
        self._folder, self._outputs = folder, outputs
        rows = [row for row in read_metrics(folder) if steps and row["steps"] <= steps]
        self._evaluations = [row for row in rows if "evaluation/win_rate" in row]
        self._lines = [f"{json.dumps(line)}\n" for line in [FORMAT.header, *rows]]
        self._written = 0
        outputs.write(METRICS, self._write_lines)
        self._events = EventFileWriter(str(folder / "tensorboard"), flush_secs=10)
        self._add_event(steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, steps: int, numbers: Row) -> None:
        finite = {name: float(value) for name, value in numbers.items() if math.isfinite(value)}
        row = {"steps": steps, **finite}
        self._lines.append(f"{json.dumps(row)}\n")
        self._outputs.write(METRICS, self._write_lines)
        values = [Summary.Value(tag=name, simple_value=value) for name, value in finite.items()]
        self._add_event(steps, summary=Summary(value=values))
        if "evaluation/win_rate" in row:
            self._evaluations.append(row)

    def _write_lines(self) -> None:
        """Append the new lines. The first time, and after a failure, replace the whole file."""
        written, self._written = self._written, 0
        if written:
            with (self._folder / METRICS).open("a", encoding="utf-8") as file:
                file.writelines(self._lines[written:])
        else:
            write_atomically(self._folder / METRICS, "".join(self._lines))
        self._written = len(self._lines)

    def _add_event(self, steps: int, **content: object) -> None:
        self._events.add_event(Event(wall_time=time.time(), step=steps, **content))

    def draw(self) -> None:
        picture = curves_by_path(self._evaluations)
        self._outputs.write(CURVE, partial(write_atomically, self._folder / CURVE, picture))

    def close(self) -> None:
        self._events.close()


def read_metrics(folder: Path) -> list[Row]:
    """A run's rows, without any line that a killed process left unfinished."""
    file = folder / METRICS
    lines = []
    for text in file.read_bytes().splitlines() if file.is_file() else ():
        with suppress(ValueError):
            if isinstance(line := json.loads(text), dict):
                lines.append(line)
    header = lines.pop(0) if lines and "format" in lines[0] else {}
    try:
        rows = FORMAT.read(header | {"rows": lines}, header_required=False)["rows"]
    except AnachronyError as error:
        raise AnachronyError(f"{file}: {error}") from None
    return [row for row in rows if isinstance(row.get("steps"), int)]

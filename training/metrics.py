"""The logged numbers: a file of JSON lines, TensorBoard events and a picture."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.text.metadata import create_summary_metadata
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.io.spelling import printable
from anachrony_env.io.writing import write_atomically
from training.curves import curves_by_path
from training.folder import CURVE, METRICS
from training.outputs import GrowingFile, Outputs

Row: TypeAlias = dict[str, float]
FORMAT = Format("anachrony-metrics")
"""The first line is the header. A migration finds the other lines under `rows`."""
LONGEST_SETTING = 500
"""In characters. TensorBoard gets a list as text, and that of the games can be very long."""


class MetricsLog:
    """Rows logged after `steps` are dropped, since a resumed run plays those rounds again."""

    def __init__(self, folder: Path, steps: int, outputs: Outputs, caveats: Sequence[str]) -> None:
        self._folder = folder
        self._outputs = outputs
        self._caveats = caveats
        rows = [row for row in read_metrics(folder) if steps and row["steps"] <= steps]
        self._evaluations = [row for row in rows if "evaluation/win_rate" in row]
        self._lines = GrowingFile(folder / METRICS, outputs)
        header = FORMAT.header | ({"caveats": caveats} if caveats else {})
        self._lines.write("".join(f"{json.dumps(line)}\n" for line in [header, *rows]).encode())

        # TensorBoard's own file writer has a thread, which dies of the first write that fails.
        name = f"events.out.tfevents.{time.time():.6f}"
        self._events = GrowingFile(folder / "tensorboard" / name, outputs)
        self._add_event(0, file_version="brain.Event:2")
        self._add_event(steps + 1, session_log=SessionLog(status=SessionLog.START))
        if caveats:
            text = Summary.Value(
                tag="evaluation/caveats",
                metadata=create_summary_metadata("", ""),
                tensor=make_tensor_proto(list(caveats)),
            )
            self._add_event(steps + 1, summary=Summary(value=[text]))

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        """For TensorBoard's HParams tab, where each run is a row under its folder's name."""
        plain = {
            key: value if isinstance(value, int | float) else str(value)[:LONGEST_SETTING]
            for key, value in settings.items()
            if key not in FORMAT.header
        }
        self._add_event(0, summary=hparams_pb(plain, trial_id=printable(str(self._folder))))

    def add(self, steps: int, numbers: Row) -> Row:
        finite = {name: float(value) for name, value in numbers.items() if math.isfinite(value)}
        row = {"steps": steps, **finite}
        self._lines.write(f"{json.dumps(row)}\n".encode())
        values = [Summary.Value(tag=name, simple_value=value) for name, value in finite.items()]
        self._add_event(steps, summary=Summary(value=values))
        if "evaluation/win_rate" in row:
            self._evaluations.append(row)
        return dict(row)

    def _add_event(self, steps: int, **content: object) -> None:
        event = Event(wall_time=time.time(), step=steps, **content)
        RecordWriter(self._events).write(event.SerializeToString())

    def draw(self) -> None:
        picture = curves_by_path(self._evaluations, self._caveats)
        self._outputs.write(CURVE, partial(write_atomically, self._folder / CURVE, picture))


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

"""The statistics of SB3's `VecNormalize`, which SB3 leaves out of a saved model."""

import json
import os
import pickle
import zipfile
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from agents.storage.tensor_files import CheckpointError
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import as_path, require_ordinary
from anachrony_env.io.reading import MAX_BYTES
from anachrony_env.io.validating import validated
from anachrony_env.native.record import Floats

FORMAT = Format("anachrony-observation-statistics")
_FILE = "observation_statistics.json"


@dataclass(frozen=True)
class ObservationStatistics:
    """What `VecNormalize` does to an observation."""

    mean: list[float]
    deviation: list[float]
    clip: float

    @classmethod
    def of(cls, wrapper: Any) -> Self | None:
        if wrapper is None or not wrapper.norm_obs:
            return None
        deviation = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
        return cls(wrapper.obs_rms.mean.tolist(), deviation.tolist(), float(wrapper.clip_obs))

    @cached_property
    def arrays(self) -> tuple[Any, Any]:
        return np.array(self.mean), np.array(self.deviation)

    def __call__(self, observations: Floats) -> Floats:
        mean, deviation = self.arrays
        normalised = np.clip((observations - mean) / deviation, -self.clip, self.clip)
        return np.asarray(normalised, np.float32)

    def add_to(self, saved_model: BinaryIO) -> None:
        with zipfile.ZipFile(saved_model, "a") as archive:
            archive.writestr(_FILE, json.dumps(FORMAT.header | asdict(self)))


def statistics_of(
    model: Any, name: str, file: Path | None = None, given: Any = None
) -> ObservationStatistics | None:
    """Those that the model's observations were normalised with, if they were."""
    if given is False:
        return None
    wrapper = model.get_vec_normalize_env() if given is None else _wrapper(given)
    found = (
        _stored_statistics(file) if file and wrapper is None else ObservationStatistics.of(wrapper)
    )
    # A model keeps its last observations, and under VecNormalize also some from before it.
    seen, was_wrapped = model._last_obs, model._last_original_obs is not None
    advice = (
        "pass vec_normalize=, the wrapper or the file that it saved, "
        "or save the model with agents.sb3.save, which keeps the statistics"
    )
    if found is not None:
        mean, deviation = found.arrays
        if not mean.shape == deviation.shape == model.observation_space.shape:
            raise CheckpointError(f"{name}: the VecNormalize statistics are of another game")
        if not (np.isfinite(mean).all() and (deviation > 0).all() and found.clip > 0):
            raise CheckpointError(f"{name}: the VecNormalize statistics are damaged")
        if given is not None and seen is not None and not was_wrapped:
            raise CheckpointError(f"{name} was not trained under VecNormalize; give no statistics")
    elif seen is not None and not 0 <= seen.min() <= seen.max() <= 1:
        raise CheckpointError(f"{name} was trained on normalised observations; {advice}")
    elif seen is None and was_wrapped and wrapper is None:
        raise CheckpointError(
            f"{name} was trained under VecNormalize; {advice}. "
            "If it had norm_obs=False, pass vec_normalize=False"
        )
    return found


def _wrapper(given: Any) -> Any:
    from stable_baselines3.common.vec_env import VecNormalize

    wrapper = given
    if isinstance(given, str | os.PathLike):
        try:
            require_ordinary(file := as_path(given))
            wrapper = pickle.loads(file.read_bytes())
        except Exception as error:
            raise CheckpointError(f"{given}: not a file that VecNormalize saved: {error}") from None
    if not isinstance(wrapper, VecNormalize):
        raise CheckpointError(f"vec_normalize: expected a VecNormalize, not {wrapper!r:.60}")
    return wrapper


def _stored_statistics(file: Path) -> ObservationStatistics | None:
    with zipfile.ZipFile(file) as archive:
        if _FILE not in archive.namelist():
            return None
        try:
            with archive.open(_FILE) as stored:
                data = json.loads(stored.read(MAX_BYTES))
            return validated(ObservationStatistics, FORMAT.read(data))
        except (ValueError, zipfile.BadZipFile) as error:
            raise CheckpointError(f"{file}: {_FILE}: {error}") from None

"""Counts as levels, for torch and Stable-Baselines3: "at least 1", "at least 2" and so on."""

import numpy as np
import torch
from torch import Tensor, nn

from anachrony_env.arguments import whole_number
from anachrony_env.encoding.layouts import Layout


class Levels(nn.Module):
    """Turns int8 counts of shape `(..., inputs)` into floats from 0 to 1, of shape `(..., size)`.

    Args:
        layout: That of the observations.
        part: One view of the layout. Of an entity, it takes the values of one thing at a time.
        most: A count gets a level for each step, up to this many. With more steps, each level
            rises from 0 to 1 over a few of them, so nothing is lost. The component values but
            those of the Main board get one level each, or else they would drown the position.
    """

    places: Tensor
    floors: Tensor
    steps: Tensor

    def __init__(self, layout: Layout, part: str | None = None, most: int = 16) -> None:
        super().__init__()
        most = whole_number("most", most, 1, 255)
        low, high = layout.low.astype(np.int64), layout.high.astype(np.int64)
        counts = np.minimum(high - low, most)
        for field in layout.fields:
            if field.name.startswith("components.") and not field.name.startswith(
                "components.main"
            ):
                counts[field.start : field.stop] = 1
        if part is not None:
            low, high, counts = (
                np.atleast_2d(layout.view(each, part))[0] for each in (low, high, counts)
            )
        places = np.repeat(np.arange(len(low)), counts)
        ranks = np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
        steps = ((high - low) / counts)[places]
        self.inputs, self.size = len(low), len(places)
        floors = low[places] + ranks * steps
        self.register_buffer("places", torch.from_numpy(places), persistent=False)
        for name, values in (("floors", floors), ("steps", steps)):
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32), persistent=False)

    def forward(self, observations: Tensor) -> Tensor:
        if observations.shape[-1] != self.inputs:
            raise ValueError(f"Levels expects {self.inputs} values, not {observations.shape[-1]}")
        # Selecting is several times faster from two dimensions than from three.
        rows = observations.detach().reshape(-1, self.inputs).to(torch.float32)
        levels = rows.index_select(1, self.places).sub_(self.floors).div_(self.steps).clamp_(0, 1)
        return levels.reshape(*observations.shape[:-1], self.size)

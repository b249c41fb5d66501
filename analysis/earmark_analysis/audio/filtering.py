"""Recursive filters as matrix products, a block of samples at a time.

SciPy's `sosfilt` gives the same, one sample after another. That takes several times as long, and
importing it takes as long as filtering an hour of sound.
"""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.audio.decoding import Samples

#: Samples in a block. Longer ones cost more products, and shorter ones more states.
_BLOCK = 64
_NEGLIGIBLE = 1e-12


class Biquads:
    """Stable second-order sections in a row, each as (b0, b1, b2, 1, a1, a2).

    >>> Biquads([[1, 0, 0, 1, -0.5, 0]])(np.array([8, 0, 0, 0], np.float32))
    array([8., 4., 2., 1.], dtype=float32)
    """

    def __init__(self, sections: Sequence[Sequence[float]]) -> None:
        # Follows each sample of a block, and each value of the state before it, through the block.
        units = np.eye(_BLOCK + 2 * len(sections))
        outputs, state = units[:_BLOCK], units[_BLOCK:]
        for x in outputs:
            for (b0, b1, b2, _, a1, a2), z in zip(
                sections, np.split(state, len(sections)), strict=True
            ):
                y = b0 * x + z[0]
                z[:] = b1 * x - a1 * y + z[1], b2 * x - a2 * y
                x[:] = y
        self._outputs = np.ascontiguousarray(outputs.T, np.float32)
        self._state_from_samples = np.ascontiguousarray(state.T[:_BLOCK], np.float32)
        self._state_from_state = np.ascontiguousarray(state.T[_BLOCK:])

    def __call__(self, channel: Samples) -> Samples:
        """One channel, filtered from rest."""
        whole, rest = divmod(len(channel), _BLOCK)
        # A row holds a block's samples, and then the state before them.
        rows = np.empty((whole + 1, len(self._outputs)), np.float32)
        rows[:whole, :_BLOCK] = channel[: whole * _BLOCK].reshape(whole, _BLOCK)
        rows[whole, :rest], rows[whole, rest:] = channel[whole * _BLOCK :], 0
        states = (rows[:whole, :_BLOCK] @ self._state_from_samples).astype(float)
        # Each round doubles the number of earlier blocks that a state takes in.
        decay, reach = self._state_from_state, 1
        while reach < whole and np.abs(decay).max() > _NEGLIGIBLE:
            states[reach:] += states[:-reach] @ decay
            decay, reach = decay @ decay, 2 * reach
        rows[0, _BLOCK:], rows[1:, _BLOCK:] = 0, states
        return np.asarray(rows @ self._outputs).ravel()[: len(channel)]

"""A quick estimate of which rows are nearest to a query, to be checked against the true vectors.

A scan is bound by memory, so this reads a tenth of what a float32 scan does: a byte for each value,
and only the dimensions that matter most to the query. The bytes hold -7 to 7, so sixteen columns
add up without widening. Columns of like weight are added together, and each sum is weighted once.
"""

import numpy as np
from numpy.typing import NDArray

_LEVELS = 7
_GROUP = 16
_SHARE_READ = 0.42  # of the dimensions; they carry nearly nine tenths of a query's weight
_STEPS_PER_DEVIATION = 2.6
_BLOCK = 1024
_SAMPLE = 4096


class Sketch:
    def __init__(self, coarse: NDArray[np.int8]) -> None:
        self.rows, width = coarse.shape
        sample = coarse[:: max(1, self.rows // _SAMPLE)].astype(np.float32)
        centre, self._spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        self._columns = np.empty((width, self.rows), np.int8)
        for start in range(0, self.rows, _BLOCK):
            block = (coarse[start : start + _BLOCK] - centre) * (
                _STEPS_PER_DEVIATION / self._spread
            )
            levels = np.rint(block).clip(-_LEVELS, _LEVELS).astype(np.int8)
            self._columns[:, start : start + _BLOCK] = levels.T

    def estimates(self, query: NDArray[np.float32]) -> NDArray[np.int16]:
        """A number for each row that rises with its similarity."""
        weights = query * self._spread
        sizes = np.abs(weights)
        order = np.argsort(-sizes)[: max(_GROUP, int(len(query) * _SHARE_READ))]
        unit = np.iinfo(np.int16).max / (2 * _LEVELS * float(sizes[order].sum()) + 1e-9)
        total, part = np.zeros(self.rows, np.int16), np.empty(self.rows, np.int8)
        for start in range(0, len(order), _GROUP):
            group = order[start : start + _GROUP]
            part.fill(0)
            for column in group:
                (np.add if weights[column] > 0 else np.subtract)(part, self._columns[column], part)
            total += part * np.int16(sizes[group].mean() * unit)
        return total

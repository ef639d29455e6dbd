"""The data's connected pieces, found without k-means, and whether any is curved."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.products import product
from segmentry.selection.samples import SharedSamples

ROWS = 600
NEIGHBOURS = 8
LEAST_SHARE, LEAST_ROWS = 0.1, 30
HOLLOW_SHARE = 0.2


class ConnectedPieces:
    """The large pieces of a sample that chains of mutual nearest neighbours hold together."""

    def __init__(self, samples: SharedSamples) -> None:
        # Copies of a row would use up each other's neighbours and break the chains.
        rows = samples.jittered_rows(ROWS)[np.unique(samples.positions(ROWS), return_index=True)[1]]
        self._rows = rows - rows.mean(axis=0)
        self._pieces: list[Ints] = []
        if len(rows) < LEAST_ROWS:
            return
        norms = np.square(self._rows).sum(axis=1)
        farther = product(self._rows, -2 * self._rows.T)
        farther += norms  # Squared distances, less each row's own norm.
        edge = np.partition(farther, NEIGHBOURS, axis=1)[:, NEIGHBOURS]
        near, self._reach = farther <= edge[:, None], edge + norms
        least = max(LEAST_ROWS, LEAST_SHARE * len(rows))
        self._pieces = [piece for piece in _components(near & near.T) if len(piece) >= least]

    @property
    def pieces(self) -> list[Floats]:
        return [self._rows[piece] for piece in self._pieces]

    @cached_property
    def curved(self) -> bool:
        """Whether a piece is far from convex: a ring, a crescent, a shell or a spiral."""
        return any(self._hollow_share(piece) >= HOLLOW_SHARE for piece in self._pieces)

    def _hollow_share(self, piece: Ints) -> float:
        """How often the point halfway between two members is out of the whole piece's reach."""
        members = self._rows[piece]
        one, other = np.random.default_rng(0).integers(len(piece), size=(2, 300))
        away = nearest_two((members[one] + members[other]) / 2, members)[1]
        return float(np.mean(away > np.quantile(self._reach[piece], 0.75)))


def _components(linked: NDArray[np.bool_]) -> list[Ints]:
    found = []
    unseen = np.ones(len(linked), bool)
    while unseen.any():
        edge = [np.array([unseen.argmax()])]
        while len(edge[-1]):
            unseen[edge[-1]] = False
            edge.append(np.flatnonzero(linked[edge[-1]].any(axis=0) & unseen))
        found.append(np.concatenate(edge))
    return found

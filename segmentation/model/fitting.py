"""A fresh fit: today's customers scaled, K chosen and centres found, as on a first run."""

from dataclasses import dataclass

from segmentry.model.scaling import Floats, Scaling


@dataclass(frozen=True)
class ScaledCustomers:
    """Today's clustered customers, in real units and under a scaling fitted to them."""

    values: Floats
    scaling: Scaling
    matrix: Floats

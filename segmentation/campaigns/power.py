"""The least lift that a test can be expected to find, known before anything is sent."""

import math

import numpy as np

from segmentry.campaigns.inference import Floats

# 1.96 for a 95% interval, and 0.84 for finding the lift four times in five.
_STANDARD_ERRORS = 2.8
# Spending varies because orders come by chance and differ in size, and because a customer's true
# pace is not the expected one. benchmarks/campaigns.py compares the result with real tests.
_ORDER_SPREAD, _PACE_SPREAD = 1.6, 0.25


def detectable_lift(expected: Floats, order_values: Floats, held_out: int) -> float:
    """Extra spending a customer, from each one's expected spending and usual order."""
    variance = np.mean(_ORDER_SPREAD * expected * order_values + _PACE_SPREAD * expected**2)
    return _STANDARD_ERRORS * math.sqrt(variance * (1 / held_out + 1 / (len(expected) - held_out)))

"""Everything that was fitted, and the four figures that it gives each customer."""

import json
from dataclasses import asdict, dataclass

import numpy as np
from pydantic import TypeAdapter

from segmentry.cluster.arrays import Floats
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.forecast.correction import Correction
from segmentry.forecast.purchase_model import Expectations, PurchaseModel, histories_at
from segmentry.forecast.purchases import Histories, Purchases

# Between these days of silence beyond a customer's mean gap, their money goes from at risk to lost.
_FADING_FROM, _LOST_FROM = 60, 240

_DECIMALS = 6  # More would mean nothing, and double the columns' size in the database.
_BLOCK = 16_384  # Customers whose arrays fit in the processor's cache.


@dataclass(frozen=True)
class Forecast:
    """One entry a customer, over the horizon. All are finite and at least 0."""

    buy_probability: Floats
    expected_orders: Floats
    expected_spending: Floats
    revenue_at_risk: Floats


@dataclass(frozen=True)
class Forecaster:
    """A customer's forecast depends on this and on their own purchases, and on nobody else's."""

    horizon: int
    model: PurchaseModel
    correction: Correction
    orders_a_day: float
    """The shop's orders on one purchase day of a customer."""

    def to_json(self) -> str:
        """Its fields' names are part of the stored format."""
        return json.dumps(asdict(self), allow_nan=False)

    @staticmethod
    def from_json(text: str) -> "Forecaster":
        return TypeAdapter(Forecaster).validate_json(text)

    def predict(self, purchases: Purchases, cut: int) -> Forecast:
        """The forecast for the days after `cut`. It is 0 for a customer with no purchase."""
        figures = np.zeros((4, len(purchases)))

        def fill(block: slice) -> None:
            histories = histories_at(purchases.block(block), cut, self.horizon)
            own = self.finish(histories, self.model.expect(histories, self.horizon))
            for figure, values in zip(figures, vars(own).values(), strict=True):
                figure[block][histories.rows] = values

        parallel_map(fill, blocks(len(purchases), _BLOCK))
        return Forecast(*figures)

    def finish(self, histories: Histories, expected: Expectations) -> Forecast:
        """The forecast, from what the model expects of these customers."""
        chance = self.correction.chance(expected)
        purchases = np.maximum(self.correction.purchases(expected), chance)
        value = self.correction.value(expected)
        orders_a_day = (histories.orders + 2 * self.orders_a_day) / (histories.repeats + 3)

        mean_gap = (histories.last - histories.first) / np.maximum(histories.repeats, 1)
        overdue = histories.cut - histories.last - mean_gap
        not_lost = np.clip((_LOST_FROM - overdue) / (_LOST_FROM - _FADING_FROM), 0, 1)
        has_pace = (histories.repeats > 0) & (histories.spent > 0)
        shortfall = np.maximum(expected.usual_purchases - purchases, 0) * has_pace * not_lost
        figures = chance, purchases * orders_a_day, purchases * value, shortfall * value
        return Forecast(*(figure.round(_DECIMALS) for figure in figures))

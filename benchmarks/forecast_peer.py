"""The forecast's peer: BG/NBD with Gamma-Gamma from `lifetimes`, with its failures repaired."""

import contextlib
import io
import warnings

import numpy as np
import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import ConvergenceError

# A fit that fails, or that gives impossible figures, is tried again with the next penalty.
PENALTIES = (0, 1e-4, 1e-3, 1e-2, 0.1, 1)


def lifetimes_forecast(purchases: pd.DataFrame, cut: int, horizon: int) -> pd.DataFrame:
    """Each customer's `chance` of buying and `spending`, from one row a customer and day."""
    return from_summary(summarize(purchases, cut), horizon)


def summarize(purchases: pd.DataFrame, cut: int) -> pd.DataFrame:
    """What `summary_data_from_transaction_data` gives, in less time. Rows come in order of day."""
    each = purchases.groupby("customer")
    repeats, first = each.size() - 1, each.day.min()
    value = ((each.amount.sum() - each.amount.first()) / repeats).where(repeats > 0, 0)
    return pd.DataFrame(
        {"repeats": repeats, "active": each.day.max() - first, "age": cut - first, "value": value}
    )


def from_summary(summary: pd.DataFrame, horizon: int) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        chance, purchases = _timing(summary, horizon)
        spending = purchases * _value(summary)
    return pd.DataFrame({"chance": chance, "spending": spending}, summary.index)


def _timing(summary: pd.DataFrame, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    history = summary.repeats, summary.active, summary.age
    for penalty in PENALTIES:
        with contextlib.suppress(ConvergenceError, np.linalg.LinAlgError):
            model = BetaGeoFitter(penalty).fit(*history)
            shape = (model.params_["r"] + summary.repeats).to_numpy()
            reach = horizon / (model.params_["alpha"] + summary.age).to_numpy()
            alive = np.asarray(model.conditional_probability_alive(*history))
            # Its formula gives NaN for some customers, mostly where few drop out.
            purchases = np.asarray(model.predict(horizon, *history))
            purchases = np.where(purchases >= 0, purchases, np.inf)
            # It offers only the chance of being alive, which is a poor chance of buying.
            return alive * (1 - (1 + reach) ** -shape), np.minimum(purchases, alive * shape * reach)
    raise ConvergenceError("BG/NBD failed with every penalty.")


def _value(summary: pd.DataFrame) -> np.ndarray:
    returned = summary[summary.repeats > 0]
    for penalty in PENALTIES:
        with contextlib.suppress(ConvergenceError, np.linalg.LinAlgError):
            model = GammaGammaFitter(penalty).fit(returned.repeats, returned.value)
            if model.params_["q"] > 1:  # Otherwise the mean amount is negative.
                expect = model.conditional_expected_average_profit
                return np.asarray(expect(summary.repeats, summary.value))
    return np.where(summary.repeats > 0, summary.value, returned.value.mean())

"""The two passes over every order that the forecast makes."""

import math

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import kernel

# The rows that `summarize` fills. The weighted counts follow them.
DAYS, ORDERS, FIRST, LAST, SPENT, FIRST_SPENT, LOG_GAPS, SQUARED_LOG_GAPS, WEIGHTED = range(9)


@kernel
def merge_days(starts: Ints, day: Ints, orders: Ints, amount: Floats) -> None:
    """Merges each customer's orders of one day into one row, in place.

    Customer i has the rows from `starts[i]` to `starts[i + 1]`, by day, before and after. `orders`
    receives the day's number of orders above zero, or 0 if that day's refunds undo them exactly.
    """
    row = merged = 0
    for customer in range(len(starts) - 1):
        end = starts[customer + 1]
        while row < end:
            today, count, net, gross = day[row], 0, 0.0, 0.0
            while row < end and day[row] == today:
                count += amount[row] > 0
                net += amount[row]
                gross += abs(amount[row])
                row += 1
            day[merged], amount[merged] = today, net
            orders[merged] = count if abs(net) > 1e-12 * gross else 0
            merged += 1
        starts[customer + 1] = merged


@kernel
def summarize(
    starts: Ints, day: Ints, orders: Ints, amount: Floats, cut: int, weights: Floats, sums: Floats
) -> None:
    """Adds each customer's days up to `cut` into their column of `sums`, which starts as zeros.

    `weights` is (days before the cut, m), and `sums` is (WEIGHTED + m, customers). The weighted
    counts are of purchase days after the first. Days beyond `weights` have no weight.
    """
    for i in range(len(starts) - 1):
        for row in range(starts[i], starts[i + 1]):
            if day[row] > cut:
                break
            sums[SPENT, i] += amount[row]
            if orders[row] == 0:
                continue
            if sums[DAYS, i] == 0:
                sums[FIRST, i], sums[FIRST_SPENT, i] = day[row], amount[row]
            else:
                log_gap = math.log(day[row] - sums[LAST, i])
                sums[LOG_GAPS, i] += log_gap
                sums[SQUARED_LOG_GAPS, i] += log_gap * log_gap
                if cut - day[row] < len(weights):
                    for j in range(weights.shape[1]):
                        sums[WEIGHTED + j, i] += weights[cut - day[row], j]
            sums[DAYS, i] += 1
            sums[ORDERS, i] += orders[row]
            sums[LAST, i] = day[row]

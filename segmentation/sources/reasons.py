"""Why a row is left out. The values are what `excluded` shows."""

from enum import StrEnum


class Reason(StrEnum):
    """A reason for leaving a row out. In DuckDB it is the one-byte type `reason`."""

    EMPTY = "empty row"
    NOT_DATA = "header or totals row"
    SLIPPED = "values in the wrong columns"
    BAD_DATE = "unreadable date"
    BAD_AMOUNT = "unreadable amount"
    FILTERED = "filtered out by --where"
    NO_DATE = "no date"
    NO_AMOUNT = "no amount"
    NO_CUSTOMER = "no customer id"
    FURTHER_LINE = "further line of an order, whose total is on its first"
    REPEATED_TOTAL = "order total repeated"
    REPEATED_ORDER = "order repeated"
    REPEATED_LINE = "line repeated"
    OTHER_STATUS = "same order under another status"
    OUTLYING_AMOUNT = "amount far above all others"
    REPEATED_CUSTOMER = "customer repeated"
    OVERLAP = "also in another file"
    CANCELLED = "cancelled"
    FAILED = "failed"
    UNPAID = "unpaid"
    SETTLEMENT = "payment of an invoice"
    NOT_A_SALE = "not a sale"
    REFUNDED = "refunded"
    VOID_REFUND = "refund of money already taken off"
    OTHER_CURRENCY = "not in the currency of the customer's market"
    LATER = "after the as-of date"
    EARLIER = "before the window"


UNREADABLE = (Reason.SLIPPED, Reason.BAD_DATE, Reason.BAD_AMOUNT)
OF_CUSTOMERS = (
    Reason.CANCELLED, Reason.FAILED, Reason.UNPAID, Reason.VOID_REFUND, Reason.NO_AMOUNT,
    Reason.BAD_AMOUNT, Reason.REPEATED_TOTAL, Reason.OUTLYING_AMOUNT,
)  # fmt: skip
"""A row left out for one of these still shows that its customer exists."""

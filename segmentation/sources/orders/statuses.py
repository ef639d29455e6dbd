"""What the words of a status would mean for an order's money. docs/sources.md lists them.

status_rules.py decides whether the data bear them out.
"""

import re
from collections.abc import Collection
from enum import StrEnum

from segmentry.sources.columns.vocabulary import status_words
from segmentry.sources.words import unaccented

SEPARATOR = "\x1f"
"""Between the values of a line's status columns and flags, each of which keeps its place."""
IS_RETURN = "is return"
"""The status of a row that a flag calls a return."""


class Treatment(StrEnum):
    """What is done with the rows of a status. Of a row's several, the first listed here holds."""

    CANCELLED = "left out: cancelled"
    FAILED = "left out: failed"
    SETTLEMENT = "left out: payment of an invoice"
    NOT_A_SALE = "left out: not a sale"
    UNPAID = "left out: unpaid"
    REFUND = "subtracted"
    REFUNDED = "counted, less the refund"
    COUNTED = "counted"
    UNKNOWN = "counted (status not recognised)"


def _words(*kinds: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(map(status_words, kinds))})\b")


_PAID = _words("paid")
_INVOICE = _words("invoice")
_SALE = _words("invoice", "sale")
_REFUND = _words("credit_note", "refund")
_ROUND_TRIP = _words("round_trip")
_RUNNING = _words("running")
# Beside invoices, these are the other entries of a ledger.
_SETTLEMENT = _words("settlement")
_BOOKKEEPING = _words("bookkeeping")
_PATTERNS = {
    # Only part of the money is at stake, or what is pending or failed is not the payment.
    Treatment.COUNTED: _words("partial"),
    Treatment.NOT_A_SALE: _words("not_a_sale"),
    Treatment.CANCELLED: _words("cancelled"),
    Treatment.FAILED: _words("failed"),
    Treatment.UNPAID: _words("unpaid"),
    Treatment.REFUNDED: _words("credit_note", "refunded"),
}
_COUNTED = _words("counted")
# A system's code for an invoice, then its others. Alone, SC or NC could be anything.
_CODES = {
    "inv": {"credit note": "crn cn cm cr crd crm ret", "payment": "pay pmt pymt rec"},
    "si": {"credit note": "sc", "payment": "sr sa", "expense": "pi pc pp pa bp br jd jc"},  # Sage
    "f2": {"invoice": "f1 l2", "credit note": "g2 re s1", "pro forma": "f5 f8"},  # SAP
}


def treat(
    values: Collection[str], are_types: bool = False, whole_words: bool = False
) -> dict[str, Treatment]:
    """The treatment of each value of one column.

    With `whole_words`, a value must say nothing but its status: "Mock test" is then no test.
    """
    pieces = {value: list(map(_spaced, value.split(" / "))) for value in values}
    spelled = _spelled_out({piece for row in pieces.values() for piece in row})
    # As a type, or beside "sale", "refund" says what a row is, and else what became of an order.
    has_sales = any(map(_SALE.fullmatch, spelled.values()))
    has_invoices = any(map(_INVOICE.fullmatch, spelled.values()))
    found = {
        piece: _of_words(words, are_types or has_sales, has_sales, has_invoices, whole_words)
        for piece, words in spelled.items()
    }
    return {value: strongest([(p, found[p]) for p in row]) for value, row in pieces.items()}


def strongest(statuses: Collection[tuple[str, Treatment]]) -> Treatment:
    """The treatment of a row that has several statuses."""
    values, found = [value for value, _ in statuses], {treatment for _, treatment in statuses}
    if any(map(is_paid, values)) and "uncaptured" not in map(_spaced, values):
        found.discard(Treatment.UNPAID)  # It is the delivery that is pending.
    return next((treatment for treatment in Treatment if treatment in found), Treatment.COUNTED)


def are_statuses(values: Collection[str]) -> bool:
    """Whether a column's values are mostly statuses, or set "sale" against another type of row."""
    found = list(treat(values, whole_words=True).values())
    known = len(found) - found.count(Treatment.UNKNOWN)
    if known > 1 and any(_SALE.fullmatch(_spaced(value)) for value in values):
        return True
    return known > len(found) / 2 and (Treatment.COUNTED in found or known == len(found))


def is_paid(value: str) -> bool:
    return bool(_PAID.fullmatch(_spaced(value)))


def may_be_round_trip(value: str) -> bool:
    """Whether a word for a refund also names a ticket, or a hired thing that was brought back."""
    return bool(_ROUND_TRIP.fullmatch(_spaced(value)))


def is_running(value: str) -> bool:
    """Whether a value is the state of a subscription, such as "active"."""
    return bool(_RUNNING.fullmatch(_spaced(value)))


def status_key(value: str) -> str:
    """A status without its case, accents and spacing, to compare with what a user typed."""
    return _spaced(value).replace(" ", "")


def _of_words(
    words: str, are_types: bool, has_sales: bool, has_invoices: bool, whole_words: bool
) -> Treatment:
    if words == IS_RETURN or (are_types and _REFUND.fullmatch(words)):
        return Treatment.REFUND
    if has_sales and words in ("credit", "sales credit"):  # Beside "cash", it is a way to pay.
        return Treatment.REFUND
    if has_invoices and _SETTLEMENT.fullmatch(words):
        return Treatment.SETTLEMENT
    if has_invoices and _BOOKKEEPING.fullmatch(words):
        return Treatment.NOT_A_SALE
    waiting = _PATTERNS[Treatment.COUNTED].search(words)
    if waiting and " " in waiting[0] and _PATTERNS[Treatment.UNPAID].search(words, waiting.end()):
        return Treatment.UNPAID  # "Awaiting shipment (not paid)"
    for treatment, pattern in _PATTERNS.items():
        if found := pattern.search(words):
            is_whole = treatment is Treatment.COUNTED or _says_only(pattern, words)
            names_a_test = found[0] == "test" and found.start() > 0  # A mock test, an eye test.
            return treatment if is_whole or not (whole_words or names_a_test) else Treatment.UNKNOWN
    is_known = _PAID.search(words) or _SALE.fullmatch(words) or _COUNTED.search(words)
    return Treatment.COUNTED if is_known or not words else Treatment.UNKNOWN


def _says_only(pattern: re.Pattern[str], words: str) -> bool:
    """Whether all other words are as empty as "order" in "order cancelled", or "by" begins them."""
    rest = _SALE.sub("", _PAID.sub("", pattern.sub("", words))).split()
    return not rest or rest[0] in ("by", "on", "in", "fully", "transaction", "general")


def _spelled_out(pieces: set[str]) -> dict[str, str]:
    words = {}
    for invoice in sorted(pieces & _CODES.keys()):
        words[invoice] = "invoice"
        words |= {code: word for word, codes in _CODES[invoice].items() for code in codes.split()}
    return {piece: words.get(piece, piece) for piece in pieces}


def _spaced(status: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(status[:100]))
    return " ".join(re.findall(r"[^\W_]+", words.lower())).removeprefix("wc ")

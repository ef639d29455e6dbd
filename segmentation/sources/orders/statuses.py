"""What an order's status means for its money. docs/sources.md lists the words."""

import re
from collections.abc import Collection
from enum import StrEnum

from segmentry.sources.columns.vocabulary import status_words
from segmentry.sources.words import name_key, unaccented

SEPARATOR = " / "
"""Between the values of a row's several status columns."""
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
    statuses: Collection[str], counted: Collection[str] = (), are_types: bool = False
) -> dict[str, Treatment]:
    """The treatment of each status that a source holds. Those in `counted` always count."""
    rows = {status: list(map(_spaced, status.split(SEPARATOR))) for status in statuses}
    spelled = _spelled_out({piece for row in rows.values() for piece in row})
    forced = {name_key(_spaced(status)) for status in counted}
    # As a type, or beside "sale", "refund" says what a row is, and else what became of an order.
    has_sales = any(map(_SALE.fullmatch, spelled.values()))
    has_invoices = any(map(_INVOICE.fullmatch, spelled.values()))
    treatments = {
        piece: Treatment.COUNTED
        if name_key(piece) in forced
        else _of_words(words, are_types, has_sales, has_invoices)
        for piece, words in spelled.items()
    }

    def of_row(row: list[str]) -> Treatment:
        found = {treatments[piece] for piece in row}
        if any(map(_PAID.fullmatch, row)) and "uncaptured" not in row:
            found.discard(Treatment.UNPAID)  # It is the parcel that is pending.
        return next(treatment for treatment in Treatment if treatment in found)

    return {status: of_row(row) for status, row in rows.items()}


def _of_words(words: str, are_types: bool, has_sales: bool, has_invoices: bool) -> Treatment:
    if words == IS_RETURN or ((are_types or has_sales) and _REFUND.fullmatch(words)):
        return Treatment.REFUND
    if has_sales and words in ("credit", "sales credit"):  # Beside "cash", it is a way to pay.
        return Treatment.REFUND
    if has_invoices and _SETTLEMENT.fullmatch(words):
        return Treatment.SETTLEMENT
    if has_invoices and _BOOKKEEPING.fullmatch(words):
        return Treatment.NOT_A_SALE
    for treatment, pattern in _PATTERNS.items():
        if pattern.search(words):
            return treatment
    is_known = _PAID.search(words) or _SALE.fullmatch(words) or _COUNTED.search(words)
    return Treatment.COUNTED if is_known or not words else Treatment.UNKNOWN


def _spelled_out(pieces: set[str]) -> dict[str, str]:
    words = {}
    for invoice in sorted(pieces & _CODES.keys()):
        words[invoice] = "invoice"
        words |= {code: word for word, codes in _CODES[invoice].items() for code in codes.split()}
    return {piece: words.get(piece, piece) for piece in pieces}


def _spaced(status: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(status[:100]))
    return " ".join(re.findall(r"[^\W_]+", words.lower())).removeprefix("wc ")

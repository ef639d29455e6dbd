"""What an order's status means for its money. docs/sources.md lists the words."""

import re
from collections.abc import Collection
from enum import StrEnum

from segmentry.sources.words import name_key

SEPARATOR = " / "
"""Between the values of a row's several status columns."""
IS_RETURN = "is return"
"""The status of a row that a flag calls a return."""


class Treatment(StrEnum):
    """What is done with the rows of a status. The values are what `statuses` shows."""

    COUNTED = "counted"
    UNKNOWN = "counted (status not recognised)"
    REFUNDED = "counted, less the refund"
    REFUND = "subtracted"
    CANCELLED = "left out: cancelled"
    FAILED = "left out: failed"
    UNPAID = "left out: unpaid"
    SETTLEMENT = "left out: payment of an invoice"


def _words(text: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(text.split())})\b")


_PAID = _words("paid succeeded success(ful)? captured settled bezahlt payée? pagad[oa] betaald")
_SALE = _words("sales? sales?.(receipt|invoice) purchase charge payment order invoice")
_PATTERNS = {
    # Only part of the money is at stake, or what is pending or failed is not the payment.
    Treatment.COUNTED: _words(
        r"partial\w* (pending|awaiting).(ship|fulfil|deliver|pick|dispatch|collect)\w* "
        r"(refund|return|cancel)\w*.(pending|requested|failed|rejected|denied|declined) "
        r"not.(cancel|refund|return)\w*"
    ),
    Treatment.CANCELLED: _words(
        r"cancel\w* void\w* storn\w* annul\w* anulad[oa] geannuleerd trash\w* deleted unavailable "
        r"fraud\w* test aborted abgebrochen cxl"
    ),
    Treatment.FAILED: _words(
        r"fail\w* declined? denied rejected error expired blocked unsuccessful abandoned "
        r"refused fehlgeschlagen abgelehnt échouée? refusée? fallid[oa] rechazad[oa] mislukt "
        r"not.(approved|successful|authori[sz]ed|accepted)"
    ),
    Treatment.UNPAID: _words(
        r"unpaid pending hold onhold awaiting authori[sz]ed uncaptured incomplete draft "
        r"requires quote overdue due uncollectible unbezahlt ausstehend pendiente attente impayée? "
        r"not.(yet.)?(paid|complete|completed|captured|settled|confirmed) payment.not.received "
        r"holded payment.review estimate nicht.bezahlt non.payée? no.pagad[oa]"
    ),
    Treatment.REFUNDED: _words(
        r"refund(s|ed)? return(s|ed)? revers(ed|al) charge.?back charged.back credit.(note|memo) "
        r"(rück)?erstattet retoure gutschrift remboursée? reembolsad[oa]"
    ),
}
_REFUND = _words(
    "(sales.)?(refunds?|returns?)(.receipt)? reversal chargeback (sales.)?credit(.note|.memo)? "
    "retoure gutschrift"
)
_COUNTED = _words(
    r"complete[d]? processing processed shipped delivered fulfilled dispatched confirmed approved "
    r"invoiced closed done ok placed received accepted abgeschlossen versendet terminée? "
    r"completad[oa]"
)


def treat(statuses: Collection[str], counted: Collection[str] = ()) -> dict[str, Treatment]:
    """The treatment of each status that a source holds. Those in `counted` always count."""
    pieces = {status: list(map(_spaced, status.split(SEPARATOR))) for status in statuses}
    forced = {name_key(status).removeprefix("wc") for status in counted}
    # Beside "sale", "refund" says what a row is. Beside "paid" it says what became of an order.
    has_sales = any(_SALE.fullmatch(piece) for row in pieces.values() for piece in row)
    has_invoices = any("invoice" in row for row in pieces.values())

    def of_piece(piece: str) -> Treatment:
        if name_key(piece) in forced:
            return Treatment.COUNTED
        if piece == IS_RETURN or (has_sales and _REFUND.fullmatch(piece)):
            return Treatment.REFUND
        if piece == "payment" and has_invoices:
            return Treatment.SETTLEMENT
        for treatment, pattern in _PATTERNS.items():
            if pattern.search(piece):
                return treatment
        is_known = _PAID.search(piece) or _SALE.fullmatch(piece) or _COUNTED.search(piece)
        return Treatment.COUNTED if is_known or not piece else Treatment.UNKNOWN

    def of_row(row: list[str]) -> Treatment:
        found = set(map(of_piece, row))
        if any(_PAID.fullmatch(piece) for piece in row) and "uncaptured" not in row:
            found.discard(Treatment.UNPAID)  # It is the parcel that is pending.
        order = "CANCELLED FAILED UNPAID SETTLEMENT REFUND REFUNDED COUNTED UNKNOWN"
        return next(Treatment[name] for name in order.split() if Treatment[name] in found)

    return {status: of_row(row) for status, row in pieces.items()}


def _spaced(status: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", status[:100])
    return " ".join(re.findall(r"[^\W_]+", words.lower())).removeprefix("wc ")

"""What an order's status means for its money. docs/sources.md lists the words."""

import re
from collections.abc import Collection
from enum import StrEnum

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


def _words(text: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(text.split())})\b")


_PAID = _words(
    "paid succeeded success(ful)? captured settled bezahlt payee? reglee? pagad[oa] cobrad[oa] "
    "pag[oa] pagat[oa] betaald"
)
_INVOICES = (
    "((sales|customer|tax).)?invoice (ausgangs)?rechnung facture factura fatura fattura "
    "(verkoop)?factuur"
)
_CREDIT_NOTES = (
    "((sales|customer).)?credit.?(note|memo|nota) gutschrift rechnungskorrektur stornorechnung "
    "retoure? avoir abono (factura.)?rectificativa nota.(d[ei].)?credito creditfactuur "
    "devolucion devolucao reso"
)
_INVOICE = _words(_INVOICES)
_SALE = _words(
    f"{_INVOICES} sales? sales?.(receipt|order) purchase charge payment order verkauf vente venta "
    "venda vendita verkoop"
)
_REFUND = _words(
    f"{_CREDIT_NOTES} (sales.)?(refunds?|returns?)(.receipt)? reversal chargeback "
    "(ruck)?erstattung ruckgabe remboursement reembolso rimborso terugbetaling"
)
# Beside invoices, these are the other entries of a ledger.
_SETTLEMENT = _words(
    "((customer|receive).)?payment zahlung(seingang)? paiement reglement cobro pagamento betaling"
)
_BOOKKEEPING = _words(
    r"expense bill(.payment.*)? check cheque deposit transfer (general.)?journal(.entry)? "
    r"purchase.(order|invoice) (vendor|supplier).credit lieferschein"
)
_PATTERNS = {
    # Only part of the money is at stake, or what is pending or failed is not the payment.
    Treatment.COUNTED: _words(
        r"partial\w* teil(weise|erstattet|bezahlt) partiel\w* parcial\w* parzial\w* gedeeltelijk "
        r"(pending|awaiting).(ship|fulfil|deliver|pick|dispatch|collect)\w* "
        r"(attente|pendiente|aguardando|attesa).(d[ei].)?(livr|exped|reappro|envio|entrega|sped)\w*"
        r" (refund|return|cancel)\w*.(pending|requested|failed|rejected|denied|declined) "
        r"(not?|non).(cancel|refund|return)\w*"
    ),
    Treatment.NOT_A_SALE: _words("withdrawal payout currency.conversion"),
    Treatment.CANCELLED: _words(
        r"cancel\w* void\w* storn(o|iert) annul\w* anulad[oa] geannuleerd trash\w* deleted "
        r"unavailable fraud\w* test aborted abgebrochen cxl skipped"
    ),
    Treatment.FAILED: _words(
        r"fail\w* declined? denied rejected error expired blocked unsuccessful abandoned "
        r"refused closed.lost not.(approved|successful|authori[sz]ed|accepted) fehlgeschlagen "
        r"abgelehnt echouee? refusee? erreur fallid[oa] rechazad[oa] recusad[oa] falhou "
        r"fallit[oa] rifiutat[oa] mislukt geweigerd"
    ),
    Treatment.UNPAID: _words(
        r"unpaid pending hold onhold awaiting authori[sz]ed uncaptured incomplete draft queued "
        r"scheduled requires quote quotation estimate pro.?forma pledged? overdue due "
        r"uncollectible not.(yet.)?(paid|complete|completed|captured|settled|confirmed) "
        r"payment.not.received holded payment.review "
        r"unbezahlt ausstehend offen entwurf angebot nicht.bezahlt "
        r"attente impayee? non.payee? brouillon devis pendiente no.pagad[oa] borrador presupuesto "
        r"pendente aguardando nao.pag[oa] rascunho orcamento attesa non.pagat[oa] bozza preventivo "
        r"onbetaald niet.betaald openstaand afwachting concept offerte"
    ),
    Treatment.REFUNDED: _words(
        rf"{_CREDIT_NOTES} refund(s|ed)? return(s|ed)? revers(ed|al) charge.?back charged.back "
        r"(ruck)?erstattet retourniert remboursee? retournee? reembolsad[oa] devuelt[oa] "
        r"devolvid[oa] estornad[oa] rimborsat[oa] terugbetaald geretourneerd"
    ),
}
_COUNTED = _words(
    r"complete[d]? processing processed shipped delivered fulfilled dispatched confirmed approved "
    r"invoiced closed done ok placed received accepted abgeschlossen versendet versandt geliefert "
    r"terminee? livree? expediee? acceptee? completad[oa] entregad[oa] enviad[oa] entregue "
    r"concluid[oa] aprovad[oa] faturad[oa] completat[oa] consegnat[oa] spedit[oa] afgerond "
    r"voltooid verzonden geleverd"
)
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

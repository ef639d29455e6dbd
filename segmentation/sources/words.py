"""The words that column names are made of, and what each stands for."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from segmentry.errors import InputError

CURRENCY_CODES = (
    "aed ars aud bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes "
    "krw kwd mxn myr ngn nok nzd php pkr pln ron rub sar sek sgd thb try twd uah usd vnd zar"
)

_CONCEPTS = {
    "customer": "customer cust cst client household hshd hh member membership buyer shopper "
    "purchaser consumer patron donor kunde kunden klant klanten cliente kund klient klienta "
    "kd debitor",
    "user": "user account acct subscriber guest patient visitor person contact cardholder loyalty "
    "player",
    "card": "card",
    "id": "id no nr num number code key ref reference uuid guid identifier nummer numero n # sk "
    "codigo codice",
    "unique": "unique",
    "email": "email mail courriel correo",
    "address": "address adresse",
    "name": "name nom nombre naam full",
    "phone": "phone mobile telephone tel fax cell",
    "billing": "billing billto soldto",
    "order": "order ord bestellung bestell auftrag auftrags commande pedido ordine bestel",
    "purchase": "purchase purchased transaction trans tran txn trx tx sale sold venta vente compra "
    "achat kauf donation",
    "sales": "sales ventas ventes",
    "invoice": "invoice inv basket receipt ticket bill booking cart checkout rechnung rechnungs "
    "beleg bon facture factura fattura factuur",
    "payment": "payment paid charge charged financial",
    "line": "line lineitem item product position detail row article artikel sku extended ext",
    "date": "date datetime timestamp day datum fecha data dt ts dato",
    "time": "time zeit uhrzeit hora heure",
    "created": "created placed ordered creation create processed occurred",
    "money": "amount amt value revenue spend spent spending gmv turnover betrag umsatz wert sum "
    "summe montant importe monto valor bedrag importo monetary belopp kwota",
    "total": "total totale gesamt totaal grand",
    "subtotal": "subtotal sub",
    "net": "net netto ht",
    "gross": "gross brutto ttc final",
    "converted": "converted base settlement",
    "price": "price preis prix precio prezzo prijs preco",
    "cost": "cost",
    "unit": "unit each per einzel stuck unitaire unitario",
    "quantity": "quantity qty units qte menge anzahl quantite cantidad quantita aantal quantidade "
    "pieces pcs",
    "refund": "refund refunds refunded returned",
    "items": "items",
    "status": "status statut estado stato",
    "state": "state",
    "type": "type kind",
    "cancelled": "cancelled canceled cancel cancellation voided void",
    "captured": "captured",
    "currency": "currency curr ccy wahrung waehrung devise moneda valuta",
    "denomination": CURRENCY_CODES + " euro euros dollars pounds",
    "filler": "at on of the de du del da do di la le el der des in is utc gmt local e iso cents",
    "place": "store shop branch",
    # Words that make a column something other than what the rest of its name suggests.
    "other": "vendor supplier seller merchant employee staff cashier rep agent "
    "manager salesperson warehouse register terminal device session campaign ip parent previous "
    "po referrer referral referred referring recipient "
    "discount discounts coupon promo tax taxes vat mwst tva iva gst fee fees tip commission points "
    "forecast forecasted predicted expected estimated target budget plan planned quota "
    "profit margin cogs list compare msrp retail original regular outstanding balance due limit "
    "ship shipping shipped shipment freight postage dispatch dispatched delivery delivered deliver "
    "fulfilled fulfillment fulfilment versand liefer lieferung livraison envio entrega tracking "
    "required promised return returns dispute disputed chargeback "
    "birth birthday dob born signup registration registered joined join since enrolled expiry exp "
    "updated update modified export exported loaded first last latest next "
    "count orders purchases transactions invoices visits customers frequency recency tenure "
    "avg average mean median min max lifetime rate ratio pct percent percentage % share score "
    "rating rank weight age days week month year quarter hour dow "
    "segment group category class tier level channel source method mode gender marital "
    "country city region zip postal postcode street note notes comment description cvc avs stock",
}
_CONCEPT_OF = {word: concept for concept, words in _CONCEPTS.items() for word in words.split()}
# "Total incl. tax" is a total, and "Total tax" is not.
_QUALIFIER = re.compile(
    r"\b(incl?|including|inclusive|with|after|excl?|excluding|without|before|ex|net of|inkl)"
    r"( of)? (tax(es)?|vat|gst|mwst|discounts?|shipping)\b"
)
_LONGEST_NAME = 200


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, however they were joined."""
    plain = unicodedata.normalize("NFKD", name[:_LONGEST_NAME].replace("º", "").replace("°", ""))
    plain = "".join(mark for mark in plain if not unicodedata.combining(mark))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).lower()
    spaced = re.sub(r"\b(bill|sold)[\W_]?to\b", r"\1to", spaced)
    return [
        word for run in re.findall(r"[^\W\d_]+|\d+|[#%]", spaced) for word in _unglue(run) or [run]
    ]


@lru_cache(maxsize=4096)
def concepts_of(name: str) -> frozenset[str]:
    """What a name's words stand for, with "unknown" for any that is not listed."""
    words = _QUALIFIER.sub("gross", " ".join(words_of(name))).split()
    return frozenset(_CONCEPT_OF.get(word, "unknown") for word in words) - {"filler"}


@lru_cache(maxsize=4096)
def _unglue(run: str, is_first: bool = True) -> tuple[str, ...]:
    """The listed words that make up a run such as customerid, if some do."""
    if run in _CONCEPT_OF and (is_first or len(run) > 2 or run in ("id", "no", "nr", "at", "dt")):
        return (run,)
    for cut in range(min(len(run) - 2, 14), 2, -1):
        if run[:cut] in _CONCEPT_OF and (rest := _unglue(run[cut:], is_first=False)):
            return (run[:cut], *rest)
    return ()


def name_key(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_name(wanted: str, names: Sequence[str], option: str, source: str) -> str:
    """The one of `names` that an option means."""
    found = [wanted] if wanted in names else [n for n in names if name_key(n) == name_key(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f'{option} "{wanted}" could be {listed(found, last="or")}. Spell it exactly.'
        )
    keys = {name_key(name): name for name in names}
    nearest = get_close_matches(name_key(wanted), keys, n=1, cutoff=0.5)
    hint = f'Did you mean "{keys[nearest[0]]}"? ' if nearest else ""
    raise InputError(f'{option}: {source} has no "{wanted}". {hint}It has {listed(names, 30)}.')


def listed(names: Sequence[str], most: int = 8, last: str = "and", quote: str = '"') -> str:
    """Names as a phrase, cut short if they are many."""
    shown = [f"{quote}{name[:80] if quote else name}{quote}" for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))

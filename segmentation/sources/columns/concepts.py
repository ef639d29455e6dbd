"""The words that column names are made of, in several languages, and what each stands for."""

import re
from functools import lru_cache

from segmentry.sources.words import unaccented

CURRENCY_CODES = (
    "aed ars aud bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes "
    "krw kwd mxn myr ngn nok nzd php pkr pln ron rub sar sek sgd thb try twd uah usd vnd zar"
)

# The odd five-letter words, such as kunnr and netwr, are SAP's names for its fields.
_CONCEPTS = {
    "customer": "customer cust cst client household hshd hh member membership buyer shopper "
    "purchaser consumer patron donor supporter constituent soldto kunde kunden kaufer mitglied "
    "mitglieds spender auftraggeber klant klanten debiteur debiteuren relatie cliente comprador "
    "acheteur acquirente kund klient klienta kd debitor debitoren kunnr kunag",
    "user": "user account acct subscriber guest patient visitor person contact cardholder loyalty "
    "player payer student usuario utilisateur utente benutzer gebruiker",
    "card": "card",
    "id": "id no nr num number code key ref reference uuid guid identifier nummer numero n # sk "
    "codigo codice cod nro identifiant",
    "tax_id": "cpf cnpj nif cif dni",
    "unique": "unique",
    "email": "email mail courriel correo",
    "address": "address adresse adres",
    "name": "name nom nombre naam nome full",
    "phone": "phone mobile telephone tel fax cell",
    "billing": "billing billto",
    "order": "order ord bestellung bestell auftrag auftrags commande pedido orden encomenda ordine "
    "bestel bestelling vbeln",
    "purchase": "purchase purchased transaction trans tran txn trx tx sale sold venta vente compra "
    "venda vendita verkoop verkauf verkaufs achat acquisto kauf transaktion transaktions "
    "transactie transaccion transacao transazione donation contribution spenden",
    "sales": "sales ventas ventes vendas vendite",
    "invoice": "invoice inv basket receipt ticket bill booking cart checkout document doc "
    "rechnung rechnungs beleg bon facture piece factura fatura fattura documento scontrino "
    "factuur",
    "payment": "payment paid charge charged financial zahlung zahlungs paiement pago pagamento "
    "betaal betaling",
    "line": "line lineitem item product position detail row article artikel sku extended ext "
    "positions ligne linea linha riga regel produkt produit producto produto prodotto",
    "date": "date datetime timestamp day datum fecha data dt ts dato fkdat audat budat",
    "time": "time zeit uhrzeit hora heure ora tijd",
    "created": "created placed ordered creation create processed occurred issue issued posting "
    "posted erstellt buchungs emision emissao emissione creacion erdat",
    "money": "amount amt value revenue spend spent spending gmv turnover betrag umsatz wert sum "
    "summe montant importe monto valor valore bedrag omzet importo monetary belopp kwota netwr",
    "total": "total totale gesamt totaal grand",
    "subtotal": "subtotal sub zwischensumme subtotaal imponible imponibile",
    "net": "net netto neto liquido ht",
    "gross": "gross final",
    "taxed": "brutto bruto lordo ttc",
    "debit": "debit debits dr soll debe dare debet debito",
    "credit": "credit credits cr haben haber avere credito",
    "converted": "converted base settlement",
    "price": "price preis prix precio prezzo prijs preco",
    "cost": "cost",
    "unit": "unit each per einzel stuck stuk stuks unitaire unitario unidad",
    "quantity": "quantity qty units qte menge anzahl stuckzahl quantite cantidad unidades quantita "
    "qta aantal quantidade qtd qtde pieces pcs",
    "refund": "refund refunds refunded returned erstattet erstattung rembourse remboursement "
    "reembolso reembolsado rimborso rimborsato terugbetaald",
    "items": "items",
    "status": "status statut etat estado estatus stato situacao",
    "state": "state",
    "type": "type kind art typ tipo soort fkart",
    "cancelled": "cancelled canceled cancel cancellation voided void deleted storniert storno "
    "annule annulee anulado anulada cancelado cancelada annullato geannuleerd fksto",
    "captured": "captured",
    "currency": "currency curr ccy wahrung waehrung devise moneda divisa moeda valuta waerk",
    "denomination": CURRENCY_CODES + " euro euros dollars pounds",
    "cents": "cents cent pence pennies centimes centavos centesimi centen minor",
    "micros": "micros",
    "filler": "at on of the de du del da do di la le el der des d van am in is utc gmt local e iso "
    "party",
    "place": "store shop branch filiale magasin tienda loja negozio winkel",
    # Words that make a column something other than what the rest of its name suggests.
    "other": "vendor supplier seller merchant employee staff cashier rep agent "
    "manager salesperson warehouse register terminal device session campaign ip parent previous "
    "po referrer referral referred referring recipient aid "
    "discount discounts coupon promo tax taxes vat mwst tva iva gst fee fees tip commission points "
    "rabatt remise descuento desconto sconto korting ust steuer btw impuesto imposto imposta "
    "forecast forecasted predicted expected estimated target budget plan planned quota "
    "profit margin cogs list compare msrp retail original regular outstanding balance due limit "
    "falligkeit falligkeits echeance vencimiento vencimento scadenza verval saldo "
    "ship shipping shipped shipment freight postage dispatch dispatched delivery delivered deliver "
    "fulfilled fulfillment fulfilment versand liefer lieferung livraison envio entrega tracking "
    "frete spedizione consegna verzend lever "
    "required promised return returns dispute disputed chargeback "
    "birth birthday dob born signup registration registered joined join since enrolled expiry exp "
    "geburts naissance nacimiento nascimento nascita geboorte "
    "updated update modified export exported loaded first last latest next new nouveau "
    "count orders purchases transactions invoices visits customers frequency recency tenure "
    "avg average mean median min max lifetime rate ratio pct percent percentage % share score "
    "rating rank weight age days week month year quarter hour dow "
    "segment group category class tier level channel source method mode gender marital "
    "country city region zip postal postcode street note notes comment description cvc avs stock",
}
_CONCEPT_OF = {word: concept for concept, words in _CONCEPTS.items() for word in words.split()}
# "Total incl. tax" is a total, and "Total tax" is not.
_TAX = "(tax(es)?|vat|gst|mwst|ust|btw|iva|tva)"
_WITH_TAX = re.compile(rf"\b((incl?|including|inclusive|with|inkl|con|com)( of)? {_TAX})\b")
_QUALIFIER = re.compile(
    r"\b(incl?|including|inclusive|with|after|excl?|excluding|without|before|ex|net of|exkl|ohne"
    rf"|hors|sin|sem|senza)( of)? ({_TAX}|discounts?|shipping)\b"
)
_LONGEST_NAME = 200


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, however they were joined."""
    plain = unaccented(name[:_LONGEST_NAME].replace("º", "").replace("°", ""))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).lower()
    spaced = re.sub(r"\b(bill|sold)[\W_]?to\b", r"\1to", spaced)
    return [
        word for run in re.findall(r"[^\W\d_]+|\d+|[#%]", spaced) for word in _unglue(run) or [run]
    ]


@lru_cache(maxsize=4096)
def concepts_of(name: str) -> frozenset[str]:
    """What a name's words stand for, with "unknown" for any that is not listed."""
    words = _QUALIFIER.sub("gross", _WITH_TAX.sub("brutto", " ".join(words_of(name)))).split()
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

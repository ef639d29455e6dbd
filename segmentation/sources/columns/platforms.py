"""Exports whose column names mislead, or fit a role twice, when taken word by word."""

from segmentry.sources.columns.ranks import rank
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

# The columns that give an export away, and the roles that its words do not tell.
_EXPORTS = {
    "Financial Status": {"order": "Name"},  # Shopify
    "Lineitem quantity": {"order": "Name"},
    "Lineitem name": {"order": "Name"},
    "Amount Refunded": {"order": "id"},  # Stripe
    # Amazon's item-price is already multiplied by the quantity.
    "item-tax, order-item-id, quantity-purchased": {"amount": "item-price"},
    "amazon-order-id": {"amount": "item-price"},
    "Payment ID, Transaction ID, Gross Sales": {"amount": "Net Sales"},  # Square
    "Payment ID, Customer Reference ID": {"customer": "Customer ID", "amount": "Total Collected"},
    "Order Value, Order Net": {"amount": "Order Total"},  # Etsy
    "increment_id, grand_total": {"order": "increment_id"},  # Magento
    # On PayPal's refunds the two addresses change places, and only the name stays the customer's.
    "From Email Address, Gross": {"customer": "Name", "amount": "Gross", "order": "Transaction ID"},
    "Gift Date, Gift Amount": {"date": "Gift Date", "amount": "Gift Amount", "order": "Gift ID"},
    # In Xero and QuickBooks, an account is one of the ledger.
    "AccountCode, InvoiceNumber, UnitAmount": {"customer": "ContactName"},
    "Date, Num, Name": {"customer": "Name"},
    "Date, Num": {"customer": "Customer", "order": "Num"},
}
_STRIPE_API = "livemode, object, currency"
_WITHOUT_CENTS = {"jpy", "krw", "vnd", "clp"}


def platform_columns(table: Table) -> dict[str, Column]:
    """The column for each role that is known from the kind of export."""
    columns = {name_key(column.name): column for column in table.columns}
    found = {
        role: column
        for marks, roles in _EXPORTS.items()
        if _has(table, marks)
        for role, name in roles.items()
        if (column := columns.get(name_key(name))) and table.values(column)
    }
    if any(rank("order", column.name) >= 99 and table.values(column) for column in table.columns):
        found.pop("order", None)  # Beside an order id, "id" is a line's and "Name" a person's.
    if _has(table, "Date, Num") and any(rank("customer", c.name) > 90 for c in table.columns):
        found.pop("customer", None)
    return found


def is_in_cents(table: Table, currency: Column | None) -> bool:
    """Whether the rows are objects of Stripe's API, whose amounts are cents without saying so."""
    if currency is None or not _has(table, _STRIPE_API):
        return False
    return not {code.lower() for code in table.tally(currency)} <= _WITHOUT_CENTS


def _has(table: Table, names: str) -> bool:
    return set(name_key(names).split(",")) <= {name_key(column.name) for column in table.columns}

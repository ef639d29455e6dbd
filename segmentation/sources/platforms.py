"""Exports whose column names mislead, or fit a role twice, when taken word by word."""

from segmentry.sources.roles import rank
from segmentry.sources.table import Column, Table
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
    # Xero's AccountCode is an account of the ledger.
    "AccountCode, InvoiceNumber, UnitAmount": {"customer": "ContactName"},
}


def platform_columns(table: Table) -> dict[str, Column]:
    """The column for each role that is known from the kind of export."""
    columns = {name_key(column.name): column for column in table.columns}
    found = {
        role: column
        for marks, roles in _EXPORTS.items()
        if set(name_key(marks).split(",")) <= columns.keys()
        for role, name in roles.items()
        if (column := columns.get(name_key(name))) and table.values(column)
    }
    if any(rank("order", column.name) == 100 and table.values(column) for column in table.columns):
        found.pop("order", None)  # Beside an order id, "id" is a line's and "Name" a person's.
    return found

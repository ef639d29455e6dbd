"""Each measure of a customer, declared once."""

"""Several tables as one: orders with their lines, products and customers."""

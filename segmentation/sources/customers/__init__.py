"""Sources with one row a customer."""

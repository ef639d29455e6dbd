"""Files and databases in, one row a customer out."""

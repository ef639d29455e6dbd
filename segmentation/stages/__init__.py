"""A market's way from customers to described segments, one stage after another."""

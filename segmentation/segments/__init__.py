"""From customers to described, lasting segments."""

"""Order lines to orders: statuses, refunds, repeats and the reconciliation."""

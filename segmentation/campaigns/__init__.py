"""Lists with a hold-out group, and the lift that a campaign had."""

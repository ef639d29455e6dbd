"""What is said about segments: their figures, names, rules and examples."""

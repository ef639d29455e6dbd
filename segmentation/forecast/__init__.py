"""What each customer is likely to buy, and how well that was foreseen before."""

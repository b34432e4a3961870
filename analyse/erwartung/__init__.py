"""What is expected of an answer: cases, `soll`, matchers, and how calls pair with them."""

"""Files of arrays, and what they record beside them."""

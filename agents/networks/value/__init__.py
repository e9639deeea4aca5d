"""The architecture `value`: a compiled network that predicts every final score at a leaf."""

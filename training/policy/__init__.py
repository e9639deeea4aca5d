"""The networks that learners train as policies: the built-in one, or a user's own."""

"""The rules, one topic a file: plain functions that run interpreted or compiled."""

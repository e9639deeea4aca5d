"""Results as tables, as a web page and as a spreadsheet."""

"""One HTML file that shows runs, or one search, offline."""

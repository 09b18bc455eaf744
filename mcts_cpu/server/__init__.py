"""`serve`: a page for solving and marking, and the search behind OpenAI's chat API."""

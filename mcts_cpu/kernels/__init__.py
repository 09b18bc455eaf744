"""Matrix products and attention for x86, in C++, which run inside llama.cpp."""

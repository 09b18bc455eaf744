# Included in llama.cpp's build, to leave out what this project never loads.
# llama-cpp-python forces the cache entry on, and a plain variable hides that.
set(LLAMA_BUILD_COMMON OFF)

// A path is the matrix products, compiled for one instruction set. All give the same bits.
#pragma once

#include <vector>

#include "formats.h"

namespace kernels {

// Sixteen rows of weights, times some tokens.
template <class Format>
struct Product {
    const typename Format::Panel* panels;
    const typename Format::Input* inputs;  // For each block, every token's.
    int64_t blocks, tokens;
    float* results;  // The first token's.
    int64_t result_stride;
    int rows;  // Fewer than a panel's at the end of a matrix.
};

struct Path {
    const char* name;
    void (*q4k)(const Product<Q4K>&);
    void (*q6k)(const Product<Q6K>&);
    void (*q80)(const Product<Q80>&);

    void multiply(const Product<Q4K>& product) const { q4k(product); }
    void multiply(const Product<Q6K>& product) const { q6k(product); }
    void multiply(const Product<Q80>& product) const { q80(product); }
};

#define HAS_AVX_VNNI __has_include(<avxvnniintrin.h>)

extern const Path AVX2, AVX_VNNI, AVX512_VNNI;

// Those that this processor can run, the fastest first by a measurement of a few milliseconds.
const std::vector<const Path*>& usable_paths();

}  // namespace kernels

// Code between these may use more than AVX2. Library headers must be included before it.
#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BEGIN_TARGET(name) \
    PRAGMA(clang attribute push(__attribute__((target(name))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(name) PRAGMA(GCC push_options) PRAGMA(GCC target(name))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

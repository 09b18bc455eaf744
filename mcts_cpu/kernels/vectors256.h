// What the instruction sets with 256-bit vectors have in common.
#pragma once

#include "product.h"

namespace kernels {
namespace {

struct Vectors256 {
    using Ints = int32_t __attribute__((vector_size(32)));
    using Words = int16_t __attribute__((vector_size(32)));
    using Floats = float __attribute__((vector_size(32)));
    static constexpr int TOKENS = 4;

    static INLINE Floats widen(const Half* halves) {
        return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves)));
    }
    static INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
};

}  // namespace
}  // namespace kernels

// Intel's servers, Ice Lake and Tiger Lake, and AMD since Zen 4.
#include <immintrin.h>

#include "paths.h"

BEGIN_TARGET("avx512f,avx512bw,avx512vnni")
#include "product.h"

namespace kernels {
namespace {

struct Avx512Vnni {
    using Ints = int32_t __attribute__((vector_size(64)));
    using Words = int16_t __attribute__((vector_size(64)));
    using Floats = float __attribute__((vector_size(64)));
    static constexpr int TOKENS = 8;
    static constexpr bool SUMS_IN_WORDS = false;

    static INLINE Ints dot_bytes(Ints sum, Ints weights, Ints inputs) {
        return Ints(_mm512_dpbusd_epi32(__m512i(sum), __m512i(weights), __m512i(inputs)));
    }
    static INLINE Ints scale(Ints bytes, int index) { return bytes << (24 - 8 * index) >> 24; }
    static INLINE Ints scaled(Ints sum, Ints scale) { return sum * scale; }
    static INLINE Ints dot_words(Ints sum, Ints weights, Ints inputs) {
        return Ints(_mm512_dpwssd_epi32(__m512i(sum), __m512i(weights), __m512i(inputs)));
    }
    static INLINE Floats widen(const Half* halves) {
        const __m256i bits = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(halves));
        return _mm512_maskz_cvtph_ps(0xFFFF, bits);  // GCC 12 warns of the unmasked form.
    }
    static INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
};

}  // namespace

const Path AVX512_VNNI = path_of<Avx512Vnni>("AVX-512 VNNI");

}  // namespace kernels
END_TARGET

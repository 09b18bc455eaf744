// Intel's laptops since Alder Lake, which have no AVX-512.
#include <immintrin.h>

#include "paths.h"

#if HAS_AVX_VNNI
BEGIN_TARGET("avxvnni")
#include "vectors256.h"

namespace kernels {
namespace {

struct AvxVnni : Vectors256 {
    static constexpr bool SUMS_IN_WORDS = false;

    static INLINE Ints dot_bytes(Ints sum, Ints weights, Ints inputs) {
        return Ints(_mm256_dpbusd_avx_epi32(__m256i(sum), __m256i(weights), __m256i(inputs)));
    }
    static INLINE Ints scale(Ints bytes, int index) {
        return Ints(_mm256_slli_epi32(__m256i(bytes), 24 - 8 * index)) >> 24;
    }
    static INLINE Ints scaled(Ints sum, Ints scale) { return sum * scale; }
    static INLINE Ints dot_words(Ints sum, Ints weights, Ints inputs) {
        return Ints(_mm256_dpwssd_avx_epi32(__m256i(sum), __m256i(weights), __m256i(inputs)));
    }
};

}  // namespace

const Path AVX_VNNI = path_of<AvxVnni>("AVX-VNNI");

}  // namespace kernels
END_TARGET
#endif

// The floor: Intel since 2013 and AMD since 2015.
#include <immintrin.h>

#include "vectors256.h"

namespace kernels {
namespace {

struct Avx2 : Vectors256 {
    static constexpr bool SUMS_IN_WORDS = true;

    static INLINE Ints dot_bytes(Ints sum, Ints weights, Ints inputs) {
        const __m256i products = _mm256_maddubs_epi16(__m256i(weights), __m256i(inputs));
        return Ints(_mm256_add_epi16(__m256i(sum), products));
    }
    static INLINE Ints scale(Ints bytes, int index) {
        const Ints lanes = Ints{0, 4, 8, 12, 0, 4, 8, 12} * 0x01010101;
        const __m256i places = _mm256_add_epi8(__m256i(lanes), _mm256_set1_epi8(index));
        return Ints(Words(_mm256_shuffle_epi8(__m256i(bytes), places)) >> 8);
    }
    static INLINE Ints scaled(Ints sum, Ints scale) { return dot_words(Ints{}, sum, scale); }
    static INLINE Ints dot_words(Ints sum, Ints weights, Ints inputs) {
        return sum + Ints(_mm256_madd_epi16(__m256i(weights), __m256i(inputs)));
    }
};

}  // namespace

const Path AVX2 = path_of<Avx2>("AVX2");

}  // namespace kernels

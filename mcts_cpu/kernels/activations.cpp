// Rounding activations to the integers that the products multiply.
#include <immintrin.h>

#include "formats.h"

namespace kernels {
namespace {

// Scales numbers so that the largest becomes `limit`.
class Rounding {
   public:
    Rounding(const float* values, int count, float limit) {
        // Compared as integers, a NaN is the largest of all, and so is not lost.
        __m256i most = _mm256_setzero_si256();
        for (int i = 0; i < count; i += 8) {
            const __m256i bits = _mm256_castps_si256(_mm256_loadu_ps(values + i));
            most = _mm256_max_epi32(most, bits & _mm256_set1_epi32(INT32_MAX));
        }
        most = _mm256_max_epi32(most, _mm256_permute2x128_si256(most, most, 1));
        most = _mm256_max_epi32(most, _mm256_shuffle_epi32(most, 0b01001110));
        most = _mm256_max_epi32(most, _mm256_shuffle_epi32(most, 0b10110001));
        const float largest = _mm256_cvtss_f32(_mm256_castsi256_ps(most));
        step = largest / limit;
        factor = _mm256_set1_ps(largest > 1e-30f ? limit / largest : 0);
    }

    // Sixteen numbers, as their quarters 0, 2, 1 and 3.
    __m256i words(const float* values) const {
        return _mm256_packs_epi32(_mm256_cvtps_epi32(_mm256_loadu_ps(values) * factor),
                                  _mm256_cvtps_epi32(_mm256_loadu_ps(values + 8) * factor));
    }

    __m256i bytes(const float* values) const {
        return _mm256_permutevar8x32_epi32(_mm256_packs_epi16(words(values), words(values + 16)),
                                           _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }

    float step;

   private:
    __m256 factor;
};

// Rounds a K-quant's input. `on_sums` gets each 16 columns' sums, for the two halves of a lane.
template <class Input, class OnSums>
void round_to_bytes(const float* values, Input& input, OnSums on_sums) {
    for (int group = 0; group < 2; group++) {
        const Rounding rounding(values + group * GROUP, GROUP, 127);
        input.step[group] = rounding.step;
        for (int column = group * GROUP; column < (group + 1) * GROUP; column += 32) {
            const __m256i bytes = rounding.bytes(values + column);
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(input.quants + column), bytes);
            __m256i sums = _mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes);
            sums = _mm256_add_epi16(sums, _mm256_shuffle_epi32(sums, 0b01001110));
            sums = _mm256_add_epi16(sums, _mm256_shuffle_epi32(sums, 0b10110001));
            const auto words = reinterpret_cast<__v16hi>(sums);
            on_sums(column / 16, words[0], words[1]);
            on_sums(column / 16 + 1, words[8], words[9]);
        }
    }
}

}  // namespace

void quantize(const float* values, Q4K::Input& input) {
    round_to_bytes(values, input, [&](int sixteen, int low, int high) {
        const int sub = sixteen / 2;
        int16_t& sum = input.sums[sub / 4][sub % 2 * 2 + sub / 2 % 2];
        sum = (sixteen % 2 ? sum : 0) + low + high;
    });
}

void quantize(const float* values, Q6K::Input& input) {
    round_to_bytes(values, input, [&](int sub, int low, int high) {
        input.offsets[sub] = -32 * (low + high);
        input.half_offsets[sub][0] = -32 * low;
        input.half_offsets[sub][1] = -32 * high;
    });
}

void quantize(const float* values, Q80::Input& input) {
    const Rounding rounding(values, Q80::COLUMNS, 32767);
    input.step = rounding.step;
    for (int column = 0; column < Q80::COLUMNS; column += 16) {
        __m256i words = _mm256_permute4x64_epi64(rounding.words(values + column), 0b11011000);
        words = _mm256_shufflehi_epi16(_mm256_shufflelo_epi16(words, 0b11011000), 0b11011000);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(input.quants + column), words);
    }
}

}  // namespace kernels

// Each visit to a span gives a softmax of its own. These partial results are merged at the end.
#include "attention.h"

#include <immintrin.h>

#include <cmath>
#include <cstring>

#include "formats.h"
#include "unrolling.h"

namespace kernels {
namespace {

constexpr int HEADS_AT_ONCE = 4;

// A partial result is a head's weighted values, and after them these.
enum { TOP_SCORE, TOTAL_WEIGHT, PARTIAL_TAIL = 8 };

// Where one KV head of a span's cells lies.
struct Cells {
    const Half *keys[SPAN_CELLS], *values[SPAN_CELLS];

    Cells(const ggml::Tensor& node, const Span& span, int64_t kv_head) {
        for (int i = 0; i < SPAN_CELLS; i++) {
            keys[i] = node.src[1]->at<Half>(span.cells[i], kv_head);
            values[i] = node.src[2]->at<Half>(span.cells[i], kv_head);
        }
    }
};

INLINE __m256 widen(const Half* halves) {
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves)));
}

template <class Combine>
INLINE __m256 across_lanes(__m256 x, Combine combine) {
    x = combine(x, _mm256_permute2f128_ps(x, x, 1));
    x = combine(x, _mm256_permute_ps(x, 0b01001110));
    return combine(x, _mm256_permute_ps(x, 0b10110001));
}

// Each lane of the result is a sum of two lanes: a's are in the even ones, and b's in the odd.
INLINE __m256 add_pairs(__m256 a, __m256 b) {
    return _mm256_blend_ps(a, b, 0xAA) + _mm256_permute_ps(_mm256_blend_ps(b, a, 0xAA), 0b10110001);
}

// For x <= 0, and exactly 0 where a float cannot hold it. A NaN stays one.
INLINE __m256 exponential(__m256 x) {
    const __m256 twos = _mm256_round_ps(x * 1.44269504f, _MM_FROUND_TO_NEAREST_INT);
    const __m256 rest = _mm256_fnmadd_ps(twos, _mm256_set1_ps(0.693147181f), x);
    __m256 series = _mm256_set1_ps(1.0f / 720);
    for (const float term : {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) {
        series = _mm256_fmadd_ps(series, rest, _mm256_set1_ps(term));
    }
    const __m256 power = __m256(_mm256_slli_epi32(_mm256_cvtps_epi32(twos + 127), 23));
    return _mm256_andnot_ps(_mm256_cmp_ps(x, _mm256_set1_ps(-60), _CMP_LT_OQ), series * power);
}

// One token's visit to a span, for some heads that share their keys and values.
template <int HEADS>
struct Reading {
    const Cells &cells, &upcoming;
    int64_t width;
    uint64_t visible;
    int first = __builtin_ctzll(visible) & ~7, end = (71 - __builtin_clzll(visible)) & ~7;
    alignas(32) float scores[HEADS][SPAN_CELLS];

    Reading(const Cells& cells, const Cells& upcoming, int64_t width, uint64_t visible)
        : cells(cells), upcoming(upcoming), width(width), visible(visible) {}

    void score(const float* queries, size_t stride) {
        for (int cell = first; cell < end; cell += 2) {
            __m256 sums[HEADS][2] = {};
            for (int64_t line = 0; line < width; line += 32) {
                EACH(c, 2) __builtin_prefetch(upcoming.keys[cell + c] + line, 0, 2);
                EACH(i, 4) {
                    const int64_t at = line + 8 * i;
                    const __m256 keys[] = {widen(cells.keys[cell] + at),
                                           widen(cells.keys[cell + 1] + at)};
                    EACH(h, HEADS) {
                        __m256 query = _mm256_loadu_ps(queries + h * stride + at);
                        asm("" : "+x"(query));  // One load, not two.
                        EACH(c, 2) sums[h][c] = _mm256_fmadd_ps(query, keys[c], sums[h][c]);
                    }
                }
            }
            EACH(h, HEADS) {
                const __m256 pairs = add_pairs(sums[h][0], sums[h][1]);
                const __m128 half = _mm256_castps256_ps128(pairs) + _mm256_extractf128_ps(pairs, 1);
                _mm_storel_pi(reinterpret_cast<__m64*>(scores[h] + cell),
                              half + _mm_movehl_ps(half, half));
            }
        }
    }

    // Turns a head's scores into weights.
    void soften(float* row, float scale, float* tail) const {
        const __m256 hidden = _mm256_set1_ps(-INFINITY);
        const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
        __m256 top = hidden, total = {};
        for (int cell = first; cell < end; cell += 8) {
            const auto shown = _mm256_sllv_epi32(_mm256_set1_epi32(visible >> cell & 255), to_sign);
            const auto x =
                _mm256_blendv_ps(hidden, _mm256_load_ps(row + cell) * scale, __m256(shown));
            _mm256_store_ps(row + cell, x);
            top = _mm256_max_ps(top, x);
        }
        top = across_lanes(top, [](__m256 a, __m256 b) { return _mm256_max_ps(a, b); });
        for (int cell = first; cell < end; cell += 8) {
            const __m256 weights = exponential(_mm256_load_ps(row + cell) - top);
            _mm256_store_ps(row + cell, weights);
            total += weights;
        }
        tail[TOP_SCORE] = top[0];
        tail[TOTAL_WEIGHT] = across_lanes(total, [](__m256 a, __m256 b) { return a + b; })[0];
    }

    void mix(float* partials, size_t stride) const {
        for (int64_t at = 0; at < width; at += 16) {
            __m256 sums[HEADS][2] = {};
            for (uint64_t left = visible; left; left &= left - 1) {
                const int cell = __builtin_ctzll(left);
                __builtin_prefetch(upcoming.values[cell] + at, 0, 2);
                const __m256 values[] = {widen(cells.values[cell] + at),
                                         widen(cells.values[cell] + at + 8)};
                EACH(h, HEADS) {
                    const __m256 weight = _mm256_broadcast_ss(scores[h] + cell);
                    EACH(i, 2) sums[h][i] = _mm256_fmadd_ps(weight, values[i], sums[h][i]);
                }
            }
            EACH(h, HEADS)
                EACH(i, 2) _mm256_storeu_ps(partials + h * stride + at + 8 * i, sums[h][i]);
        }
    }
};

float parameter(const ggml::Tensor& node, int index) {
    float value;
    std::memcpy(&value, node.op_params + index, sizeof value);
    return value;
}

// One squad's part of a node.
struct Layer {
    ggml::Tensor& node;
    const Squad& squad;
    float* partials;
    const ggml::Tensor& queries = *node.src[0];
    const int64_t width = queries.ne[0], heads = queries.ne[2], kv_heads = node.src[1]->ne[2];

    float* partial(int visit, int64_t head) const {
        return partials + (visit * heads + head) * (width + PARTIAL_TAIL);
    }

    int64_t readings() const { return squad.spans.size() * kv_heads; }

    void read(int64_t index) const {
        const int64_t next = std::min(index + 1, readings() - 1), kv_head = index % kv_heads;
        const Span& span = squad.spans[index / kv_heads];
        const Cells cells(node, span, kv_head);
        const Cells upcoming(node, squad.spans[next / kv_heads], next % kv_heads);
        const int64_t sharers = heads / kv_heads, end = (kv_head + 1) * sharers;
        for (int visit = span.first_visit; visit < span.end_visit; visit++) {
            for (int64_t head = end - sharers; head < end; head += HEADS_AT_ONCE) {
                read_heads(cells, upcoming, visit, head, end - head);
            }
        }
    }

    template <int HEADS = HEADS_AT_ONCE>
    void read_heads(const Cells& cells, const Cells& upcoming, int visit, int64_t head,
                    int64_t count) const {
        if constexpr (HEADS > 1) {
            if (count < HEADS) return read_heads<HEADS - 1>(cells, upcoming, visit, head, count);
        }
        const int64_t token = squad.first_token + squad.visits[visit].token;
        Reading<HEADS> reading(cells, upcoming, width, squad.visits[visit].visible);
        reading.score(queries.at<float>(token % queries.ne[1], head, token / queries.ne[1]),
                      queries.nb[2] / sizeof(float));
        for (int h = 0; h < HEADS; h++) {
            reading.soften(reading.scores[h], parameter(node, 0), partial(visit, head + h) + width);
        }
        reading.mix(partial(visit, head), width + PARTIAL_TAIL);
    }

    void merge(int token, int64_t head) const {
        float* result = node.row<float>((squad.first_token + token) * heads + head);
        std::fill_n(result, width, 0.0f);
        float top = -INFINITY, total = 0;
        const std::vector<int>& visits = squad.visits_of_token[token];
        for (const int visit : visits) top = std::max(top, partial(visit, head)[width + TOP_SCORE]);
        for (const int visit : visits) {
            const float* part = partial(visit, head);
            const __m256 share = exponential(_mm256_set1_ps(part[width + TOP_SCORE] - top));
            total += share[0] * part[width + TOTAL_WEIGHT];
            for (int64_t at = 0; at < width; at += 8) {
                const __m256 sum = _mm256_loadu_ps(result + at);
                _mm256_storeu_ps(result + at,
                                 _mm256_fmadd_ps(_mm256_loadu_ps(part + at), share, sum));
            }
        }
        const __m256 scale = _mm256_set1_ps(visits.empty() ? 0 : 1 / total);
        for (int64_t at = 0; at < width; at += 8) {
            _mm256_storeu_ps(result + at, _mm256_loadu_ps(result + at) * scale);
        }
    }
};

}  // namespace

bool Attention::covers(const ggml::Tensor& node) {
    using ggml::Type;
    const ggml::Tensor &queries = *node.src[0], &keys = *node.src[1], &values = *node.src[2];
    const ggml::Tensor *mask = node.src[3], *sinks = node.src[4];
    const bool is_plain = !sinks && parameter(node, 1) == 0 && parameter(node, 2) == 0;
    // A mask that is computed within the graph could change between layers.
    const bool is_masked = mask && mask->op == ggml::Op::NONE && mask->ne[2] == 1;
    const bool is_one_cache = keys.ne[3] == 1 && values.ne[3] == 1 && keys.ne[2] == values.ne[2];
    return is_plain && is_masked && is_one_cache && queries.type == Type::F32 &&
           keys.type == Type::F16 && values.type == Type::F16 && keys.ne[0] == values.ne[0] &&
           keys.ne[0] % 32 == 0;
}

bool Attention::compute(const ggml::Thread& thread, ggml::Tensor& node) {
    const int64_t width = node.ne[0], heads = node.ne[1];
    if (thread.index == 0) {
        if (planned_mask != node.src[3]) squads = plan_attention(node);
        planned_mask = node.src[3];
        for (size_t i = 0; squads && i < squads->size(); i++) {
            const size_t floats = (*squads)[i].visits.size() * heads * (width + PARTIAL_TAIL);
            partials.resize(std::max(partials.size(), floats));
        }
        dealer.dealt = 0;
    }
    wait_for_all(thread);
    if (!squads) return false;
    for (const Squad& squad : *squads) {
        const Layer layer{node, squad, partials.data()};
        dealer.take(thread, layer.readings(), [&](int64_t index) { layer.read(index); });
        wait_for_all(thread);
        if (thread.index == 0) dealer.dealt = 0;
        const int64_t results = squad.visits_of_token.size() * heads;
        const int64_t end = results * (thread.index + 1) / thread.count;
        for (int64_t i = results * thread.index / thread.count; i < end; i++) {
            layer.merge(i / heads, i % heads);
        }
        wait_for_all(thread);
    }
    return true;
}

}  // namespace kernels

// The matrix product, written once over the few operations in which instruction sets differ.
//
// `Isa` gives the vector types Ints, Words and Floats; TOKENS, as many as its registers hold sums
// for; and:
//   dot_bytes(sum, weights, inputs)  adds the products of unsigned and signed bytes. Where
//                                    SUMS_IN_WORDS, each half of a lane keeps its own sum.
//   scale(bytes, index)              one signed byte of each lane, in the form that...
//   scaled(sum, scale)               ...multiplies such a sum into a whole lane.
//   dot_words(sum, weights, inputs)  adds the products of signed words.
//   widen(halves), fma(a, b, c)
#pragma once

#include "paths.h"
#include "unrolling.h"

namespace kernels {
namespace {

// With more tokens than one tile holds, the first tile keeps what it unpacks for the others.
enum class Turn { ONLY, FIRST, LATER };

// Asks for weights before they are needed, at an even pace, so that memory is never idle.
struct Prefetcher {
    uintptr_t address, stride;

    template <int LINES>
    INLINE void next() {
        EACH(i, LINES) __builtin_prefetch(reinterpret_cast<const char*>(address) + 64 * i);
        address += stride;
    }
};

// One panel times N tokens.
template <class Isa, int N, Turn TURN>
struct Tile {
    using Ints = typename Isa::Ints;
    using Words = typename Isa::Words;
    using Floats = typename Isa::Floats;
    static constexpr int LANES = sizeof(Ints) / 4, PARTS = PANEL_ROWS / LANES;

    Floats (*results)[PARTS];
    Ints* unpacked;
    Prefetcher prefetcher;

    INLINE void add(const Q4K::Panel& panel, const Q4K::Input* inputs) {
        for (ptrdiff_t group = 0; group < 2; group++) {
            Ints totals[N][PARTS] = {};
            for (ptrdiff_t sub = group * 4; sub < group * 4 + 4; sub++) {
                Ints sums[N][PARTS] = {};
                prefetch<Q4K>();
                EACH(i, 8) {
                    const Stripe& stripe = panel.quants[sub * 4 + i / 2];
                    Ints weights[PARTS];
                    EACH(p, PARTS) weights[p] = keep(load(stripe, p) >> i % 2 * 4 & 0x0F0F0F0F);
                    add_bytes(sums, weights, inputs, sub * 32 + i * 4);
                }
                add_scaled(totals, sums, panel.scales[group], sub & 3);
            }
            EACH(p, PARTS) {
                const Ints even = keep(even_bytes(load(panel.mins[group], p)));
                const Ints odd = keep(odd_bytes(load(panel.mins[group], p)));
                const Floats step = Isa::widen(panel.step + p * LANES);
                const Floats min_step = -Isa::widen(panel.min_step + p * LANES);
                EACH(t, N) {
                    const int16_t* sums = inputs[t].sums[group];
                    Ints mins = Isa::dot_words(Ints{}, even, broadcast(sums));
                    mins = Isa::dot_words(mins, odd, broadcast(sums + 2));
                    const Floats sum = Isa::fma(real(mins), min_step, real(totals[t][p]) * step);
                    add_result(t, p, sum, inputs[t].step[group]);
                }
            }
        }
    }

    INLINE void add(const Q6K::Panel& panel, const Q6K::Input* inputs) {
        for (ptrdiff_t group = 0; group < 2; group++) {
            Ints totals[N][PARTS] = {};
            for (ptrdiff_t sub = group * 8; sub < group * 8 + 8; sub++) {
                // Words wrap on the way, but with the offset in them they end within range.
                Ints sums[N][PARTS];
                EACH(t, N)
                    EACH(p, PARTS) {
                        sums[t][p] = Isa::SUMS_IN_WORDS ? broadcast(inputs[t].half_offsets[sub])
                                                        : broadcast(&inputs[t].offsets[sub]);
                    }
                prefetch<Q6K>();
                EACH(i, 4) {
                    Ints weights[PARTS];
                    EACH(p, PARTS) weights[p] = keep(six_bits(panel.quants[sub], i, p));
                    add_bytes(sums, weights, inputs, sub * 16 + i * 4);
                }
                add_scaled(totals, sums, panel.scales[sub >> 2], sub & 3);
            }
            EACH(p, PARTS) {
                Floats step;
                __builtin_memcpy(&step, panel.step + p * LANES, sizeof step);
                EACH(t, N) add_result(t, p, real(totals[t][p]) * step, inputs[t].step[group]);
            }
        }
    }

    INLINE void add(const Q80::Panel& panel, const Q80::Input* inputs) {
        Ints sums[N][PARTS] = {};
        prefetch<Q80>();
        EACH(i, 16) {
            Ints weights[PARTS];
            EACH(p, PARTS) {
                const Ints bytes = load(panel.quants[i / 2], p);
                weights[p] = keep(i % 2 ? odd_bytes(bytes) : even_bytes(bytes));
            }
            EACH(t, N) {
                const Ints input = broadcast(inputs[t].quants + 2 * i);
                EACH(p, PARTS) sums[t][p] = pinned(Isa::dot_words(sums[t][p], weights[p], input));
            }
        }
        EACH(p, PARTS) {
            const Floats step = Isa::widen(panel.step + p * LANES);
            EACH(t, N) add_result(t, p, real(sums[t][p]) * step, inputs[t].step);
        }
    }

   private:
    // Enough for a sub-block, of which a tile with company need ask for only half.
    template <class Format>
    INLINE void prefetch() {
        constexpr int BYTES = sizeof(typename Format::Panel) / Format::SUB_BLOCKS;
        prefetcher.next<(BYTES - 1) / (TURN == Turn::ONLY ? 64 : 128) + 1>();
    }

    template <class Input>
    INLINE void add_bytes(Ints (&sums)[N][PARTS], const Ints (&weights)[PARTS], const Input* inputs,
                          ptrdiff_t column) {
        EACH(t, N) {
            const Ints input = broadcast(inputs[t].quants + column);
            EACH(p, PARTS) sums[t][p] = pinned(Isa::dot_bytes(sums[t][p], weights[p], input));
        }
    }

    INLINE void add_scaled(Ints (&totals)[N][PARTS], const Ints (&sums)[N][PARTS],
                           const Stripe& scales, int index) {
        EACH(p, PARTS) {
            const Ints scale = keep(Isa::scale(load(scales, p), index));
            EACH(t, N) totals[t][p] += Isa::scaled(sums[t][p], scale);
        }
    }

    INLINE void add_result(int token, int part, Floats sum, float step) {
        results[token][part] = Isa::fma(sum, step - Floats{}, results[token][part]);
    }

    // In a later turn the argument is not used, and so is never computed.
    INLINE Ints keep(Ints fresh) {
        if (TURN == Turn::LATER) return pinned(*unpacked++);
        if (TURN == Turn::FIRST) *unpacked++ = fresh;
        return pinned(fresh);
    }

    static INLINE Ints six_bits(const Stripe (&stripes)[3], int index, int part) {
        if (index < 3) return load(stripes[index], part) & 0x3F3F3F3F;
        return (load(stripes[0], part) >> 6 & 0x03030303) |
               (load(stripes[1], part) >> 4 & 0x0C0C0C0C) |
               (load(stripes[2], part) >> 2 & 0x30303030);
    }

    static INLINE Ints load(const Stripe& stripe, int part) {
        Ints lanes;
        __builtin_memcpy(&lanes, stripe.lanes[part * LANES], sizeof lanes);
        return lanes;
    }

    static INLINE Ints broadcast(const void* four_bytes) {
        int32_t lane;
        __builtin_memcpy(&lane, four_bytes, sizeof lane);
        return Ints{} + lane;
    }

    static INLINE Ints odd_bytes(Ints bytes) { return Ints(Words(bytes) >> 8); }
    static INLINE Ints even_bytes(Ints bytes) { return odd_bytes(bytes << 8); }
    static INLINE Floats real(Ints whole) { return __builtin_convertvector(whole, Floats); }

    // Compilers would reorder the sums, and then run out of registers.
    static INLINE Ints pinned(Ints value) {
        asm volatile("" : "+v"(value));
        return value;
    }
};

constexpr int PREFETCH_BYTES = 4096;
constexpr int PASS_TOKENS = 64;

template <class Isa, class Format>
struct Pass {
    static constexpr int PARTS = Tile<Isa, 1, Turn::ONLY>::PARTS;

    typename Isa::Floats results[PASS_TOKENS][PARTS];
    typename Isa::Ints unpacked[80 * PARTS];
    Prefetcher prefetcher;

    void add(const typename Format::Panel& panel, const typename Format::Input* inputs, int count) {
        prefetcher.address = reinterpret_cast<uintptr_t>(&panel) + PREFETCH_BYTES;
        if (count <= Isa::TOKENS) return add_up_to<Turn::ONLY>(panel, inputs, 0, count);
        add_tile<Isa::TOKENS, Turn::FIRST>(panel, inputs, 0);
        for (int token = Isa::TOKENS; token < count; token += Isa::TOKENS) {
            add_up_to<Turn::LATER>(panel, inputs, token, count - token);
        }
    }

    template <Turn TURN, int N = Isa::TOKENS>
    INLINE void add_up_to(const typename Format::Panel& panel, const typename Format::Input* inputs,
                          int token, int count) {
        if constexpr (N > 1) {
            if (count < N) return add_up_to<TURN, N - 1>(panel, inputs, token, count);
        }
        add_tile<N, TURN>(panel, inputs, token);
    }

    template <int N, Turn TURN>
    __attribute__((noinline)) void add_tile(const typename Format::Panel& panel,
                                            const typename Format::Input* inputs, int token) {
        Tile<Isa, N, TURN> tile{results + token, unpacked, prefetcher};
        tile.add(panel, inputs + token);
        prefetcher = tile.prefetcher;
    }
};

template <class Isa, class Format>
void multiply(const Product<Format>& product) {
    Pass<Isa, Format> pass;
    for (int64_t first = 0; first < product.tokens; first += PASS_TOKENS) {
        const int count =
            product.tokens - first < PASS_TOKENS ? product.tokens - first : PASS_TOKENS;
        const int calls = Format::SUB_BLOCKS * ((count - 1) / Isa::TOKENS + 1);
        pass.prefetcher.stride = (sizeof *product.panels - 1) / calls + 1;
        __builtin_memset(pass.results, 0, count * sizeof *pass.results);
        for (int64_t block = 0; block < product.blocks; block++) {
            pass.add(product.panels[block], product.inputs + block * product.tokens + first, count);
        }
        for (int token = 0; token < count; token++) {
            float* results = product.results + (first + token) * product.result_stride;
            if (product.rows == PANEL_ROWS) {  // A constant size needs no call.
                __builtin_memcpy(results, pass.results[token], sizeof *pass.results);
            } else {
                __builtin_memcpy(results, pass.results[token], product.rows * sizeof(float));
            }
        }
    }
}

template <class Isa>
constexpr Path path_of(const char* name) {
    return {name, multiply<Isa, Q4K>, multiply<Isa, Q6K>, multiply<Isa, Q80>};
}

}  // namespace
}  // namespace kernels

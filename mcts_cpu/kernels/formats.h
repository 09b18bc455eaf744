// How weights and activations lie in memory. Every instruction set reads the same layouts.
//
// A panel holds one block of columns for 16 rows. It is made of stripes, in which each row has a
// 32-bit lane of four columns, so a vector multiplies many rows by four broadcast activations and
// nothing is ever summed across lanes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernels {

constexpr int PANEL_ROWS = 16;

// Columns that share one activation scale. llama.cpp has 256, and so rounds more.
constexpr int GROUP = 128;

using Half = uint16_t;

struct Stripe {
    uint8_t lanes[PANEL_ROWS][4];
};

// weight = step * scale * quant - min_step * min, in sub-blocks of 32 columns.
struct Q4K {
    static constexpr int COLUMNS = 256, SUB_BLOCKS = 8;

    struct Block {
        Half step, min_step;
        uint8_t scales_and_mins[12];
        uint8_t quants[128];
    };
    struct Panel {
        Stripe quants[32];  // Of eight columns, the first four are the low nibbles.
        Stripe scales[2], mins[2];
        Half step[PANEL_ROWS], min_step[PANEL_ROWS];
    };
    struct Input {
        int8_t quants[COLUMNS];
        int16_t sums[2][4];  // Of each group's sub-blocks 0, 2, 1 and 3.
        float step[2];
    };
};

// weight = step * scale * (quant - 32), in sub-blocks of 16 columns.
struct Q6K {
    static constexpr int COLUMNS = 256, SUB_BLOCKS = 16;

    struct Block {
        uint8_t low[128], high[64];
        int8_t scales[16];
        Half step;
    };
    struct Panel {
        Stripe quants[16][3];  // The top two bits of the three hold the last four columns.
        Stripe scales[4];
        float step[PANEL_ROWS];
    };
    struct Input {
        int8_t quants[COLUMNS];
        int32_t offsets[16];          // -32 times each sub-block's sum.
        int16_t half_offsets[16][2];  // The same, split as the halves of a lane split the columns.
        float step[2];
    };
};

// weight = step * quant.
struct Q80 {
    static constexpr int COLUMNS = 32, SUB_BLOCKS = 1;

    struct Block {
        Half step;
        int8_t quants[COLUMNS];
    };
    struct Panel {
        Stripe quants[8];
        Half step[PANEL_ROWS];
    };
    // Products of two full bytes overflow 16 bits, so words cost no more than bytes would.
    struct Input {
        int16_t quants[COLUMNS];  // Each four columns in the order 0, 2, 1, 3.
        float step;
    };
};

// Copy a block of a GGUF file into one row of a panel.
void pack(const Q4K::Block& block, Q4K::Panel& panel, int row);
void pack(const Q6K::Block& block, Q6K::Panel& panel, int row);
void pack(const Q80::Block& block, Q80::Panel& panel, int row);

// The weights of one row of a panel.
void unpack(const Q4K::Panel& panel, int row, float* weights);
void unpack(const Q6K::Panel& panel, int row, float* weights);
void unpack(const Q80::Panel& panel, int row, float* weights);

// Round a block of one token's activations. A NaN or an infinity spoils its step.
void quantize(const float* values, Q4K::Input& input);
void quantize(const float* values, Q6K::Input& input);
void quantize(const float* values, Q80::Input& input);

}  // namespace kernels

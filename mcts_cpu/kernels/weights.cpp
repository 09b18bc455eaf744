// From the blocks of a GGUF file to panels, and from panels back to numbers.
#include <immintrin.h>

#include <cstring>

#include "formats.h"

namespace kernels {
namespace {

// Four neighbouring columns are handled at once, as the bytes of a lane.
constexpr uint32_t EACH_BYTE = 0x01010101;

uint32_t lane_at(const void* bytes) {
    uint32_t lane;
    std::memcpy(&lane, bytes, sizeof lane);
    return lane;
}

void set_lane(Stripe& stripe, int row, uint32_t lane) {
    std::memcpy(stripe.lanes[row], &lane, sizeof lane);
}

uint32_t bits(uint32_t lane, int first, int count) {
    return lane >> first & EACH_BYTE * ((1u << count) - 1);
}

}  // namespace

void pack(const Q4K::Block& block, Q4K::Panel& panel, int row) {
    for (int sub = 0; sub < 8; sub++) {
        for (int i = 0; i < 4; i++) {
            const uint8_t* quants = block.quants + sub / 2 * 32 + i * 8;
            const uint32_t low = bits(lane_at(quants), sub % 2 * 4, 4);
            const uint32_t high = bits(lane_at(quants + 4), sub % 2 * 4, 4);
            set_lane(panel.quants[sub * 4 + i], row, low | high << 4);
        }
    }
    const uint32_t scales = lane_at(block.scales_and_mins);
    const uint32_t mins = lane_at(block.scales_and_mins + 4);
    const uint32_t rest = lane_at(block.scales_and_mins + 8);
    set_lane(panel.scales[0], row, bits(scales, 0, 6));
    set_lane(panel.scales[1], row, bits(rest, 0, 4) | bits(scales, 6, 2) << 4);
    set_lane(panel.mins[0], row, bits(mins, 0, 6));
    set_lane(panel.mins[1], row, bits(rest, 4, 4) | bits(mins, 6, 2) << 4);
    panel.step[row] = block.step;
    panel.min_step[row] = block.min_step;
}

void pack(const Q6K::Block& block, Q6K::Panel& panel, int row) {
    const auto quants_at = [&](int column) {
        const int half = column / 128, at = column % 128;
        return bits(lane_at(block.low + half * 64 + at % 64), at / 64 * 4, 4) |
               bits(lane_at(block.high + half * 32 + at % 32), at / 32 * 2, 2) << 4;
    };
    for (int sub = 0; sub < 16; sub++) {
        const uint32_t last = quants_at(sub * 16 + 12);
        for (int i = 0; i < 3; i++) {
            const uint32_t lane = quants_at(sub * 16 + i * 4) | bits(last, 2 * i, 2) << 6;
            set_lane(panel.quants[sub][i], row, lane);
        }
    }
    for (int i = 0; i < 4; i++) set_lane(panel.scales[i], row, lane_at(block.scales + 4 * i));
    panel.step[row] = _cvtsh_ss(block.step);
}

void pack(const Q80::Block& block, Q80::Panel& panel, int row) {
    for (int i = 0; i < 8; i++) set_lane(panel.quants[i], row, lane_at(block.quants + 4 * i));
    panel.step[row] = block.step;
}

void unpack(const Q4K::Panel& panel, int row, float* weights) {
    const float step = _cvtsh_ss(panel.step[row]), min_step = _cvtsh_ss(panel.min_step[row]);
    for (int column = 0; column < Q4K::COLUMNS; column++) {
        const int sub = column / 32;
        const int quant = panel.quants[column / 8].lanes[row][column % 4] >> (column & 4) & 15;
        weights[column] = step * panel.scales[sub / 4].lanes[row][sub % 4] * quant -
                          min_step * panel.mins[sub / 4].lanes[row][sub % 4];
    }
}

void unpack(const Q6K::Panel& panel, int row, float* weights) {
    for (int column = 0; column < Q6K::COLUMNS; column++) {
        const int sub = column / 16, stripe = column % 16 / 4;
        const auto byte = [&](int i) { return panel.quants[sub][i].lanes[row][column % 4]; };
        const int quant =
            stripe < 3 ? byte(stripe) & 63 : byte(0) >> 6 | byte(1) >> 6 << 2 | byte(2) >> 6 << 4;
        const auto scale = static_cast<int8_t>(panel.scales[sub / 4].lanes[row][sub % 4]);
        weights[column] = panel.step[row] * scale * (quant - 32);
    }
}

void unpack(const Q80::Panel& panel, int row, float* weights) {
    for (int column = 0; column < Q80::COLUMNS; column++) {
        const auto quant = static_cast<int8_t>(panel.quants[column / 4].lanes[row][column % 4]);
        weights[column] = _cvtsh_ss(panel.step[row]) * quant;
    }
}

}  // namespace kernels

// Sorts the cells of the KV cache by which tokens of a batch attend to them.
//
// The cells of a prefix that sequences share then lie together, and are read once for them all.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ggml_layouts.h"

namespace kernels {

constexpr int SPAN_CELLS = 64;

// One token's view of one span.
struct Visit {
    int token;
    uint64_t visible;  // A bit for each of the span's cells.
};

struct Span {
    int32_t cells[SPAN_CELLS];  // A short span is filled up with its last cell.
    int first_visit, end_visit;
};

// Up to 32 neighbouring tokens of a batch.
struct Squad {
    int64_t first_token;
    std::vector<Span> spans;
    std::vector<Visit> visits;
    std::vector<std::vector<int>> visits_of_token;
};

// For a node of flash attention. Nothing if its mask does more than hide cells.
std::optional<std::vector<Squad>> plan_attention(const ggml::Tensor& node);

}  // namespace kernels

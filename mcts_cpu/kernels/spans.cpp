#include "spans.h"

#include <algorithm>
#include <utility>

namespace kernels {
namespace {

constexpr int SQUAD_TOKENS = 32;
constexpr uint16_t MINUS_INFINITY = 0xFC00;

using Readers = uint32_t;  // A bit for each token of a squad.

bool mark_readers(const ggml::Tensor& node, int64_t token, Readers bit,
                  std::vector<Readers>& readers) {
    const ggml::Tensor &queries = *node.src[0], &mask = *node.src[3], *lists = node.src[5];
    const int64_t sequence = token / queries.ne[1];
    const auto* biases = mask.at<uint16_t>(token % queries.ne[1], 0, sequence % mask.ne[3]);
    const int32_t* cells = lists ? lists->at<int32_t>(sequence) : nullptr;
    for (int64_t i = 0; i < (lists ? lists->ne[0] : int64_t(readers.size())); i++) {
        const int64_t cell = cells ? cells[i] : i;
        if (biases[i] == MINUS_INFINITY || cell < 0) continue;
        if (biases[i] != 0) return false;
        readers[cell] |= bit;
    }
    return true;
}

void cut_into_spans(const std::vector<Readers>& readers, Squad& squad) {
    std::vector<std::pair<Readers, int32_t>> sorted;
    for (size_t cell = 0; cell < readers.size(); cell++) {
        if (readers[cell]) sorted.emplace_back(readers[cell], cell);
    }
    std::sort(sorted.begin(), sorted.end());
    for (size_t first = 0; first < sorted.size(); first += SPAN_CELLS) {
        const size_t count = std::min<size_t>(SPAN_CELLS, sorted.size() - first);
        Span& span = squad.spans.emplace_back();
        for (size_t i = 0; i < SPAN_CELLS; i++) {
            span.cells[i] = sorted[first + std::min(i, count - 1)].second;
        }
        span.first_visit = squad.visits.size();
        for (int token = 0; token < int(squad.visits_of_token.size()); token++) {
            uint64_t visible = 0;
            for (size_t i = 0; i < count; i++) {
                visible |= uint64_t(sorted[first + i].first >> token & 1) << i;
            }
            if (!visible) continue;
            squad.visits_of_token[token].push_back(squad.visits.size());
            squad.visits.push_back({token, visible});
        }
        span.end_visit = squad.visits.size();
    }
}

}  // namespace

std::optional<std::vector<Squad>> plan_attention(const ggml::Tensor& node) {
    const int64_t tokens = node.src[0]->ne[1] * node.src[0]->ne[3];
    std::vector<Squad> squads;
    for (int64_t first = 0; first < tokens; first += SQUAD_TOKENS) {
        const int count = std::min<int64_t>(SQUAD_TOKENS, tokens - first);
        std::vector<Readers> readers(node.src[1]->ne[1]);
        for (int token = 0; token < count; token++) {
            if (!mark_readers(node, first + token, Readers{1} << token, readers)) return {};
        }
        Squad& squad = squads.emplace_back();
        squad.first_token = first;
        squad.visits_of_token.resize(count);
        cut_into_spans(readers, squad);
    }
    return squads;
}

}  // namespace kernels

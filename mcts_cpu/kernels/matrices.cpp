#include "matrices.h"

#include <cstring>
#include <new>

#include "teamwork.h"

namespace kernels {
namespace {

// A matrix is a list of bands of 16 rows, and a band a list of panels.
template <class F>
struct Matrix {
    using Format = F;
    using Panel = typename F::Panel;

    explicit Matrix(const ggml::Tensor& weights)
        : rows(weights.ne[1]),
          bands((rows + PANEL_ROWS - 1) / PANEL_ROWS),
          blocks(weights.ne[0] / F::COLUMNS),
          panels(reinterpret_cast<Panel*>(weights.data)) {}

    Panel* band(int64_t index) const { return panels + index * blocks; }

    int64_t rows, bands, blocks;
    Panel* panels;
};

template <class Visit>
auto as_matrix(const ggml::Tensor& weights, Visit visit) {
    if (weights.type == ggml::Type::Q4_K) return visit(Matrix<Q4K>(weights));
    if (weights.type == ggml::Type::Q6_K) return visit(Matrix<Q6K>(weights));
    return visit(Matrix<Q80>(weights));
}

template <class Format>
void multiply(const Path& path, const ggml::Thread& thread, const Matrix<Format>& matrix,
              ggml::Tensor& node) {
    const ggml::Tensor& activations = *node.src[1];
    const int64_t tokens = activations.rows(), blocks = matrix.blocks;
    char* work = thread.work + -reinterpret_cast<uintptr_t>(thread.work) % alignof(Dealer);
    auto* inputs = reinterpret_cast<typename Format::Input*>(work + sizeof(Dealer));
    if (thread.index == 0) new (work) Dealer;

    const int64_t end = blocks * (thread.index + 1) / thread.count;
    for (int64_t token = 0; token < tokens; token++) {
        const float* values = activations.row<float>(token);
        for (int64_t block = blocks * thread.index / thread.count; block < end; block++) {
            quantize(values + block * Format::COLUMNS, inputs[block * tokens + token]);
        }
    }
    wait_for_all(thread);

    reinterpret_cast<Dealer*>(work)->take(thread, matrix.bands, [&](int64_t band) {
        const int rows = std::min<int64_t>(PANEL_ROWS, matrix.rows - band * PANEL_ROWS);
        float* results = node.at<float>(0) + band * PANEL_ROWS;
        path.multiply(
            Product<Format>{matrix.band(band), inputs, blocks, tokens, results, matrix.rows, rows});
    });
}

}  // namespace

bool can_pack(const ggml::Tensor& weights) {
    using ggml::Type;
    const auto type = weights.type;
    const bool is_known = type == Type::Q4_K || type == Type::Q6_K || type == Type::Q8_0;
    return is_known && weights.rows() == weights.ne[1] && !weights.view_src;
}

size_t packed_size(const ggml::Tensor& weights) {
    return as_matrix(weights, [](auto matrix) -> size_t {
        return matrix.bands * matrix.blocks * sizeof *matrix.panels;
    });
}

void pack_matrix(ggml::Tensor& weights, const void* blocks) {
    as_matrix(weights, [&](auto matrix) {
        auto* next = static_cast<const typename decltype(matrix)::Format::Block*>(blocks);
        std::memset(matrix.band(matrix.bands - 1), 0, matrix.blocks * sizeof *matrix.panels);
        for (int64_t row = 0; row < matrix.rows; row++) {
            for (int64_t block = 0; block < matrix.blocks; block++) {
                pack(*next++, matrix.band(row / PANEL_ROWS)[block], row % PANEL_ROWS);
            }
        }
    });
}

size_t product_work_size(const ggml::Tensor& node) {
    return as_matrix(*node.src[0], [&](auto matrix) -> size_t {
        using Input = typename decltype(matrix)::Format::Input;
        return alignof(Dealer) + sizeof(Dealer) + matrix.blocks * node.rows() * sizeof(Input);
    });
}

void compute_product(const Path& path, const ggml::Thread& thread, ggml::Tensor& node) {
    as_matrix(*node.src[0], [&](auto matrix) { multiply(path, thread, matrix, node); });
}

void compute_rows(const ggml::Thread& thread, ggml::Tensor& node) {
    as_matrix(*node.src[0], [&](auto matrix) {
        const ggml::Tensor& wanted = *node.src[1];
        for (int64_t i = thread.index; i < wanted.ne[0]; i += thread.count) {
            const int32_t row = *reinterpret_cast<const int32_t*>(wanted.data + i * wanted.nb[0]);
            for (int64_t block = 0; block < matrix.blocks; block++) {
                unpack(matrix.band(row / PANEL_ROWS)[block], row % PANEL_ROWS,
                       node.at<float>(i) + block * decltype(matrix)::Format::COLUMNS);
            }
        }
    });
}

}  // namespace kernels

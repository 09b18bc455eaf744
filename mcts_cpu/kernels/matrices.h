// The nodes of a graph that read weights which are kept in panels.
#pragma once

#include "ggml_layouts.h"
#include "paths.h"

namespace kernels {

bool can_pack(const ggml::Tensor& weights);
size_t packed_size(const ggml::Tensor& weights);
void pack_matrix(ggml::Tensor& weights, const void* blocks);

size_t product_work_size(const ggml::Tensor& node);
void compute_product(const Path& path, const ggml::Thread& thread, ggml::Tensor& node);

// Looks embeddings up, so that a model whose output layer is its embeddings holds them once.
void compute_rows(const ggml::Thread& thread, ggml::Tensor& node);

}  // namespace kernels

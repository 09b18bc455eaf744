// How ggml's threads divide a node. No result depends on who does what.
#pragma once

#include <algorithm>
#include <atomic>

#include "ggml_layouts.h"

namespace kernels {

inline void wait_for_all(const ggml::Thread& thread) { ggml::functions.barrier(thread.pool); }

// Hands out runs of items, ever shorter, so that threads stream memory and still end together.
struct alignas(64) Dealer {
    std::atomic<int64_t> dealt{0};

    template <class Work>
    void take(const ggml::Thread& thread, int64_t items, Work work) {
        for (int64_t first = dealt.load(); first < items;) {
            const int64_t end = first + std::max<int64_t>(1, (items - first) / (2 * thread.count));
            if (!dealt.compare_exchange_weak(first, end)) continue;
            while (first < end) work(first++);
        }
    }
};

}  // namespace kernels

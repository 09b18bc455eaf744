// Flash attention that reads a key or a value once for all the heads and tokens that want it.
#pragma once

#include "spans.h"
#include "teamwork.h"

namespace kernels {

// What lasts from one layer to the next, for one graph at a time.
class Attention {
   public:
    static bool covers(const ggml::Tensor& node);

    // Before each run of a graph, since its mask will have changed.
    void forget() { planned_mask = nullptr; }

    // False, in every thread, if the node must be left to ggml after all.
    bool compute(const ggml::Thread& thread, ggml::Tensor& node);

   private:
    const ggml::Tensor* planned_mask = nullptr;
    std::optional<std::vector<Squad>> squads;
    std::vector<float> partials;
    Dealer dealer;
};

}  // namespace kernels

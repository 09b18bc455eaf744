// Which instruction sets this processor has, and which of them is fastest.
#include "paths.h"

#include <cpuid.h>

#include <algorithm>
#include <chrono>
#include <map>

namespace kernels {
namespace {

std::vector<const Path*> supported_paths() {
    std::vector<const Path*> paths{&AVX2};
#if HAS_AVX_VNNI
    unsigned features = 0, unused;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
    if (features & bit_AVXVNNI) paths.push_back(&AVX_VNNI);
#endif
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni")) {
        paths.push_back(&AVX512_VNNI);
    }
    return paths;
}

double seconds_for_a_product(const Path& path) {
    constexpr int BLOCKS = 8, TOKENS = 16;
    const std::vector<Q4K::Panel> panels(BLOCKS);
    const std::vector<Q4K::Input> inputs(BLOCKS * TOKENS);
    float results[TOKENS * PANEL_ROWS];
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < 50; repeat++) {
        path.q4k({panels.data(), inputs.data(), BLOCKS, TOKENS, results, PANEL_ROWS, PANEL_ROWS});
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<const Path*> fastest_first(std::vector<const Path*> paths) {
    std::map<const Path*, double> best;
    for (int round = 0; round < 10; round++) {
        for (const Path* path : paths) {
            const double seconds = seconds_for_a_product(*path);
            best[path] = round ? std::min(best[path], seconds) : seconds;
        }
    }
    std::sort(paths.begin(), paths.end(), [&](auto a, auto b) { return best[a] < best[b]; });
    return paths;
}

}  // namespace

const std::vector<const Path*>& usable_paths() {
    static const auto paths = fastest_first(supported_paths());
    return paths;
}

}  // namespace kernels

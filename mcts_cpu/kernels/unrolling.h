// Sums stay in registers only if every loop over them is unrolled and every helper inlined.
#pragma once

#define INLINE inline __attribute__((always_inline))
#define EACH(index, count) \
    _Pragma("GCC unroll 16") for (ptrdiff_t index = 0; index < (count); index++)

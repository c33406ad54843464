/* A package can reach an older processor than the one it was built for. This says so as the
 * program or the shared library loads, before any other constructor and the first illegal
 * instruction. */
#include <stdio.h>
#include <stdlib.h>

#include "knitsim/status.h"

void ks_require_processor(void);

#ifdef __AVX2__
__attribute__((constructor(101), target("no-avx"))) void ks_require_processor(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        (void)fputs("knitsim: error: this build needs a processor with AVX2 and FMA. Build it from "
                    "source with -DKNITSIM_SIMD=portable\n",
                    stderr);
        _Exit(KS_BAD_INPUT);
    }
}
#else
void ks_require_processor(void) {}
#endif

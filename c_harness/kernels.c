/* The table of kernels, from the list in contracts.h. */
#include "harness.h"

#ifdef __ARM_ARCH_7EM__
#define CALL(name, result, left, right) checked_call(result, left, right, (void (*)(void))name)
#else
#define CALL(name, result, left, right) name(result, left, right)
#endif

/* Calling a kernel through a pointer of another type would be undefined, so each gets a wrapper. */
#define WRAPPER(name, ...)                                                                         \
    static void name##_untyped(void *result, const void *left, const void *right) {                \
        CALL(name, result, left, right);                                                           \
    }
#define ENTRY(name, ...) {#name, name##_untyped, __VA_ARGS__},

KERNELS(WRAPPER)

const struct kernel kernels[] = {KERNELS(ENTRY)};
const size_t kernel_count = COUNT(kernels);

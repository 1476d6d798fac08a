/* Counts each kernel's cycles with Linux's performance counters.
 *
 * It prints one number for each kernel, or the reason why it cannot count and exits with status 1.
 */
#define _DEFAULT_SOURCE

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness.h"

/* Reading the counter is a system call, which disturbs the caches: a batch spreads that thin. */
#define BATCH 32
#define SAMPLES 101

static int open_counter(void) {
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .pinned = 1, /* never shared in turns with other events, which would count too few */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0UL);
    if (counter < 0) {
        perror(errno == EACCES || errno == EPERM
                   ? "perf_event_open is refused (see sysctl kernel.perf_event_paranoid)"
                   : "perf_event_open offers no cycle counter here");
        exit(1);
    }
    return counter;
}

static int64_t read_counter(int counter) {
    int64_t cycles;
    if (read(counter, &cycles, sizeof cycles) != (ssize_t)sizeof cycles) {
        fputs("the cycle counter cannot be read\n", stderr);
        exit(1);
    }
    return cycles;
}

static int ascending(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

/* The median cycles for this many calls. Kernels take constant time, so zeros do as operands. */
static int64_t median(int counter, const struct kernel *kernel, int calls) {
    static int16_t result[DEGREE], left[DEGREE], right[DEGREE];
    int64_t samples[SAMPLES];

    for (int i = 0; i < SAMPLES; i++) {
        int64_t before = read_counter(counter);
        for (int call = 0; call < calls; call++)
            kernel->call(result, left, right);
        samples[i] = read_counter(counter) - before;
    }
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    return samples[SAMPLES / 2];
}

int main(void) {
    int counter = open_counter();
    for (size_t i = 0; i < kernel_count; i++) {
        int64_t cycles = median(counter, &kernels[i], BATCH) - median(counter, &kernels[i], 0);
        if (cycles <= 0) {
            /* As on the other kind of core, where a chip has two. */
            fputs("the cycle counter does not advance\n", stderr);
            return 1;
        }
        printf("%lld\n", (long long)((cycles + BATCH / 2) / BATCH));
    }
    return 0;
}

/* The harness on qemu's mps2-an386, a Cortex-M4 board. It talks to the host by semihosting, and
 * its memory protection unit makes the guards.
 *
 * Link .vectors at 0, the code after it, and the data at 0x20000000. qemu's loader fills in .data
 * and .bss.
 */
#include "../harness.h"

/* From the Armv7-M Architecture Reference Manual, B3.2 and B3.5. */
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CFSR REGISTER(0xE000ED28)
#define MMFAR REGISTER(0xE000ED34)
#define CPACR REGISTER(0xE000ED88)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RNR REGISTER(0xE000ED98)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)

#define MMFAR_VALID (1u << 7)
#define UNALIGNED (1u << 24)
#define FPU_ON (0xFu << 20)
#define MPU_ON_OVER_DEFAULT_MAP 5u
#define NORMAL_MEMORY (1u << 17)

enum permission { NONE = 0, READ_AND_WRITE = 3, READ = 6 };
enum semihosting { WRITE_CHARACTER = 0x03, EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

#define CODE_SIZE (4u << 20)
#define STACK_TOP 0x20400000u
/* All forbidden, but for the second REGION of every four. */
#define POOL 0x21000000u
#define POOL_SIZE (16u * REGION)

/* Where windows overlap, the later one counts. */
enum window { CODE_WINDOW, POOL_WINDOW, FIRST_REGION_WINDOW };

static void synchronise(void) { __asm__ volatile("dsb\nisb" : : : "memory"); }

static void set_window(uint32_t window, uint32_t start, uint32_t size, enum permission permission) {
    uint32_t size_field = (uint32_t)__builtin_ctz(size) - 1;
    MPU_RNR = window;
    MPU_RBAR = start;
    MPU_RASR = (uint32_t)permission << 24 | NORMAL_MEMORY | size_field << 1 | 1;
    synchronise();
}

static void ask_host(enum semihosting operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt #0xab" : "+r"(r0) : "r"(r1) : "memory");
}

unsigned char *platform_guarded_region(void) {
    static uint32_t given;
    return (unsigned char *)(POOL + (4 * given++ + 1) * REGION);
}

void platform_protect(unsigned char *region, enum access access) {
    uint32_t start = (uint32_t)region, index = (start - POOL) / (4 * REGION);
    set_window(FIRST_REGION_WINDOW + index, start, REGION,
               access == READ_WRITE ? READ_AND_WRITE : READ);
}

void platform_write(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        ask_host(WRITE_CHARACTER, &text[i]);
}

void platform_exit(int status) {
    const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)status};
    ask_host(EXIT_EXTENDED, reason);
}

void on_reset(void);

void on_reset(void) {
    CPACR |= FPU_ON;
    set_window(CODE_WINDOW, 0, CODE_SIZE, READ);
    set_window(POOL_WINDOW, POOL, POOL_SIZE, NONE);
    MPU_CTRL = MPU_ON_OVER_DEFAULT_MAP;
    synchronise();
    harness_run();
    platform_exit(0);
}

/* No other handler is enabled, so every fault comes here. */
static void on_hard_fault(void) {
    if (CFSR & MMFAR_VALID)
        harness_fault(MMFAR);
    else if (CFSR & UNALIGNED)
        harness_reject("a misaligned access by an instruction that needs a multiple of %d", 4);
    else
        harness_reject("stopped by a fault, with %d in CFSR", (int32_t)CFSR);
}

static const struct {
    uint32_t stack;
    void (*reset)(void), (*non_maskable_interrupt)(void), (*hard_fault)(void);
} vectors __attribute__((section(".vectors"), used)) = {STACK_TOP, on_reset, on_hard_fault,
                                                        on_hard_fault};

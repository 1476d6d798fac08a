/* The harness with no operating system. The emulator answers its supervisor calls, and calls
 * harness_run and, after a forbidden access, harness_fault. */
#include "../harness.h"

/* As in the emulator's Service. */
enum service { EXIT, WRITE, MAP, PROTECT };

#ifdef __aarch64__
#define ARGUMENT(number) __asm__("x" #number)
#else
#define ARGUMENT(number) __asm__("r" #number)
#endif

static uintptr_t request(enum service service, uintptr_t first, uintptr_t second, uintptr_t third) {
    register uintptr_t a0 ARGUMENT(0) = service;
    register uintptr_t a1 ARGUMENT(1) = first;
    register uintptr_t a2 ARGUMENT(2) = second;
    register uintptr_t a3 ARGUMENT(3) = third;
    __asm__ volatile("svc #0" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3) : "memory");
    return a0;
}

unsigned char *platform_guarded_region(void) { return (unsigned char *)request(MAP, REGION, 0, 0); }

void platform_protect(unsigned char *region, enum access access) {
    request(PROTECT, (uintptr_t)region, REGION, access == READ_WRITE);
}

void platform_write(const char *text, size_t length) { request(WRITE, (uintptr_t)text, length, 0); }

void platform_exit(int status) { request(EXIT, (uintptr_t)status, 0, 0); }

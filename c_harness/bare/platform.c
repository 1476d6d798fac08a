/* The harness with no operating system. The emulator answers its supervisor calls, and calls
 * harness_run and, after a forbidden access, harness_fault. */
#include "../harness.h"

/* As in the emulator's Service. */
enum service { EXIT, WRITE, MAP, PROTECT };

static uintptr_t request(enum service service, uintptr_t first, uintptr_t second, uintptr_t third) {
    register uintptr_t x0 __asm__("x0") = service;
    register uintptr_t x1 __asm__("x1") = first;
    register uintptr_t x2 __asm__("x2") = second;
    register uintptr_t x3 __asm__("x3") = third;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}

unsigned char *platform_guarded_region(void) { return (unsigned char *)request(MAP, REGION, 0, 0); }

void platform_protect(unsigned char *region, enum access access) {
    request(PROTECT, (uintptr_t)region, REGION, access == READ_WRITE);
}

void platform_write(const char *text, size_t length) { request(WRITE, (uintptr_t)text, length, 0); }

void platform_exit(int status) { request(EXIT, (uintptr_t)status, 0, 0); }

/* The harness as a program for Linux or macOS. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

static void require(int success, const char *call) {
    if (!success) {
        perror(call);
        platform_exit(2);
    }
}

unsigned char *platform_guarded_region(void) {
    unsigned char *guard = mmap(NULL, 3 * REGION, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    require(guard != MAP_FAILED, "mmap");
    return guard + REGION;
}

void platform_protect(unsigned char *region, enum access access) {
    int protection = access == READ_WRITE ? PROT_READ | PROT_WRITE : PROT_READ;
    require(mprotect(region, REGION, protection) == 0, "mprotect");
}

void platform_write(const char *text, size_t length) {
    require(write(STDOUT_FILENO, text, length) == (ssize_t)length, "write");
}

void platform_exit(int status) { _exit(status); }

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)number;
    (void)context;
    harness_fault((uintptr_t)fault->si_addr);
}

int main(void) {
    static struct sigaction action;
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    require(sigaction(SIGSEGV, &action, NULL) == 0, "sigaction");
    require(sigaction(SIGBUS, &action, NULL) == 0, "sigaction"); /* as macOS reports it */
    harness_run();
    return 0;
}

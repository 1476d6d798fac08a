/* What a KEM needs around it in the emulator. gen/kem/emulated.py answers the supervisor calls. */
#include <stddef.h>
#include <stdint.h>

/* The arguments are still in their registers, and the emulator knows the function by its address. */
#ifdef __aarch64__
#define RETURN "ret"
#else
#define RETURN "bx lr"
#endif
#define SERVED(name)                                                                               \
    __asm__(".text\n.balign 4\n.global " #name "\n.type " #name ", %function\n" #name ":\n"        \
            "svc 0\n" RETURN "\n.size " #name ", . - " #name)

SERVED(ntrugen_randombytes);
SERVED(ntrugen_sha512);
SERVED(ntrugen_sha3_256);
SERVED(ntrugen_aes256_ctr);

/*
 * These move a vector at a time, as a C library's do, since their cycles count. The empty asm keeps
 * the compiler from turning a loop into a call to its own function.
 */
typedef uint8_t block __attribute__((vector_size(16), aligned(1), may_alias));
#define OPAQUE(value) __asm__("" : "+r"(value))

void *memcpy(void *to, const void *from, size_t length);
void *memset(void *to, int value, size_t length);

void *memcpy(void *to, const void *from, size_t length) {
    uint8_t *next = to;
    const uint8_t *source = from;
    for (; length >= sizeof(block); length -= sizeof(block)) {
        *(block *)next = *(const block *)source;
        next += sizeof(block), source += sizeof(block);
        OPAQUE(next);
    }
    while (length--) {
        *next++ = *source++;
        OPAQUE(next);
    }
    return to;
}

void *memset(void *to, int value, size_t length) {
    const block values = (block){0} + (uint8_t)value;
    uint8_t *next = to;
    for (; length >= sizeof(block); length -= sizeof(block)) {
        *(block *)next = values;
        next += sizeof(block);
        OPAQUE(next);
    }
    while (length--) {
        *next++ = (uint8_t)value;
        OPAQUE(next);
    }
    return to;
}

/* One exchange on the board model. Its primitives replay a tape, and check what they are asked. */
#include <string.h>

#include "harness.h"
#include "tape.h"

enum status { RIGHT, OTHER_QUESTION, OTHER_RESULT, FAULT };

static const uint8_t *next = tape;

static void expect(const uint8_t *bytes, size_t length, enum status otherwise) {
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != *next++)
            platform_exit(otherwise);
}

static void replay(uint8_t *out, size_t length, const uint8_t *in, size_t in_length) {
    expect(in, in_length, OTHER_QUESTION);
    memcpy(out, next, length);
    next += length;
}

void ntrugen_randombytes(uint8_t *out, size_t length) { replay(out, length, NULL, 0); }
void ntrugen_sha512(uint8_t *out, const uint8_t *in, size_t length) { replay(out, 64, in, length); }
void ntrugen_sha3_256(uint8_t *out, const uint8_t *in, size_t length) { replay(out, 32, in, length); }
void ntrugen_aes256_ctr(uint8_t *out, size_t length, const uint8_t *key) { replay(out, length, key, 32); }

/* A result starts at an odd address, as one in a packet may. */
#define BYTES(name, kind)                                                                          \
    static uint8_t name##_room[KEM(kind##_BYTES) + 1] __attribute__((aligned(4)));                 \
    uint8_t *const name = name##_room + 1
#define RESULT(name) expect(name, sizeof name##_room - 1, OTHER_RESULT)

void harness_run(void) {
    BYTES(pk, PUBLIC_KEY);
    BYTES(sk, SECRET_KEY);
    BYTES(ct, CIPHERTEXT);
    BYTES(sent, SHARED_SECRET);
    BYTES(received, SHARED_SECRET);
    KEM(keypair)(pk, sk);
    KEM(enc)(ct, sent, pk);
    KEM(dec)(received, ct, sk);
    RESULT(pk), RESULT(sk), RESULT(ct), RESULT(sent), RESULT(received);
}

void harness_fault(uintptr_t address) { (void)address, platform_exit(FAULT); }
void harness_reject(const char *format, int32_t number) { (void)format, (void)number, platform_exit(FAULT); }

/* The right answer, by the definition. It shares nothing with the generator. */
#include "harness.h"

static const struct term {
    int exponent;
    int32_t coefficient;
} modulus[] = MODULUS;

int32_t residue(int64_t value, int32_t q, int32_t low) {
    return low + (int32_t)(((value - low) % q + q) % q);
}

void schoolbook(const struct kernel *kernel, polynomial product, const polynomial left,
                const polynomial right) {
    static int64_t full[2 * DEGREE - 1];

    for (int k = 0; k < 2 * DEGREE - 1; k++) {
        int first = k < DEGREE ? 0 : k - DEGREE + 1;
        int last = k < DEGREE ? k : DEGREE - 1;
        int64_t sum = 0;
        for (int i = first; i <= last; i++)
            sum += (int64_t)left[i] * right[k - i];
        full[k] = sum;
    }
    /* Long division by the monic modulus. */
    for (int k = 2 * DEGREE - 2; k >= DEGREE; k--) {
        int64_t quotient = full[k] % kernel->q;
        for (size_t t = 0; t < COUNT(modulus); t++)
            full[k - DEGREE + modulus[t].exponent] -= quotient * modulus[t].coefficient;
    }
    for (int k = 0; k < DEGREE; k++)
        product[k] = residue(full[k], kernel->q, kernel->result.low);
}

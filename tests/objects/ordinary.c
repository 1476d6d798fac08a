/* Products modulo x^N - x - 1 as people write them. Each function is right, for q = 4591 or 3. */
#include <stdint.h>

#ifndef N
#define N 8
#endif
#define Q 4591
#define HALF (Q / 2)
#define EACH(i, count) for (int i = 0; i < (count); i++)

/* `step` may reduce after each sum, and `finish` gives the centred residue. */
#define PRODUCT(name, element, sum, step, finish)                                                  \
  void name(element *h, const element *f, const element *g) {                                      \
    sum s[2 * N];                                                                                  \
    EACH(i, 2 * N) s[i] = 0;                                                                       \
    EACH(i, N) EACH(j, N) s[i + j] = (sum)step(s[i + j] + f[i] * g[j]);                            \
    EACH(i, N - 1) s[i] = (sum)step(s[i] + s[i + N]), s[i + 1] = (sum)step(s[i + 1] + s[i + N]);   \
    EACH(i, N) h[i] = (element)finish(s[i]);                                                       \
  }
#define SAME(x) (x)
#define INLINE static inline __attribute__((always_inline))

/* Corrections. The first takes -Q..Q, and the others 0..Q - 1. */
INLINE int32_t by_conditions(int32_t r) { r -= r > HALF ? Q : 0; return r + (r < -HALF ? Q : 0); }
INLINE int32_t by_sign(int32_t r) { return r - (Q & (HALF - r) >> 31); }
INLINE int32_t by_top_bit(uint32_t r) { return (int32_t)(r - Q * ((HALF - r) >> 31)); }

INLINE int32_t signed32(int32_t x) { return by_conditions(x % Q); }
INLINE int32_t signed64(int64_t x) { return by_conditions((int32_t)(x % Q)); }
INLINE int32_t twice(int32_t x) { return by_sign((x % Q + Q) % Q); }
INLINE int32_t if_negative(int32_t x) { x %= Q; return by_top_bit((uint32_t)(x + (Q & x >> 31))); }
INLINE int32_t unsigned32(int32_t x) { return (int32_t)(((uint32_t)x + 600000u * Q + HALF) % Q) - HALF; }
INLINE int32_t unsigned64(int64_t x) { return (int32_t)((uint64_t)(x + ((int64_t)Q << 40) + HALF) % Q) - HALF; }
INLINE int32_t only_percent(int32_t x) { return x % Q; }
INLINE int32_t rounded(int32_t x) { return x - Q * (int32_t)((x * 935519ll + (1ll << 31)) >> 32); }
/* Its factor is a prime, and yet no modulus. */
INLINE int32_t by_a_prime(int32_t x) { return by_conditions(x - Q * (int32_t)((x * 935513ll + (1ll << 31)) >> 32)); }
INLINE int32_t then_corrected(int32_t x) { return by_conditions(rounded(x)); }
INLINE int32_t in_steps(int32_t x) {
  x -= Q * ((x >> 12) * 3654 >> 12);
  x -= Q * (228 * x >> 20);
  return x - Q * ((58470 * x + (1 << 27)) >> 28);
}
/* A wide correction, and then unsigned steps that each come out a little short. */
INLINE int32_t from_below(int32_t x) {
  uint32_t r = (uint32_t)(x + (x >> 31 & Q << 16));
  EACH(step, 2) r -= Q * (uint32_t)((uint64_t)r * (0x80000000u / Q) >> 31);
  r -= Q;
  return by_sign((int32_t)(r + (Q & -(r >> 31))));
}
INLINE int32_t montgomery(int32_t x) { return (x - (int16_t)((uint32_t)x * 15631u) * Q) >> 16; }
INLINE int32_t there_and_back(int32_t x) { return by_conditions(montgomery(montgomery(x) * -433)); }

PRODUCT(signed32_mul, int16_t, int32_t, SAME, signed32)
PRODUCT(signed64_mul, int16_t, int64_t, SAME, signed64)
PRODUCT(twice_mul, int16_t, int32_t, SAME, twice)
PRODUCT(if_negative_mul, int16_t, int32_t, SAME, if_negative)
PRODUCT(unsigned32_mul, int16_t, int32_t, SAME, unsigned32)
PRODUCT(unsigned64_mul, int16_t, int64_t, SAME, unsigned64)
PRODUCT(by_a_prime_mul, int16_t, int32_t, SAME, by_a_prime)
PRODUCT(in_steps_mul, int16_t, int32_t, SAME, in_steps)
PRODUCT(from_below_mul, int16_t, int32_t, SAME, from_below)
PRODUCT(montgomery_mul, int16_t, int32_t, SAME, there_and_back)
PRODUCT(each_percent_mul, int16_t, int16_t, only_percent, by_conditions)
PRODUCT(each_centred_mul, int16_t, int16_t, signed32, SAME)
PRODUCT(each_unsigned_mul, int16_t, int32_t, unsigned32, SAME)
PRODUCT(each_corrected_mul, int16_t, int32_t, then_corrected, SAME)
PRODUCT(each_long_mul, int16_t, int64_t, signed64, SAME)

INLINE int32_t third(int32_t x) { return x - 3 * ((10923 * x + 16384) >> 15); }
INLINE int32_t percent3(int32_t x) { return (x % 3 + 4) % 3 - 1; }

PRODUCT(third_mul3, int8_t, int16_t, SAME, third)
PRODUCT(percent_mul3, int8_t, int32_t, SAME, percent3)
PRODUCT(each_third_mul3, int8_t, int8_t, third, SAME)
PRODUCT(each_percent_mul3, int8_t, int8_t, percent3, SAME)

/* Modulo 3 by way of Q. Montgomery's products take two high halves. 12189 / Q is -1/5 modulo 2^16,
   so those low products never wrap, and the product by 1719 undoes them. No register holds a centred
   coefficient of f: each sum takes its two parts separately. At the end, a shift makes one lane of the residue. */
INLINE int32_t hidden(int32_t x) { __asm__("" : "+r"(x)); return x; }
INLINE int32_t times(int32_t x, int32_t by) { return (x * by >> 16) - ((int16_t)((uint32_t)(x * by) * 15631u) * Q >> 16); }
INLINE int32_t turns(int32_t x) { return hidden((10923 * x + 16384) >> 15); }
INLINE int32_t centred_sum(int32_t x, int32_t y) { return hidden(x + y) - 3 * hidden(turns(x) + turns(y)); }

void halves_mul3(int8_t *h, const int8_t *f, const int8_t *g) {
  int32_t a[N + 1] = {0}, b[N], s[2 * N] = {0};
  EACH(i, N) a[i] = centred_sum(f[i], i ? f[i - 1] : 0), b[i] = times(third(g[i]), 1719);
  EACH(i, N) a[i] -= i ? a[i - 1] : 0;
  EACH(i, N) a[i] = times(a[i] + 5 * a[i + 1], 12189) - 5 * times(a[i + 1], 12189);
  EACH(i, N) EACH(j, N) s[i + j] += a[i] * b[j];
  EACH(i, N - 1) s[i] += s[i + N], s[i + 1] += s[i + N];
  EACH(i, N) h[i] = (int8_t)third(hidden(4 * unsigned32(s[i])) >> 2);
}

/* Modulo 2048, for N = 8: Toom's method on quarters, at 0, 1, -1, 2, -2, 3 and infinity. It divides by
   8 twice in a row, and is right only because the bits that the first division spoils cancel. */
void toom_mul(uint16_t *r, const uint16_t *a, const uint16_t *b) {
  static const int points[6] = {0, 1, -1, 2, -2, 3};
  uint16_t at[7][3] = {{0}}, s[16] = {0};
  EACH(p, 7) EACH(i, 2) EACH(j, 2) {
    uint32_t x = a[6 + i], y = b[6 + j];
    for (int k = 2; p < 6 && k >= 0; k--) x = x * points[p] + a[2 * k + i], y = y * points[p] + b[2 * k + j];
    at[p][i + j] += (uint16_t)(x * y);
  }
  EACH(i, 3) {
    const uint32_t c0 = at[0][i], c6 = at[6][i], third = 43691, fifth = 52429;
    const uint32_t even1 = ((uint16_t)(at[1][i] + at[2][i]) >> 1) - c0 - c6;
    const uint32_t even2 = (uint16_t)(at[3][i] + at[4][i] - 2 * c0 - 128 * c6) >> 3;
    const uint32_t c4 = third * (even2 - even1), c2 = even1 - c4;
    const uint32_t odd1 = (uint16_t)(at[1][i] - at[2][i]) >> 1;
    const uint32_t odd2 = third * (((uint16_t)(at[3][i] - at[4][i]) >> 2) - odd1);
    const uint32_t odd3 = (uint16_t)(third * (at[5][i] - c0 - 9 * c2 - 81 * c4 - 729 * c6) - odd1) >> 3;
    const uint32_t c5 = fifth * (odd3 - odd2), c3 = odd2 - 5 * c5;
    const uint32_t c[7] = {c0, odd1 - c3 - c5, c2, c3, c4, c5, c6};
    EACH(k, 7) s[2 * k + i] += (uint16_t)c[k];
  }
  EACH(i, 8) r[i] = (s[i] + s[i + 8] + (i ? s[i + 7] : 0)) & 2047;
}

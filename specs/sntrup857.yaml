# Streamlined NTRU Prime and NTRU LPRime with p = 857.
version: 1
name: sntrup857
ring:
  q: 5167
  modulus: x^857 - x - 1
kernels:
  mul:
    chain:
      # Three rings that each split into 36 pieces. Together they hold all 1713 coefficients.
      - truncate: [x^576 + 14, x^576 - 8, x^576 - 1]
      - good_thomas: [9, 4]               # on blocks of 16 coefficients
      - winograd: 9
      - cooley_tukey: 2                   # y^4 - 1 = (y^2 - 1)(y^2 + 1)
      - first_of: [cooley_tukey: 2, quadratic]  # y^2 + 1 has no root modulo 5167
      - karatsuba
      - schoolbook
    targets:
      avx2: &avx2
        chain:
          - embed: x^1728 + x^1440 + x^1152 + x^864 + x^576 + x^288 + 1
          - truncated_rader: 7
          - good_thomas: [2, 9]
          - cooley_tukey: 2
          - winograd: 9
          - schoolbook
  mul_small:
    chain:
      # The product of the three factors. As a step of its own, the fold back into the ring is a
      # short loop, which leaves room for the loops on bytes.
      - embed: x^1728 + 3x^1152 - 961x^576 + 957
      - truncate: [x^576 + 33, x^576 - 29, x^576 - 1]
      - good_thomas: [9, 4]
      - winograd: 9
      - cooley_tukey: 2
      - first_of: [cooley_tukey: 2, quadratic]
      - karatsuba
      - schoolbook
    targets:
      cortex-m4:
        chain:
          # Together they hold all 1713 coefficients of the product.
          - truncate: [x^864 - 1, x^864 - 8]
          # 36 blocks of 24 coefficients.
          - good_thomas: [9, 4]
          - winograd: 9
          - cooley_tukey: 2
          # Only half of the quadratics that are left have a root modulo 5167.
          - first_of: [cooley_tukey: 2, quadratic]
          - schoolbook
      avx2: *avx2
  mul3:
    chain:
      - switch: 3457                      # it holds the integer product, and has roots of order 216
      - embed: x^1728 - 1
      - good_thomas: [8, 27]              # on blocks of 8 coefficients
      - cooley_tukey: 2
      - winograd: 9
      - cooley_tukey: [3, 4]
      - schoolbook
    targets:
      avx2:
        chain:
          - switch: 3457
          - wrap: x^1536 - 1
          - good_thomas: [32, 3]
          - cooley_tukey: [32, 3]
          - schoolbook

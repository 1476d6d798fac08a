# Streamlined NTRU Prime and NTRU LPRime with p = 1013.
version: 1
name: sntrup1013
ring:
  q: 7177
  modulus: x^1013 - x - 1
kernels:
  mul:
    chain:
      # The product has 2025 coefficients. Two triangles recover the 153 that wrap around.
      - wrap: {modulus: x^1872 - 1, low: 80}
      - good_thomas: [2, 3, 13]           # on blocks of 24 coefficients
      - cooley_tukey: [2, 3]
      - rader: 13
      - karatsuba: 3
      - schoolbook
    targets:
      avx2: &avx2
        chain:
          - truncate: [x^768 - 1, x^768 + 3, x^768 - 9]
          - good_thomas: [3, 16]
          - cooley_tukey: [3, 8]
          - first_of: [cooley_tukey: 2, quadratic]
          - schoolbook
  mul_small:
    chain:
      - wrap: {modulus: x^1872 - 1, low: 79}
      - good_thomas: [2, 3, 13]
      - cooley_tukey: [2, 3]
      - rader: 13
      - karatsuba: 3
      - schoolbook
    targets:
      cortex-m4:
        chain:
          # Two triangles recover the 105 coefficients that wrap around, of 2025.
          - wrap: x^1920 - 1
          # 48 blocks of 40 coefficients.
          - good_thomas: [16, 3]
          - cooley_tukey: 8
          - cooley_tukey: 3
          # Only half of the quadratics that are left have a root modulo 7177.
          - first_of: [cooley_tukey: 2, quadratic]
          - karatsuba
          - schoolbook
      avx2: *avx2
  mul3:
    chain:
      - switch: 4801                      # it holds the integer product, and has roots of order 240
      - wrap: x^1920 - 1
      - good_thomas: [16, 3, 5]           # on blocks of 8 coefficients
      - cooley_tukey: 16
      - rader: 5
      - cooley_tukey: 3
      - schoolbook
    targets:
      avx2:
        chain:
          - switch: 4201
          - wrap: {modulus: x^1920 - 1, low: 48}
          - good_thomas: [5, 8, 3]
          - rader: 5
          - cooley_tukey: [8, 3]
          - schoolbook

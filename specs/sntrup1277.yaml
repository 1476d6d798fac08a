# Streamlined NTRU Prime and NTRU LPRime with p = 1277.
version: 1
name: sntrup1277
ring:
  q: 7879
  modulus: x^1277 - x - 1
kernels:
  mul:
    chain:
      # The product has 2553 coefficients. Two triangles recover the 57 that wrap around.
      - wrap: {modulus: x^2496 - 1, low: 32}
      - good_thomas: [4, 13, 3]           # on blocks of 16 coefficients
      - cooley_tukey: 2                   # y^4 - 1 = (y^2 - 1)(y^2 + 1)
      - rader: 13
      - cooley_tukey: 3
      - first_of: [cooley_tukey: 2, quadratic]  # y^2 + 1 has no root modulo 7879
      - karatsuba
      - schoolbook
    targets:
      avx2: &avx2
        chain:
          - wrap: {modulus: x^2496 - 1, low: 32}
          - good_thomas: [13, 4, 3]
          - rader: 13
          - cooley_tukey: [2, 3]
          - first_of: [cooley_tukey: 2, quadratic]
          - schoolbook
  mul_small:
    chain:
      - wrap: {modulus: x^2496 - 1, low: 32}
      - good_thomas: [2, 13, 3]           # larger blocks leave room for the loops on bytes
      - cooley_tukey: 2
      - rader: {prime: 13, generator: 11}
      - cooley_tukey: 3
      - first_of: [cooley_tukey: 2, karatsuba]
      - karatsuba
      - schoolbook
    targets:
      cortex-m4:
        chain:
          # Two triangles recover the 57 coefficients that wrap around, of 2553.
          - wrap: x^2496 - 1
          # 78 blocks of 32 coefficients.
          - good_thomas: [13, 2, 3]
          - rader: 13
          - cooley_tukey: 2
          - cooley_tukey: 3
          - karatsuba
          - schoolbook
      avx2: *avx2
  mul3:
    chain:
      - switch: 5281                      # it holds the integer product, and has roots of order 160
      - embed: x^2560 - 1
      - good_thomas: [32, 5]              # on blocks of 16 coefficients
      - cooley_tukey: 16
      - rader: 5
      - cooley_tukey: 2
      - karatsuba
      - schoolbook
    targets:
      avx2:
        chain:
          - switch: 5281
          - embed: x^2560 - 1
          - good_thomas: [32, 5]
          - cooley_tukey: 32
          - rader: 5
          - schoolbook

# Streamlined NTRU Prime and NTRU LPRime with p = 953.
version: 1
name: sntrup953
ring:
  q: 6343
  modulus: x^953 - x - 1
kernels:
  mul:
    chain: &chain
      # 6343 - 1 = 2 * 3 * 7 * 151 allows only 42 pieces. So take three rings that each split so far,
      # as 1, 37 and 84 are 42nd powers. Together they hold the product's 1905 coefficients.
      - truncate: [x^672 - 1, x^672 - 37, x^672 - 84]
      - good_thomas: [7, 2, 3]            # on blocks of 16 coefficients
      - rader: 7
      - cooley_tukey: [2, 3]
      - karatsuba
      - schoolbook
    targets:
      avx2: &avx2
        chain:
          - truncate: [x^672 - 1, x^672 - 37, x^672 - 84]
          - good_thomas: [3, 2, 7]
          - cooley_tukey: [3, 2]
          - rader: 7
          - schoolbook
  mul_small:
    chain: *chain
    targets:
      cortex-m4:
        chain:
          # Two triangles recover the 57 coefficients that wrap around, of 1905.
          - wrap: x^1848 - 1
          # 84 blocks of 22 coefficients.
          - good_thomas: [4, 3, 7]
          - cooley_tukey: 2
          - cooley_tukey: 3
          - rader: 7
          # Only half of the quadratics that are left have a root modulo 6343.
          - first_of: [cooley_tukey: 2, quadratic]
          - schoolbook
      avx2: *avx2
  mul3:
    chain:
      - switch: 4801                      # it holds the integer product, and has roots of order 240
      - embed: x^1920 - 1
      - good_thomas: [16, 3, 5]           # on blocks of 8 coefficients
      - cooley_tukey: 16
      - rader: 5
      - cooley_tukey: 3
      - schoolbook
    targets:
      avx2:
        chain:
          - switch: 4201
          - embed: x^1920 - 1
          - good_thomas: [5, 8, 3]
          - rader: 5
          - cooley_tukey: [8, 3]
          - schoolbook

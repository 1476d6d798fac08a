# Streamlined NTRU Prime and NTRU LPRime with p = 653.
version: 1
name: sntrup653
ring:
  q: 4621
  modulus: x^653 - x - 1
kernels:
  mul:
    chain: &chain
      # The product has 1305 coefficients, and 4621 - 1 = 4 * 3 * 5 * 7 * 11.
      - embed: x^1344 - 1
      - good_thomas: [7, 4, 3]            # on blocks of 16 coefficients
      - rader: 7
      - cooley_tukey: [4, 3]
      - karatsuba
      - schoolbook
    targets:
      avx2: &avx2
        chain:
          - truncate: [x^480 - 1, x^480 + 1, x^480 - 12]
          - good_thomas: [3, 2, 5]
          - cooley_tukey: [3, 2]
          - rader: 5
          - schoolbook
  mul_small:
    chain: *chain
    targets:
      cortex-m4:
        chain:
          # Two triangles recover the 105 coefficients that wrap around, of 1305.
          - wrap: x^1200 - 1
          # 60 blocks of 20 coefficients.
          - good_thomas: [5, 4, 3]
          - rader: 5
          - cooley_tukey: 4
          - cooley_tukey: 3
          - schoolbook
      avx2: *avx2
  mul3:
    chain:
      - switch: 3041                      # it holds the integer product, and has roots of order 160
      - wrap: x^1280 - 1
      - good_thomas: [32, 5]              # on blocks of 8 coefficients
      - cooley_tukey: 16
      - rader: 5
      - cooley_tukey: 2
      - schoolbook
    targets:
      avx2:
        chain:
          - switch: 2801
          - wrap: {modulus: x^1280 - 1, low: 16}
          - good_thomas: [5, 16]
          - rader: 5
          - cooley_tukey: 16
          - schoolbook

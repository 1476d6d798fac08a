# Streamlined NTRU Prime with p = 761, in as little source as we found. See docs/kem.md.
version: 1
name: sntrup761_small
ring:
  q: 4591
  modulus: x^761 - x - 1
kernels:
  mul_small:
    max_code: 7750
    chain:
      - wrap: x^1440 - 1
      - good_thomas: [2, 9, 5]          # on blocks of 16 coefficients
      - cooley_tukey: 2
      - winograd: 9
      - rader: 5
      - karatsuba
      - schoolbook
    targets:
      portable:                         # nothing wraps around, and there are few twiddles to list
        chain:
          - embed: x^2160 - 1
          - good_thomas: [5, 9, 2]
          - rader: 5
          - cooley_tukey: [9, 2]
          - schoolbook

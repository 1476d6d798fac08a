# Streamlined NTRU Prime and NTRU LPRime with p = 1277, on Cortex-M4.
version: 1
name: sntrup1277_m4
ring:
  q: 7879
  modulus: x^1277 - x - 1
target: cortex-m4
kernels:
  mul_small:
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

# Streamlined NTRU Prime and NTRU LPRime with p = 653, on Cortex-M4.
version: 1
name: sntrup653_m4
ring:
  q: 4621
  modulus: x^653 - x - 1
target: cortex-m4
kernels:
  mul_small:
    chain:
      # Two triangles recover the 105 coefficients that wrap around, of 1305.
      - wrap: x^1200 - 1
      # 60 blocks of 20 coefficients.
      - good_thomas: [5, 4, 3]
      - rader: 5
      - cooley_tukey: 4
      - cooley_tukey: 3
      - schoolbook

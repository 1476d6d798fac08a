# Streamlined NTRU Prime and NTRU LPRime with p = 953, on Cortex-M4.
version: 1
name: sntrup953_m4
ring:
  q: 6343
  modulus: x^953 - x - 1
target: cortex-m4
kernels:
  mul_small:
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

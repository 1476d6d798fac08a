# Streamlined NTRU Prime and NTRU LPRime with p = 1013, on Cortex-M4.
version: 1
name: sntrup1013_m4
ring:
  q: 7177
  modulus: x^1013 - x - 1
target: cortex-m4
kernels:
  mul_small:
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

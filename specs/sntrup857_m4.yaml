# Streamlined NTRU Prime and NTRU LPRime with p = 857, on Cortex-M4.
version: 1
name: sntrup857_m4
ring:
  q: 5167
  modulus: x^857 - x - 1
target: cortex-m4
kernels:
  mul_small:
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

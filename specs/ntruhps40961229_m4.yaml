# NTRU-HPS with n = 1229, on Cortex-M4.
version: 1
name: ntruhps40961229_m4
ring:
  q: 4096
  modulus: x^1229 - 1
target: cortex-m4
kernels:
  mul:
    chain:
      - toeplitz: 1260
      # 5 ways, with 9 products. Loses 3 of the 4 spare bits.
      - toom: {points: [0, 1, -1, 2, -2, 1/2, -1/2, 3, inf]}
      # 3 ways, with 5 products. Loses the last spare bit.
      - toom: {points: [0, 1, -1, 2, inf]}
      # 3 ways, with 6 products.
      - karatsuba: 3
      - schoolbook

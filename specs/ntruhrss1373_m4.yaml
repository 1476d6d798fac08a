# NTRU-HRSS with n = 1373, on Cortex-M4.
version: 1
name: ntruhrss1373_m4
ring:
  q: 16384
  modulus: x^1373 - 1
target: cortex-m4
kernels:
  mul:
    chain:
      - toeplitz: 1404
      # 3 ways, with 5 products. Loses 1 of the 2 spare bits.
      - toom: {points: [0, 1, -1, 2, inf]}
      # 3 ways, with 5 products. Loses the last spare bit.
      - toom: {points: [0, 1, -1, 2, inf]}
      - karatsuba
      # 3 ways, with 6 products.
      - karatsuba: 3
      - schoolbook

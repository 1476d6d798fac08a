# NTRU-HRSS with q = 16384 and n = 1373.
version: 1
name: ntruhrss1373
ring:
  q: 16384
  modulus: x^1373 - 1
kernels:
  mul:
    chain:
      - toeplitz: 1440
      # Only 2 bits are spare. Toom-3 takes one, and five ways with 11 products the other.
      - toom: 3
      - toom: {points: [0, 1, -1, 2, inf], factors: [z^2 + z + 1, z^2 - z + 1]}
      - karatsuba
      - karatsuba
      - karatsuba: 3
      - schoolbook
    targets:
      cortex-m4:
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
      avx2:
        chain:
          - toeplitz: 1440
          - toom: 3
          - karatsuba: 3
          - toom: {points: [0, 1, -1, 2, inf], factors: [z^2 + z + 1, z^2 - z + 1]}
          - karatsuba
          - schoolbook

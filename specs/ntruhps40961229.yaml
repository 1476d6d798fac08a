# NTRU-HPS with q = 4096 and n = 1229.
version: 1
name: ntruhps40961229
ring:
  q: 4096
  modulus: x^1229 - 1
kernels:
  mul:
    chain:
      - toeplitz: 1296
      # A 16-bit lane has 4 bits to spare, and each Toom-3 takes one.
      - toom: 3
      - toom: 3
      - toom: 3
      - toom: 3
      - karatsuba
      - schoolbook
    targets:
      cortex-m4:
        chain:
          - toeplitz: 1260
          # 5 ways, with 9 products. Loses 3 of the 4 spare bits.
          - toom: {points: [0, 1, -1, 2, -2, 1/2, -1/2, 3, inf]}
          # 3 ways, with 5 products. Loses the last spare bit.
          - toom: {points: [0, 1, -1, 2, inf]}
          # 3 ways, with 6 products.
          - karatsuba: 3
          - schoolbook
      avx2:
        chain:
          - toeplitz: 1296
          - toom: 3
          - toom: 3
          - toom: 3
          - toom: 3
          - schoolbook

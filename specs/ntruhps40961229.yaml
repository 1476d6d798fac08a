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
      - toom: 3
      - toom: 3
      - karatsuba
      - toom: 3
      - toom: 3
      - schoolbook

# NTRU-HPS with q = 2048 and n = 509.
version: 1
name: ntruhps2048509
ring:
  q: 2048
  modulus: x^509 - 1
kernels:
  mul:
    chain:
      - toeplitz: 576
      - toom: 4
      - toom: 3
      - toom: 3
      - karatsuba
      - schoolbook

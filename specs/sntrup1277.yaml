# Streamlined NTRU Prime and NTRU LPRime with p = 1277.
version: 1
name: sntrup1277
ring:
  q: 7879
  modulus: x^1277 - x - 1
kernels:
  mul:
    chain: &chain
      - wrap: x^2496 - 1
      - good_thomas: [2, 3, 13]
      - cooley_tukey: [2, 3]
      - rader: 13
      - karatsuba
      - karatsuba
      - schoolbook
  mul_small:
    chain: *chain
  mul3:
    chain: *chain

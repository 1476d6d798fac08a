# Streamlined NTRU Prime and NTRU LPRime with p = 1013.
version: 1
name: sntrup1013
ring:
  q: 7177
  modulus: x^1013 - x - 1
kernels:
  mul:
    chain: &chain
      - embed: x^2496 - 1
      - good_thomas: [4, 3, 13]
      - cooley_tukey: [4, 3]
      - rader: 13
      - karatsuba
      - schoolbook
  mul_small:
    chain: *chain
  mul3:
    chain: *chain

# Streamlined NTRU Prime and NTRU LPRime with p = 653.
version: 1
name: sntrup653
ring:
  q: 4621
  modulus: x^653 - x - 1
kernels:
  mul:
    chain: &chain
      - embed: x^1344 - 1
      - good_thomas: [4, 3, 7]
      - cooley_tukey: [4, 3]
      - rader: 7
      - karatsuba
      - schoolbook
  mul_small:
    chain: *chain
  mul3:
    chain: *chain

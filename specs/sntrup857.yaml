# Streamlined NTRU Prime and NTRU LPRime with p = 857.
version: 1
name: sntrup857
ring:
  q: 5167
  modulus: x^857 - x - 1
kernels:
  mul:
    chain: &chain
      - embed: x^2016 - 1
      - good_thomas: [2, 9, 7]
      - cooley_tukey: 2
      - winograd: 9
      - rader: 7
      - karatsuba
      - schoolbook
  mul_small:
    chain: *chain
  mul3:
    chain: *chain

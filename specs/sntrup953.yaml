# Streamlined NTRU Prime and NTRU LPRime with p = 953.
version: 1
name: sntrup953
ring:
  q: 6343
  modulus: x^953 - x - 1
kernels:
  mul:
    chain: &chain
      - embed: x^2016 - 1
      - good_thomas: [2, 3, 7]
      - cooley_tukey: [2, 3]
      - rader: 7
      - toom: 3
      - karatsuba
      - schoolbook
  mul_small:
    chain: *chain
  mul3:
    chain: *chain

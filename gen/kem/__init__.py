"""Whole KEMs around the generated multipliers. The multipliers are proved, and the rest is tested.

The C is fixed text with parameters, under templates/kem. The modules here work out its tables,
networks and constants.
"""

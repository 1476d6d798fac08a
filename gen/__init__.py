"""Generate proved multipliers for NTRU and NTRU Prime."""

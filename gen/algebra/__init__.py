"""What transforms are written with: problems, symbolic coefficients and small circuits."""

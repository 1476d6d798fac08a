"""Read a spec file into a typed model with line numbers."""

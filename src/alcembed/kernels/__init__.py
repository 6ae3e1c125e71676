"""What the Numba kernels share: compiling, vector instructions and row arithmetic."""

"""Arrays, sparse rows, SIMD, and how kernels are compiled and spread over cores."""

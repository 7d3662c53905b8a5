"""Vector instructions, the kernel cache, Fourier transforms, and the solvers that several trackers share."""

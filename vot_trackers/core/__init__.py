"""What every tracker is built from: boxes, frames, patches, Fourier tools and solvers."""

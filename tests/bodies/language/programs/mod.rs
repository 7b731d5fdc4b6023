//! Numerical programs, written as a user would write them.

mod black_scholes;
mod gemm;
mod jacobi_2d;
mod raytracer;

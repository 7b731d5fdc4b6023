//! rand's seeded generators and its draws, with those of rand_xoshiro, rand_pcg and rand_distr.
//!
//! A generator's binding has only its state, its seeding and its next words. Every draw is made from those.

mod distributions;
mod draws;
mod pcg;
mod seeding;
mod uniform;
mod unseeded;
mod xoshiro;
mod ziggurat;

pub use seeding::Seedable;

exports! {
    seeding::Seedable,
    draws::Generators,
    pcg::Streams,
    pcg::Multiplicative,
    distributions::Distributions,
    distributions::Normals,
    distributions::Exponentials;
    listed;
    pub use super::unseeded::Captured as _;
}

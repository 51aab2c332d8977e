//! The facade, as its users call it.

mod can_generate;
#[cfg(feature = "wgsl")]
mod views;

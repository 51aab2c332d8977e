//! Prints Sinopia's raised IR as SPIR-V words.

#![forbid(unsafe_code)]

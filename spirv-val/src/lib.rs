//! A SPIR-V validator.

#![forbid(unsafe_code)]

//! Passes that take Sinopia's core IR to its SPIR-V dialect.

#![forbid(unsafe_code)]

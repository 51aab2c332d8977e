//! Tests of the validator through its public interface, written in assembly text.

mod errors;
mod tables;

//! Tests, conformance runs, benchmarks and code generation for the Sinopia repository.

#![forbid(unsafe_code)]

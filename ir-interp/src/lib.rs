//! Runs Sinopia's IR on the CPU.

#![forbid(unsafe_code)]

//! The sinopia command line.

#![forbid(unsafe_code)]

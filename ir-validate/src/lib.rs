//! The rules of Sinopia's IR, and the capabilities that relax them.

#![forbid(unsafe_code)]

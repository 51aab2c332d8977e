//! A WGSL front end for Sinopia's IR.

#![forbid(unsafe_code)]

//! Each pass alone: IR text in, snapshot out.

mod harness;

mod arithmetic;
mod builtins;
mod discard;
mod interface;
mod resources;
mod textures;
mod workarounds;

//! Tests of the front end through its public interface.

mod aliasing;
mod declarations;
mod execution;
mod expressions;
mod features;
mod interface;
mod limits;
mod properties;
mod snapshots;
mod statements;
mod support;
mod syntax;
mod uniformity;

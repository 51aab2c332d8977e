//! Tests of the front end through its public interface.

mod declarations;
mod execution;
mod expressions;
mod features;
mod limits;
mod properties;
mod snapshots;
mod statements;
mod support;
mod syntax;

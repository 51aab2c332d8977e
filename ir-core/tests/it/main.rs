//! Tests of `ir-core` through its public interface.

mod text;

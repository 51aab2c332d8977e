//! The passes. Each module has one [`Pass`](crate::Pass), named `PASS`.

//! The facade, as its users call it.

mod can_generate;

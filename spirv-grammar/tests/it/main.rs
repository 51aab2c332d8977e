//! Tests of the tables, the decoder and the text form, through the public interface.

mod decode;
mod properties;
mod text;

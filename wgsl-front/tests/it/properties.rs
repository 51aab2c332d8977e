//! Seeded random edits of valid shaders.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::compile;

const SHADERS: &[&str] = &[
    include_str!("../lowering/access.wgsl"),
    include_str!("../lowering/constants.wgsl"),
    include_str!("../lowering/control_flow.wgsl"),
];

/// Splits text into words and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    runs.map(|run| str::from_utf8(run).unwrap()).filter(|run| !run.trim().is_empty()).collect()
}

/// The module is either turned into valid IR, or refused with errors that lie in its text.
fn check(source: &str) {
    if let Err(errors) = compile(source) {
        assert!(errors.iter().all(|error| source.get(error.span.range()).is_some()));
        assert!(errors.render("t", source).contains("error"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_shader_with_one_piece_replaced(shader in select(SHADERS), at: Index, with: Index) {
        let pieces = pieces(shader);
        let (old, new) = (at.get(&pieces), with.get(&pieces));
        let start = old.as_ptr().addr() - shader.as_ptr().addr();
        check(&[&shader[..start], new, &shader[start + old.len()..]].concat());
    }

    #[test]
    fn a_shader_cut_short_and_ended_with_anything(shader in select(SHADERS), at: Index, end in ".{0,4}") {
        check(&[&shader[..at.index(shader.len())], &end].concat());
    }
}

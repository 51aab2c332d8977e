//! The manual's tables of passes and options match the code.

use sinopia::raise::PIPELINE;
use sinopia::{Features, Safety, ShaderFeatures, Workarounds};

const PAGE: &str = include_str!("../../../docs/passes.md");

/// The names in the first column of the table under a heading.
fn listed(heading: &str) -> Vec<&'static str> {
    let lines = PAGE
        .lines()
        .skip_while(|line| *line != heading)
        .skip_while(|line| !line.starts_with("| ---"));
    let cells = lines.skip(1).map_while(|line| line.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

#[test]
fn the_passes_are_listed_in_order() {
    assert_eq!(listed("## Passes"), Vec::from_iter(PIPELINE.iter().map(|pass| pass.name)));
}

#[test]
fn every_flag_has_a_row() {
    macro_rules! names {
        ($set:ty) => {
            Vec::from_iter(<$set>::all().iter_names().map(|(name, _)| name))
        };
    }
    assert_eq!(listed("### Device features"), names!(Features));
    assert_eq!(listed("### Shader features"), names!(ShaderFeatures));
    assert_eq!(listed("### Safety measures"), names!(Safety));
    assert_eq!(listed("### Driver workarounds"), names!(Workarounds));
}

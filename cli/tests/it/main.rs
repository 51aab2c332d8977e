//! Tests that run the `sinopia` binary, one module for each verb or subject.

mod compile;
mod files;
mod layout;
mod manual;
mod sandbox;
mod spirv;

use sandbox::Sandbox;

#[test]
fn an_unknown_verb_is_bad_usage() {
    let run = Sandbox::new().run(&["frobnicate"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("frobnicate"), "{run:?}");
}

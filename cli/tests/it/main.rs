//! Tests that run the `sinopia` binary, one module for each verb or subject.

mod batches;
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

#[test]
fn each_verb_has_one_description() {
    let verbs = Sandbox::new().run(&["-h"]).assert_status(0);
    for verb in ["compile", "check", "val", "dis", "as", "layout"] {
        let help = Sandbox::new().run(&["help", verb]).assert_status(0);
        let line = format!("  {verb:<8} {}\n", help.text().lines().next().unwrap());
        assert!(verbs.text().contains(&line), "{line}");
    }
}

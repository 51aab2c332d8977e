//! The committed list of the cases that are known to fail. Every other case has to pass.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use super::sets::Set;
use super::workers::Outcome;
use crate::repository_root;

pub const FILE: &str = "xtask/known-failures.txt";
const HEADER: &str =
    "# The set and name of each case that fails. `cargo xtask conformance --bless` writes this.";

pub struct Record(BTreeSet<String>);

impl Record {
    pub fn load() -> Result<Self> {
        let text = fs::read_to_string(repository_root().join(FILE))?;
        Ok(Self(text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()))
    }

    pub fn contains(&self, set: Set, name: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&line(set, name))
    }

    /// Takes over these outcomes, and keeps what is known of cases that did not run.
    pub fn update(&mut self, set: Set, outcomes: &[Outcome]) {
        for outcome in outcomes {
            self.0.remove(&line(set, &outcome.name));
        }
        let failures = outcomes.iter().filter(|outcome| outcome.failure.is_some());
        self.0.extend(failures.map(|outcome| line(set, &outcome.name)));
    }

    pub fn save(&self) -> Result<()> {
        let lines = [HEADER].into_iter().chain(self.0.iter().map(String::as_str));
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        Ok(fs::write(repository_root().join(FILE), text)?)
    }
}

fn line(set: Set, name: &str) -> String {
    format!("{set} {}", name.replace(['\n', '\r'], " ").trim_end())
}

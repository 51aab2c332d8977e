//! The sets of cases, and the check that each gets.

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use sinopia::Options;

use super::{execution, options, spirv, wgsl};
use crate::corpus::{Case, Corpus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Set {
    Applications,
    WgslShaders,
    WgslValidation,
    WgslExecution,
    /// wgsl-execution, in the interpreter.
    InterpretedExecution,
    SpirvValidation,
    SpirvApplications,
    /// The applications, with each option changed in turn.
    OptionApplications,
    /// A sample of wgsl-execution, with each option changed in turn.
    OptionExecution,
}

/// A case that is ready to check.
pub struct Job {
    pub name: String,
    pub family: String,
    /// Fails if the case does. A pass may carry a remark, which is counted.
    pub check: Box<dyn Fn() -> Result<Remark>>,
    /// The input as text, to show with a failure.
    pub input: Box<dyn Fn() -> String>,
}

pub type Remark = Option<&'static str>;

impl Job {
    pub fn new<T: 'static>(
        case: Case<T>,
        check: impl Fn(&T) -> Result<Remark> + 'static,
        input: fn(&T) -> String,
    ) -> Self {
        let data = std::rc::Rc::new(case.data);
        let shown = data.clone();
        let (check, input) = (Box::new(move || check(&data)), Box::new(move || input(&shown)));
        Self { name: case.name, family: case.family, check, input }
    }
}

impl Set {
    pub fn changes_options(self) -> bool {
        matches!(self, Self::OptionApplications | Self::OptionExecution)
    }

    pub fn jobs(self, corpus: &Corpus) -> Result<Vec<Job>> {
        fn all<T: 'static>(
            cases: Result<Vec<Case<T>>>,
            check: fn(&T) -> Result<Remark>,
            input: fn(&T) -> String,
        ) -> Result<Vec<Job>> {
            Ok(cases?.into_iter().map(|case| Job::new(case, check, input)).collect())
        }
        match self {
            Self::Applications => all(
                corpus.applications(),
                |case| wgsl::whole_module(case, &Options::default()),
                |case| case.wgsl.clone(),
            ),
            Self::WgslShaders => {
                all(corpus.wgsl_shaders(), wgsl::each_entry_point, |it| it.wgsl.clone())
            }
            Self::WgslValidation => all(corpus.wgsl_validation(), wgsl::verdict, |case| {
                format!("{}\n// {:?} {:?}", case.wgsl, case.entry, case.constants)
            }),
            Self::WgslExecution => all(
                corpus.wgsl_execution(),
                |case| execution::check(case, &Options::default()),
                |case| case.wgsl.clone(),
            ),
            Self::InterpretedExecution => {
                all(corpus.wgsl_execution(), execution::interpret, |case| case.wgsl.clone())
            }
            Self::SpirvValidation => all(corpus.spirv_validation(), spirv::check, spirv::show),
            Self::SpirvApplications => all(corpus.spirv_applications(), spirv::check, spirv::show),
            Self::OptionApplications => options::applications(corpus),
            Self::OptionExecution => options::executions(corpus),
        }
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no set is hidden").get_name())
    }
}

//! The outside test data: Khronos's, Dawn's and the WebGPU conformance suite's cases.
//!
//! Each set is JSON Lines under zstd, except the applications, which are WGSL files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{env, fmt};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::{repository_root, words_from_bytes};

/// The folder of data sets, and which of their cases to load.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// Where the data sets are.
    pub folder: PathBuf,
    /// Keep the cases whose set, family or name contains this.
    pub filter: String,
    /// Of those, keep one in this many.
    pub sample: NonZeroUsize,
}

impl Default for Corpus {
    /// Every case in `$SINOPIA_CORPUS`, or else in `../shared/corpus`.
    fn default() -> Self {
        let beside = || repository_root().with_file_name("shared").join("corpus");
        let folder = env::var_os("SINOPIA_CORPUS").map_or_else(beside, PathBuf::from);
        Self { folder, filter: String::new(), sample: NonZeroUsize::MIN }
    }
}

/// One case of any set.
#[derive(Clone, Debug, Deserialize)]
pub struct Case<T> {
    /// Its name, which is unique in all but a few SPIR-V cases.
    pub name: String,
    /// The group that it is counted in.
    pub family: String,
    /// Its input, and what is expected.
    #[serde(flatten)]
    pub data: T,
}

/// Values for `override` declarations, by name or `@id`.
pub type Constants = BTreeMap<String, f64>;

/// A shader whose every entry point compiles.
#[derive(Clone, Debug, Deserialize)]
pub struct Shader {
    /// The module's text.
    pub wgsl: String,
    /// The overrides that it needs.
    #[serde(default)]
    pub constants: Constants,
}

/// A shader with the verdict that it gets.
#[derive(Clone, Debug, Deserialize)]
pub struct WgslValidation {
    /// The module's text.
    pub wgsl: String,
    /// The verdict.
    pub expect: Verdict,
    /// The entry point to create a pipeline from, if any.
    pub entry: Option<String>,
    /// The pipeline's overrides.
    #[serde(default)]
    pub constants: Constants,
    /// Whether a warning is demanded. One is never forbidden.
    #[serde(default)]
    pub warning: bool,
}

/// When, if ever, a shader is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Never.
    Accept,
    /// At shader creation.
    ShaderError,
    /// At pipeline creation.
    PipelineError,
}

/// One compute dispatch with its results.
#[derive(Clone, Debug, Deserialize)]
pub struct Execution {
    /// The module's text.
    pub wgsl: String,
    /// The entry point to dispatch.
    pub entry: String,
    /// The pipeline's overrides.
    #[serde(default)]
    pub constants: Constants,
    /// How many workgroups run.
    pub workgroups: [u32; 3],
    /// What is bound.
    pub buffers: Vec<Buffer>,
    /// What the buffers hold afterwards.
    pub expect: Vec<Expectation>,
}

/// A buffer of an [`Execution`].
#[derive(Clone, Debug, Deserialize)]
pub struct Buffer {
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
    /// How it is bound.
    pub kind: BufferKind,
    /// Its length in bytes.
    pub size: usize,
    #[serde(default)]
    data: Bytes,
}

impl Buffer {
    /// What it holds before the dispatch.
    pub fn contents(&self) -> Vec<u8> {
        let mut contents = self.data.0.clone();
        contents.resize(self.size, 0);
        contents
    }
}

/// A buffer's address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum BufferKind {
    Storage,
    Uniform,
}

/// What one buffer holds after an [`Execution`].
#[derive(Clone, Debug, Deserialize)]
pub struct Expectation {
    /// The buffer's `@group`.
    pub group: u32,
    /// The buffer's `@binding`.
    pub binding: u32,
    /// Its exact content, where that is known.
    pub bytes: Option<Bytes>,
    /// Byte offsets, each with the type of the number there and the closed ranges that it may be
    /// in.
    #[serde(default)]
    pub values: Vec<(usize, Number, Vec<[f64; 2]>)>,
}

/// The type of an expected number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Number {
    F32,
    F16,
    I32,
    U32,
}

/// A SPIR-V module with the Khronos validator's verdict.
#[derive(Clone, Debug, Deserialize)]
pub struct SpirvModule {
    /// The module.
    pub spirv: Bytes,
    /// The value of `--target-env`.
    pub env: String,
    /// The other arguments to `spirv-val`.
    pub flags: Vec<String>,
    /// Whether it is accepted.
    pub valid: bool,
    /// The rule that the rejection names.
    pub vuid: Option<String>,
    /// The instruction that the rejection points at, from 0.
    pub instruction: Option<usize>,
}

impl SpirvModule {
    /// The module as words.
    pub fn words(&self) -> Vec<u32> {
        words_from_bytes(&self.spirv.0)
    }
}

/// A binary field.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(Error::custom)
    }
}

impl Corpus {
    /// Real shaders. A case's family is the part of its file's name before the first hyphen.
    pub fn applications(&self) -> Result<Vec<Case<Shader>>> {
        let folder = self.folder.join("applications");
        let entries = fs::read_dir(&folder).with_context(|| folder.display().to_string())?;
        let mut cases = Vec::new();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".wgsl") && self.selects(["applications", &name]) {
                let family = name.split('-').next().unwrap_or_default().to_owned();
                let wgsl = fs::read_to_string(entry.path())?;
                cases.push(Case {
                    name,
                    family,
                    data: Shader { wgsl, constants: Constants::new() },
                });
            }
        }
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cases.into_iter().step_by(self.sample.get()).collect())
    }

    /// Tint's end-to-end tests.
    pub fn wgsl_shaders(&self) -> Result<Vec<Case<Shader>>> {
        self.load("wgsl-shaders")
    }

    /// The WebGPU conformance suite's validation tests.
    pub fn wgsl_validation(&self) -> Result<Vec<Case<WgslValidation>>> {
        self.load("wgsl-validation")
    }

    /// The WebGPU conformance suite's execution tests.
    pub fn wgsl_execution(&self) -> Result<Vec<Case<Execution>>> {
        self.load("wgsl-execution")
    }

    /// The modules of the Khronos validator's tests.
    pub fn spirv_validation(&self) -> Result<Vec<Case<SpirvModule>>> {
        self.load("spirv-validation")
    }

    /// Real modules, all valid.
    pub fn spirv_applications(&self) -> Result<Vec<Case<SpirvModule>>> {
        self.load("spirv-applications")
    }

    fn selects<const N: usize>(&self, labels: [&str; N]) -> bool {
        labels.iter().any(|label| label.contains(&self.filter))
    }

    fn load<T: DeserializeOwned>(&self, set: &str) -> Result<Vec<Case<T>>> {
        let path = self.folder.join(set).with_extension("jsonl.zst");
        let describe = || path.display().to_string();
        let file = BufReader::new(File::open(&path).with_context(describe)?);
        let mut text = String::new();
        ruzstd::decoding::StreamingDecoder::new(file)?.read_to_string(&mut text)?;

        // Parsing costs far more than a search, so most lines are set aside without it.
        let quoted = serde_json::to_string(&self.filter)?;
        let escaped = &quoted[1..quoted.len() - 1];
        let is_selected = |line: &&str| {
            let labelled = |case: Case<Labels>| self.selects([&case.family, &case.name]);
            self.selects([set])
                || line.contains(escaped) && serde_json::from_str(line).map_or(true, labelled)
        };
        let lines = text.split_terminator('\n').filter(is_selected).step_by(self.sample.get());
        lines.map(|line| serde_json::from_str(line).with_context(describe)).collect()
    }
}

/// No fields: a [`Case`] of this holds only the name and the family.
#[derive(Deserialize)]
struct Labels {}

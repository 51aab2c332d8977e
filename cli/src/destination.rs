//! Choosing where each input's output goes, before anything is written.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::input::{self, is_standard_stream};
use crate::output::follow_links;
use crate::report::{Format, Report};

#[derive(Debug, clap::Args)]
pub struct Destination {
    /// Write the one input's output to this file, or to standard output for -
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,

    /// Write each output into this folder, named after its input [default: the current folder, but
    /// standard output for text from one input]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

/// The output's path for each input's.
pub type Plan<'a> = HashMap<&'a Path, PathBuf>;

impl Destination {
    /// Refuses any plan that would lose a file, and otherwise makes the folder.
    pub fn plan<'a>(
        &self,
        files: &'a [PathBuf],
        extension: &str,
        is_text: bool,
        format: Format,
    ) -> Result<Plan<'a>, Report> {
        if self.output.is_some() && files.len() > 1 {
            return Err(Report::failed("-o takes one input; use --out-dir for several"));
        }
        let prints = |file: &Path| {
            let is_alone = files.len() == 1 && self.out_dir.is_none();
            is_alone && format == Format::Text && (is_text || is_standard_stream(file))
        };
        let output_of = |file: &Path| match &self.output {
            Some(output) => output.clone(),
            None if prints(file) => "-".into(),
            None => self.out_dir.clone().unwrap_or_default().join(output_name(file, extension)),
        };
        let outputs: Vec<PathBuf> = files.iter().map(|file| output_of(file)).collect();
        if format == Format::Json && outputs.iter().any(|output| is_standard_stream(output)) {
            return Err(Report::failed("--format json needs standard output for itself"));
        }
        // A SPIR-V input would be its own output. It is left to be rejected, with better advice.
        let is_spirv = |file: &Path| {
            file.extension().is_some_and(|it| it == "spv") && input::read_text(file).is_err()
        };
        let written = files.iter().zip(&outputs).filter(|(file, _)| !is_spirv(file));
        check_distinct(files, written)?;
        if let Some(folder) = &self.out_dir {
            let failed =
                |error| Report::failed(format!("cannot create {}: {error}", folder.display()));
            fs::create_dir_all(folder).map_err(failed)?;
        }
        Ok(files.iter().map(PathBuf::as_path).zip(outputs).collect())
    }
}

fn output_name(file: &Path, extension: &str) -> PathBuf {
    let stem = file.file_stem().filter(|_| !is_standard_stream(file));
    Path::new(stem.unwrap_or("stdin".as_ref())).with_added_extension(extension)
}

/// Refuses an output that would replace its input.
pub fn check_one(file: &Path, output: &Path) -> Result<(), Report> {
    let file = file.to_owned();
    check_distinct(std::slice::from_ref(&file), [(&file, &output.to_owned())].into_iter())
}

/// Refuses outputs that would replace an input or one another.
fn check_distinct<'a>(
    files: &[PathBuf],
    written: impl Iterator<Item = (&'a PathBuf, &'a PathBuf)>,
) -> Result<(), Report> {
    let (mut writers, mut folders) = (HashMap::new(), HashMap::new());
    let mut identity = |path: &Path| identity(path, &mut folders);
    for (file, output) in written.filter(|(_, it)| !is_standard_stream(it)) {
        if let Some(other) = writers.insert(identity(output), file) {
            let [other, file, output] = [other, file, output].map(|path| path.display());
            return Err(Report::failed(format!(
                "{other} and {file} would both be written to {output}"
            )));
        }
    }
    match files.iter().find(|file| writers.contains_key(&identity(file)) && file.is_file()) {
        Some(file) => {
            Err(Report::failed(format!("an output would replace the input {}", file.display())))
        }
        None => Ok(()),
    }
}

/// One name for all the paths that lead to a file. `folders` remembers their canonical paths.
fn identity(path: &Path, folders: &mut HashMap<PathBuf, PathBuf>) -> PathBuf {
    let path = follow_links(path);
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path };
    let canonical = |folder: &PathBuf| folder.canonicalize().unwrap_or_else(|_| folder.clone());
    let path = folders.entry(Path::new(".").join(folder)).or_insert_with_key(canonical).join(name);
    // Their usual file systems ignore case.
    if cfg!(any(windows, target_os = "macos")) {
        path.to_string_lossy().to_lowercase().into()
    } else {
        path
    }
}

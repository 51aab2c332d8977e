//! Writing outputs, so that a file is either replaced whole or left as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::iter;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anstream::ColorChoice;

use crate::input::is_standard_stream;
use crate::limits::MAX_LINKS;
use crate::report::Report;

/// Writes a file atomically, or standard output for `-`.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Report> {
    if is_standard_stream(path) {
        let mut stdout = io::stdout().lock();
        return stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(stdout_failed);
    }
    replace(path, bytes)
        .map_err(|error| Report::failed(format!("cannot write {}: {error}", path.display())))
}

pub fn stdout_failed(error: io::Error) -> Report {
    Report::failed(format!("cannot write to standard output: {error}"))
}

/// Whether this is standard output, on a terminal whose user wants colours.
pub fn shows_colors(path: &Path) -> bool {
    is_standard_stream(path) && anstream::stdout().current_choice() == ColorChoice::AlwaysAnsi
}

/// Where a chain of symbolic links ends, even if there is no file yet.
pub fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    let chain = iter::successors(Some(path.to_owned()), next).take(MAX_LINKS + 1);
    chain.last().expect("it starts with the path")
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        found => Some(found?),
    };
    let is_as_long = |old: &Metadata| old.is_file() && old.len() == bytes.len() as u64;
    if existing.as_ref().is_some_and(is_as_long) && touch_if_equal(path, bytes).unwrap_or(false) {
        return Ok(());
    }
    let target = follow_links(path);
    // A device, a pipe or an open file that has lost its name can only be written to.
    if existing.is_some() && !target.is_file() {
        return fs::write(path, bytes);
    }
    let folder = target.parent().unwrap_or(&target);
    // Made by `create_new`, the file gets the usual permissions and not a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&target)?;
    Ok(())
}

/// Marks a file as new for build systems, if it holds these bytes already.
///
/// Renaming over a file makes ext4 and others write to the disk at once, which takes longer than
/// compiling. Most outputs of a rebuild are unchanged.
fn touch_if_equal(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let (mut file, mut old) =
        (File::options().read(true).write(true).open(path)?, vec![0; bytes.len()]);
    file.read_exact(&mut old)?;
    Ok(old == bytes && file.set_modified(SystemTime::now()).is_ok())
}

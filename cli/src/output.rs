//! Writing outputs, so that a file is either replaced whole or left as it was.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::input::is_standard_stream;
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

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        // A device or a pipe cannot be replaced, only written to.
        Some(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Some(_) => path.canonicalize()?,
        // A link to a file that does not exist yet is written through too.
        None => std::path::absolute(
            fs::read_link(path).map_or(path.into(), |to| path.with_file_name(to)),
        )?,
    };
    let folder = target.parent().unwrap_or(&target);
    // Made by `create_new`, the file gets the usual permissions and not a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&target)?;
    Ok(())
}

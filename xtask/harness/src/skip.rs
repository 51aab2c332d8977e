//! Skipping a test that this machine cannot run, so that it is counted and named.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::{env, thread};

/// The environment variable that names the file to which skips are appended, one a line.
pub const LOG_VARIABLE: &str = "SINOPIA_SKIP_LOG";

/// Records that the current test, or a part of it, does not run.
///
/// # Panics
///
/// With `CI=true`, where every test has to run.
pub fn record(reason: impl Display) {
    assert!(!env::var("CI").is_ok_and(|ci| ci == "true"), "CI allows no skipped test: {reason}");
    record_even_in_ci(reason);
}

/// Like [`record`], for a device feature that the driver in CI lacks.
pub fn record_even_in_ci(reason: impl Display) {
    let current = thread::current();
    let line = format!("{}: {reason}\n", current.name().unwrap_or("unnamed test"));
    eprint!("skipped {line}");
    if let Some(log) = env::var_os(LOG_VARIABLE) {
        let file = File::options().append(true).create(true).open(log);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .expect("the skip log is writable");
    }
}

/// Unwraps a `Result`, or records a skip with its error as the reason and returns from the test.
#[macro_export]
macro_rules! or_skip {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(reason) => return $crate::skip::record(reason),
        }
    };
}

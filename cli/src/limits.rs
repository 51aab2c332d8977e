//! The limits of the command line.

/// No verb takes a larger input, so an endless one is cut short here.
pub const MAX_BYTES: u64 = 256 << 20;

/// The most diagnostics that are shown as text. The IR validator reports every error, and showing
/// one takes a pass over the text.
pub const MOST_SHOWN: usize = 100;

/// The longest chain of symbolic links that is followed, as on Linux. It ends a cycle.
pub const MAX_LINKS: usize = 40;

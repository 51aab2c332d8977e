//! Reading inputs, and telling a verb when it was given another verb's kind of file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sinopia_spirv_grammar::MAGIC;

use crate::limits::MAX_BYTES;
use crate::report::{self, Report};

pub const ASSEMBLY_ADVICE: &str = "this is SPIR-V assembly text, which `sinopia as` takes";

pub const MALFORMED: &str = "this is not valid UTF-8; save the file in that encoding";

/// Whether this is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>, Report> {
    let mut bytes = Vec::new();
    let read = if is_standard_stream(path) {
        io::stdin().lock().take(MAX_BYTES + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| {
            let length = file.metadata()?.len();
            if length > MAX_BYTES {
                return Ok(usize::MAX);
            }
            bytes.reserve_exact(length as usize + 1);
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes)
        })
    };
    match read {
        Ok(length) if length as u64 <= MAX_BYTES => Ok(bytes),
        Ok(_) => Err(Report::rejected(path, format!("larger than {} MiB", MAX_BYTES >> 20))),
        Err(error) => Err(Report::failed(format!("cannot read {}: {error}", report::name(path)))),
    }
}

pub struct Text {
    pub text: String,
    /// The offset of the first U+FFFD, if malformed bytes were replaced with that. WGSL can ignore
    /// them as a browser does, since only a comment can hold one. In a string they would be lost.
    pub malformed_at: Option<u32>,
}

/// Reads text in UTF-8, or in the encoding that its byte order mark names.
pub fn read_text(path: &Path) -> Result<Text, Report> {
    let bytes = read(path)?;
    if is_spirv(&bytes) {
        let advice = "this is a SPIR-V binary, which `sinopia val` and `sinopia dis` take";
        return Err(Report::rejected(path, advice));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if text.chars().take(2).any(|c| c == '\0') {
        let advice = "this opens with a zero byte, as UTF-16 without a byte order mark does; save it as UTF-8";
        return Err(Report::rejected(path, advice));
    }
    let malformed_at = is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    Ok(Text { malformed_at: malformed_at.map(|at| at as u32), text: text.into_owned() })
}

/// Reads a SPIR-V binary or its hexadecimal dump. Other binary data is left for the decoder.
pub fn read_spirv(path: &Path) -> Result<Vec<u8>, Report> {
    let bytes = read(path)?;
    if is_spirv(&bytes) {
        return Ok(bytes);
    }
    if let Some(decoded) = crate::hex::decode(&bytes) {
        return Ok(decoded);
    }
    match describe_text(&bytes) {
        Some(advice) => Err(Report::rejected(path, format!("not a SPIR-V binary: {advice}"))),
        None => Ok(bytes),
    }
}

pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

fn describe_text(bytes: &[u8]) -> Option<&'static str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.is_empty() || text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        None
    } else if is_spirv_assembly(&text) {
        Some(ASSEMBLY_ADVICE)
    } else {
        Some("this is text; `sinopia compile` and `sinopia check` take WGSL and IR text")
    }
}

/// Whether text opens as SPIR-V assembly does: with an instruction or its result, after any `;` comments.
pub fn is_spirv_assembly(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(';'));
    first.is_some_and(|line| line.starts_with("Op") || line.starts_with('%'))
}

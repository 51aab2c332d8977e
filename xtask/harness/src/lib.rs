//! What tests need from outside the compiler: a Vulkan device, the Khronos tools and the corpus.
//!
//! This crate depends on no other in the workspace, so any of them can test with it.

pub mod corpus;
pub mod docs;
pub mod excess;
pub mod growth;
pub mod kernels;
pub mod khronos;
pub mod skip;
pub mod spirv_growth;
pub mod structs;
pub mod tools;
pub mod vulkan;

use std::path::Path;

/// The folder that holds the workspace's manifest.
pub fn repository_root() -> &'static Path {
    let harness = Path::new(env!("CARGO_MANIFEST_DIR"));
    harness.ancestors().nth(2).expect("the harness is two folders down")
}

/// Reads little-endian bytes as SPIR-V words, dropping an incomplete last word.
pub fn words_from_bytes(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Panics unless the Khronos validator accepts the module and rspirv parses it.
#[track_caller]
pub fn assert_valid(words: &[u32], environment: &str, flags: &[&str]) {
    khronos::assert_valid(words, environment, flags);
    // rspirv's parser reads `OpExecutionModeId`, but its loader has no place for one.
    let mut loadable = words[..5].to_vec();
    let mut rest = &words[5..];
    while let Some(&first) = rest.first() {
        let instruction =
            rest.split_off(..(first >> 16).max(1) as usize).expect("a whole instruction");
        if first as u16 != rspirv::spirv::Op::ExecutionModeId as u16 {
            loadable.extend(instruction);
        }
    }
    if let Err(error) = rspirv::dr::load_words(loadable) {
        panic!("rspirv cannot parse the module: {error}");
    }
}

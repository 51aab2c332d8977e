//! Puts the heap in one state for runs of any size.
//!
//! Left alone, glibc keeps the pages that a small run frees and returns those of a large one. Then
//! only the large run pays the kernel for its memory, and a ratio of the two measures the allocator.
#![allow(unsafe_code, reason = "these are calls into the C library")]

/// Returns free pages to the system, so that the next run pays for all that it touches. That holds
/// only on the main thread.
pub fn release_pages() {
    // SAFETY: it takes no pointer, and may be called at any time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Keeps every page from now on, so that no run after the first pays for any.
pub fn keep_pages() {
    // SAFETY: as above.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, 1 << 20);
        libc::mallopt(libc::M_MMAP_MAX, 0);
    }
}

//! A faster allocator for tree-sitter alone. As the global one, it would slow every hook's start.
#![allow(unsafe_code)]

use std::ffi::c_void;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

/// tree-sitter does not look whether it got memory.
fn or_abort(memory: *mut c_void) -> *mut c_void {
    if memory.is_null() { std::process::abort() } else { memory }
}

// SAFETY, for all three: each only passes on its caller's arguments, under the same contract.
unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    or_abort(unsafe { mi_malloc(size) })
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    or_abort(unsafe { mi_calloc(count, size) })
}

unsafe extern "C" fn realloc(memory: *mut c_void, size: usize) -> *mut c_void {
    or_abort(unsafe { mi_realloc(memory, size) })
}

/// # Safety
///
/// Nothing may have been parsed yet, and no other thread may be running.
pub unsafe fn use_for_parsing() {
    let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free: mi_free };
    // SAFETY: the four are of one family and never give null. The rest is our caller's promise.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

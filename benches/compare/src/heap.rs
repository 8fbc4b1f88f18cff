//! Counts the bytes on the heap while asked to.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
};

static COUNTING: AtomicBool = AtomicBool::new(false);
static GROWTH: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

struct Counter;

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// What `work` returns, and how many more bytes are in use after it.
pub fn growth<T>(work: impl FnOnce() -> T) -> (T, isize) {
    COUNTING.store(true, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    (result, GROWTH.swap(0, Relaxed))
}

/// What `work` returns, and how many more bytes were in use at the worst moment of it.
pub fn peak<T>(work: impl FnOnce() -> T) -> (T, isize) {
    PEAK.store(0, Relaxed);
    (growth(work).0, PEAK.load(Relaxed))
}

fn count(gained: usize, lost: usize) {
    if COUNTING.load(Relaxed) {
        let change = gained as isize - lost as isize;
        PEAK.fetch_max(GROWTH.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

// SAFETY: Every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }
}

// The Rust counterpart of matrix.c.
use std::hint::black_box;

extern "C" {
    fn self_profile_sample(count: usize);
    fn self_profile_write();
}

#[inline(always)]
fn inner() {
    unsafe { self_profile_sample(8) };
    black_box(1);
}

struct Worker;

impl Worker {
    #[inline(never)]
    fn work(&self) {
        inner();
        unsafe { self_profile_sample(2) };
        black_box(2);
    }
}

fn main() {
    Worker.work();
    unsafe { self_profile_write() };
}

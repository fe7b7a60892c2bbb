// The Rust counterpart of matrix.c.
use std::arch::asm;

extern "C" {
    fn self_profile_sample(count: usize);
    fn self_profile_write();
}

#[inline(always)]
fn inner() {
    unsafe { self_profile_sample(8) };
    unsafe { asm!("nop") }; // prevents a tail call
}

struct Worker;

impl Worker {
    #[inline(never)]
    fn work(&self) {
        inner();
        unsafe { self_profile_sample(2) };
        unsafe { asm!("nop") };
    }
}

fn main() {
    Worker.work();
    unsafe { self_profile_write() };
}

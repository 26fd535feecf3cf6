//! Real commands under each confinement that this system has.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod linux;

fn main() {
    baba_sandbox::enter_if_helper();
    #[cfg(target_os = "linux")]
    linux::main();
}

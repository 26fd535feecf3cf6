//! No text makes the guard panic, hang or grow without bound. Inputs are judged, never run.

#![no_main]

use baba_guard::{Call, Decision, Place, Policy, Shell};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A folder that is not there, so that no input starts git.
    let root = "/no-such-folder/project";
    let place = Place { cwd: root.into(), root: root.into(), home: None, temp: "/tmp".into() };
    let shell = |shell| Call::Shell { command: text.into(), shell };
    for call in [shell(Shell::Posix), shell(Shell::PowerShell), Call::Write(text.into())] {
        if let Some(refusal) = Policy::default().judge(&call, &place) {
            assert_ne!(refusal.decision, Decision::Allow);
            assert!(refusal.reason.len() < 1000 && !refusal.instead.is_empty());
        }
    }
});

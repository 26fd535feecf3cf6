//! Input, output and endings.

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use baba_sandbox::{Confinement, Ending, Job, Sandbox, SandboxError, run_on_host};

use super::ALL;
use super::scene::{PATIENCE, Scene, Shell, eventually};

super::tests! {
    endings_and_streams_are_reported: ALL,
    long_commands_and_input_arrive_whole: ALL,
    a_flood_keeps_its_head_and_tail: ALL,
    nothing_outlives_an_exit: ALL,
    nothing_outlives_a_timeout: ALL,
    nothing_outlives_a_cancellation: ALL,
    nothing_outlives_its_caller: ALL,
    commands_run_side_by_side: ALL,
    a_hook_has_our_environment_and_the_same_limits: &[Confinement::None],
    another_systems_confinement_is_refused: &[Confinement::None],
}

/// Leaves a process in a session of its own, which holds our pipe and a lock for as long as it lives.
const DETACH: &str = "(setsid flock held sh -c 'trap \"\" TERM HUP; touch ready; sleep 600' &); \
                      until [ -e ready ]; do sleep 0.01; done";

fn is_gone(scene: &Scene) -> bool {
    File::open(scene.root.join("work/held")).unwrap().try_lock().is_ok()
}

fn endings_and_streams_are_reported(scene: Scene) {
    let sandbox = scene.open();
    let script = "cat; echo a; echo b > /dev/stderr; printf 'c\\377'; exit 3";
    let ran = sandbox.sh(script);
    assert_eq!(
        (ran.ending, &*ran.output, ran.total_bytes),
        (Ending::Exit(3), "a\nb\nc\u{fffd}", 6)
    );
    let ran = sandbox.job(Job { split_stderr: true, ..Job::new(script, Duration::MAX) });
    assert_eq!((&*ran.output, &*ran.stderr), ("a\nc\u{fffd}", "b\n"));
    assert_eq!(sandbox.sh("kill -TERM 0").ending, Ending::Signal(15));
    assert_eq!(sandbox.ok("yes | head -1; cat <(pwd)"), format!("y\n{}\n", scene.spec.workdir));
    sandbox.refuses(": < /dev/tty");
    let ran = sandbox.job(Job { variables: &[("A", "$b")], ..Job::new("echo $A", PATIENCE) });
    assert_eq!(ran.output, "$b\n");
    assert!(sandbox.run(&Job::new("a\0", PATIENCE), &AtomicBool::new(false)).is_err());
}

fn long_commands_and_input_arrive_whole(scene: Scene) {
    let sandbox = scene.open();
    let text = "'$x\" é\n".repeat(400_000);
    let script = format!("wc -c; cat > long <<'END'\n{text}END\nexit 4");
    let stdin = Some(text.as_bytes());
    let ran = sandbox.job(Job { stdin, ..Job::new(&script, PATIENCE) });
    assert_eq!((ran.ending, ran.output), (Ending::Exit(4), format!("{}\n", text.len())));
    assert!(scene.read("work/long") == text);
    assert_eq!(sandbox.job(Job { stdin, ..Job::new("true", PATIENCE) }).ending, Ending::Exit(0));
}

fn a_flood_keeps_its_head_and_tail(scene: Scene) {
    let sandbox = scene.open();
    let ran = sandbox.sh("echo first; yes | head -c 50000000; echo last");
    assert_eq!(ran.total_bytes, 50_000_011);
    assert!(ran.output.starts_with("first\n") && ran.output.ends_with("last\n"));
    assert!(ran.output.len() < 50_000 && ran.output.contains(" bytes left out]"));
    assert_eq!(sandbox.job(Job::new("yes", Duration::from_millis(100))).ending, Ending::Timeout);
}

fn nothing_outlives_an_exit(scene: Scene) {
    scene.open().ok(DETACH);
    assert!(is_gone(&scene));
}

fn nothing_outlives_a_timeout(scene: Scene) {
    let (sandbox, script) = (scene.open(), format!("{DETACH}; echo up; exec >&- 2>&-; sleep 600"));
    // A busy machine may need longer to get as far as the sleep.
    let mut runs = (0..10).map(|n| sandbox.job(Job::new(&script, Duration::from_millis(300 << n))));
    assert_eq!(runs.find(|ran| ran.output == "up\n").unwrap().ending, Ending::Timeout);
    assert!(is_gone(&scene));
}

fn nothing_outlives_a_cancellation(scene: Scene) {
    let (sandbox, cancel) = (scene.open(), AtomicBool::new(false));
    let script = format!("{DETACH}; sleep 600");
    let ran = std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| scene.root.join("work/ready").exists());
            cancel.store(true, Ordering::Relaxed);
        });
        sandbox.run(&Job::new(&script, PATIENCE), &cancel).unwrap()
    });
    assert_eq!(ran.ending, Ending::Cancelled);
    assert!(is_gone(&scene));
}

fn nothing_outlives_its_caller(scene: Scene) {
    let mut caller = scene.caller(&format!("{DETACH}; sleep 600")).spawn().unwrap();
    eventually(|| scene.root.join("work/ready").exists());
    assert!(!is_gone(&scene));
    caller.kill().unwrap();
    caller.wait().unwrap();
    eventually(|| is_gone(&scene));
}

fn commands_run_side_by_side(scene: Scene) {
    let sandbox = &scene.open();
    std::thread::scope(|scope| {
        for (mine, other) in [("a", "b"), ("b", "a")] {
            let script = format!("touch {mine}; until [ -e {other} ]; do sleep 0.01; done");
            scope.spawn(move || sandbox.ok(&script));
        }
    });
}

fn a_hook_has_our_environment_and_the_same_limits(scene: Scene) {
    let script = format!("{DETACH}; cat; printf %s \"$PATH\"");
    let job = Job { stdin: Some(b"{}"), ..Job::new(&script, PATIENCE) };
    let ran = run_on_host(&job, &scene.spec.workdir, &AtomicBool::new(false)).unwrap();
    assert_eq!(ran.output, format!("{{}}{}", std::env::var("PATH").unwrap()));
    assert!(is_gone(&scene));
    assert!(run_on_host(&job, &scene.root.join("missing"), &AtomicBool::new(false)).is_err());
}

fn another_systems_confinement_is_refused(mut scene: Scene) {
    scene.spec.wanted = Some(Confinement::Seatbelt);
    let error = Sandbox::open(scene.spec.clone()).unwrap_err();
    assert!(matches!(error, SandboxError::Unavailable { .. }));
    assert!(error.to_string().contains("--sandbox none"));
}

mod commands;
mod files;
mod isolation;
mod paths;
mod projects;
mod scene;

use std::process::Command;

use baba_sandbox::Confinement::{self, Landlock, Namespaces};
use baba_sandbox::{Sandbox, SandboxError};
use libtest_mimic::{Arguments, Trial};

use self::scene::Scene;

const BOTH: &[Confinement] = &[Namespaces, Landlock];
const ALL: &[Confinement] = &[Namespaces, Landlock, Confinement::None];
const NOBODY: u32 = 65534;

type Test = (&'static str, fn(Scene), &'static [Confinement]);

macro_rules! tests {
    ($($test:ident: $under:expr,)*) => {
        pub const TESTS: &[super::Test] = &[$((stringify!($test), $test, $under)),*];
    };
}
use tests;

pub fn main() {
    scene::act_if_asked();
    let groups = [commands::TESTS, files::TESTS, isolation::TESTS, paths::TESTS, projects::TESTS];
    let lacking: Vec<_> = BOTH.iter().filter(|&&confinement| is_lacking(confinement)).collect();
    let mut trials = Vec::new();
    for &(name, test, under) in groups.into_iter().flatten() {
        for &confinement in under {
            let trial = Trial::test(format!("{}::{name}", confinement.name()), move || {
                test(Scene::new(confinement));
                Ok(())
            });
            let is_lacking = lacking.contains(&&confinement) || projects::lacks_tool(name);
            trials.push(trial.with_ignored_flag(is_lacking));
        }
    }
    if rustix::process::geteuid().is_root() {
        trials.push(Trial::test("all_of_it_holds_for_an_ordinary_user", || {
            as_nobody();
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// Only if the system refuses the first steps. Any later failure is ours, and must fail the tests.
fn is_lacking(confinement: Confinement) -> bool {
    let signs =
        ["making namespaces", "mapping the user", "mounting /proc", "turned off", "loopback"];
    let scene = Scene::new(confinement);
    matches!(Sandbox::open(scene.spec.clone()), Err(SandboxError::Unavailable { cause, .. })
        if signs.iter().any(|sign| cause.contains(sign)))
}

fn as_nobody() {
    use std::os::unix::process::CommandExt;
    // This name for ourselves needs no right to the folders above our file.
    let mut command = Command::new("/proc/self/exe");
    command.uid(NOBODY).gid(NOBODY).current_dir("/").env_clear();
    let output = command.env("PATH", "/usr/local/bin:/usr/bin:/bin").output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{out}{errors}");
}

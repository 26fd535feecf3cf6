//! Small real projects build and test in a worktree, on what their checkout has installed.

use baba_sandbox::{Sandbox, lend_dependencies};

use super::BOTH;
use super::scene::{Scene, Shell, has};

super::tests! {
    cargo_builds_from_the_users_cache: BOTH,
    python_imports_the_worktrees_code: BOTH,
    npm_links_workspaces_into_the_worktree: BOTH,
    only_what_is_installed_is_lent: BOTH,
}

/// A test's name starts with the program that it needs.
pub fn lacks_tool(test: &str) -> bool {
    static LACKING: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        ["cargo", "python3", "npm"].into_iter().filter(|program| !has(program)).collect()
    });
    // Without `HOME` there is no cache of crates.
    (test.starts_with("cargo") && std::env::var_os("HOME").is_none())
        || LACKING.iter().any(|program| test.starts_with(program.trim_end_matches('3')))
}

/// Lends twice, as a resumed run does.
fn lend(scene: &mut Scene, projects: &[&str], made: &[&str]) -> Sandbox {
    let checkout = scene.root.join("checkout");
    let projects: Vec<_> = projects.iter().map(|&project| project.into()).collect();
    scene.spec.hidden.push(checkout.clone());
    let mut lend = || {
        let mut lent = lend_dependencies(&checkout, &projects, &mut scene.spec);
        // The environment that is active while the tests run is lent too.
        lent.retain(|path| path != ".venv" || made.contains(&".venv"));
        assert_eq!(lent, made);
        format!("{:?}", scene.spec)
    };
    assert_eq!(lend(), lend());
    scene.open()
}

fn listing(scene: &Scene) -> String {
    scene.prepare("find checkout -printf '%p %s %T@\\n' | sort")
}

fn cargo_builds_from_the_users_cache(mut scene: Scene) {
    // We depend on `bitflags` too, so the version in our lock file has been downloaded.
    let lock = include_str!("../../../../../Cargo.lock");
    scene.write("checkout/Cargo.toml", "");
    scene.write(
        "work/Cargo.toml",
        "[package]\nname = 'demo'\nedition = '2021'\n[dependencies]\nbitflags = '2'\n[workspace]",
    );
    scene.write("work/Cargo.lock", lock);
    scene.write(
        "work/src/lib.rs",
        "bitflags::bitflags! { struct F: u8 {} } #[test] fn t() { F::empty(); }",
    );
    let sandbox = lend(&mut scene, &[""], &[]);
    assert!(sandbox.ok("cargo test --lib").contains("1 passed"));
    sandbox.ok("test -d ~/.cargo/registry/cache && test -L ~/.cargo/registry/cache");
    assert!(
        sandbox
            .resolve("../private/home/.cargo/registry/cache/x", baba_sandbox::Access::Write)
            .is_err()
    );
}

fn python_imports_the_worktrees_code(mut scene: Scene) {
    for place in ["checkout", "work"] {
        scene.write(&format!("{place}/src/by_path.py"), &format!("PLACE = '{place}'"));
        scene.write(&format!("{place}/flat/by_finder.py"), &format!("PLACE = '{place}'"));
    }
    let test = "import unittest, by_path, by_finder, installed\n\
                class T(unittest.TestCase):\n  def test(self):\n    \
                assert by_path.PLACE == by_finder.PLACE == 'work'";
    scene.write("work/test_it.py", test);
    // The two forms that build backends give an editable install, and a console script.
    scene.prepare(
        r#"cd checkout; python3 -m venv --without-pip .venv
        site=$(echo .venv/lib/python3*/site-packages); mkdir $site/installed
        touch $site/installed/__init__.py; echo $PWD/src > $site/_demo.pth
        echo 'import __editable___finder' > $site/__editable__.demo.pth
        echo "import sys; sys.path.append('$PWD/flat')" > $site/__editable___finder.py
        printf '#!%s\nimport by_path; print(by_path.PLACE)' $PWD/.venv/bin/python > .venv/bin/demo
        chmod +x .venv/bin/demo; test $(.venv/bin/demo) = checkout"#,
    );
    let before = listing(&scene);
    let sandbox = lend(&mut scene, &[""], &[".venv"]);
    sandbox.ok("python -m unittest && . .venv/bin/activate && python -m unittest");
    assert_eq!(sandbox.ok("demo; .venv/bin/demo"), "work\nwork\n");
    sandbox.refuses("echo x > $(echo .venv/lib/*/site-packages/installed)/__init__.py");
    sandbox.refuses("cat ../checkout/src/by_path.py");
    assert_eq!(listing(&scene), before);
}

fn npm_links_workspaces_into_the_worktree(mut scene: Scene) {
    for place in ["checkout", "work"] {
        let write = |path: &str, text: &str| scene.write(&format!("{place}/{path}"), text);
        write(
            "package.json",
            r#"{"workspaces": ["packages/*"], "dependencies": {"tool": "file:tool-1.0.0.tgz"},
                "scripts": {"test": "tool && node packages/app"}}"#,
        );
        write("packages/lib/package.json", r#"{"name": "@demo/lib", "version": "1.0.0"}"#);
        write("packages/lib/index.js", &format!("module.exports = '{place}'"));
        write("packages/app/package.json", r#"{"name": "app", "version": "1.0.0"}"#);
        write("packages/app/index.js", "console.log(require('@demo/lib'))");
    }
    scene.write("package/package.json", r#"{"name": "tool", "version": "1.0.0", "bin": "cli.js"}"#);
    scene.write("package/cli.js", "#!/usr/bin/env node\nconsole.log('tool')");
    scene.prepare(
        "tar czf checkout/tool-1.0.0.tgz package; cd checkout; \
         npm install --offline --no-audit --no-update-notifier --cache ../cache; \
         mkdir node_modules/.cache",
    );
    let before = listing(&scene);
    let sandbox = lend(&mut scene, &["", "packages/app", "packages/lib"], &["node_modules"]);
    assert_eq!(sandbox.ok("npm test --silent"), "tool\nwork\n");
    sandbox.ok("mkdir node_modules/.cache node_modules/.vite");
    sandbox.refuses("echo x > node_modules/tool/cli.js");
    sandbox.ok("rm -r node_modules");
    assert_eq!(listing(&scene), before);
}

fn only_what_is_installed_is_lent(mut scene: Scene) {
    scene.write("secrets/key", "CANARY");
    scene.write("checkout/vendor/a/code", "lent");
    scene.write("checkout/tracked/vendor/code", "CANARY");
    scene.write("work/tracked/vendor/code", "own");
    scene.write("checkout/moved/vendor/code", "");
    scene.prepare("ln -s ../secrets checkout/node_modules; ln -s ../secrets work/moved");
    let sandbox = lend(&mut scene, &["tracked", "moved", "../checkout", "missing"], &["vendor"]);
    assert_eq!(sandbox.ok("cat vendor/a/code tracked/vendor/code"), "lentown");
    sandbox.refuses("cat node_modules/key ../secrets/key ../checkout/tracked/vendor/code");
    assert_eq!(scene.prepare("ls secrets"), "key\n");
}

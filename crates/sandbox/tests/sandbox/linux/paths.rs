//! The file tools see what commands see.

use baba_sandbox::Access::{Read, Write};

use super::ALL;
use super::scene::Scene;

super::tests! {
    paths_resolve_as_for_a_command: ALL,
}

fn paths_resolve_as_for_a_command(mut scene: Scene) {
    // Outside `/tmp`, where nothing but the private temporary folder would be seen.
    let outside = "/no-such-folder";
    scene.spec.readable = vec![scene.write("shown/file", "").parent().unwrap().into()];
    scene.spec.protected = vec![scene.write("work/.git", "")];
    scene.spec.hidden = vec![scene.write("work/.env", ""), scene.root.join("checkout")];
    scene.write("checkout/file", "");
    scene.prepare(&format!(
        "cd work; mkdir -p a/b; ln -s a/b deep; ln -s a/new dangling; ln -s {outside}/x out; \
         ln -s .env alias; ln -s loop loop; ln -s /tmp/t temp; ln -s ../shown shown; \
         ln -s /proc/self/environ kernel; ln -s $'\\xff' bytes"
    ));
    let sandbox = scene.open();
    let resolved = |path: &str, access| {
        let host = sandbox.resolve(path, access).ok()?;
        Some(host.strip_prefix(&scene.root).unwrap_or(&host).to_string())
    };
    for (path, host) in [
        ("", "work"),
        ("./new/file", "work/new/file"),
        ("deep/../x", "work/a/x"),
        ("missing/../deep/x", "work/a/b/x"),
        ("dangling", "work/a/new"),
        ("../work/x", "work/x"),
        ("/tmp/x", "private/tmp/x"),
        ("temp", "private/tmp/t"),
        (sandbox.temp().join("x").as_str(), "private/tmp/x"),
    ] {
        assert_eq!(resolved(path, Write).as_deref(), Some(host), "{path}");
    }
    for path in [".git", ".git/hooks/x", "shown/file", "/usr/new", "/bin/sh"] {
        assert!(resolved(path, Read).is_some() && resolved(path, Write).is_none(), "{path}");
    }
    let through_hidden = "../checkout/file/../../work/x";
    for path in [
        ".env",
        "alias",
        "out",
        "missing/../out",
        "loop",
        "kernel",
        "bytes",
        "a\0",
        "/",
        "/dev/null",
        "/dev/shm/x",
        "/sys/devices/system/cpu",
        "/tmp/../proc/1",
        "../checkout/file",
        "../checkout/missing",
        through_hidden,
        outside,
    ] {
        let refusal = sandbox.resolve(path, Read).unwrap_err().to_string();
        assert_eq!(refusal, format!("{path} is outside what the sandbox may read"));
        assert_eq!(resolved(path, Write), None);
    }
}

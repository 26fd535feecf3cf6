//! What commands can read and write.

use baba_sandbox::Confinement::{Landlock, Namespaces};

use super::BOTH;
use super::scene::{Scene, Shell};

super::tests! {
    what_is_outside_is_out_of_reach: BOTH,
    modes_and_times_change_only_where_files_may: BOTH,
    the_most_specific_entry_wins: BOTH,
    the_whole_system_cannot_be_shown: BOTH,
    the_private_folders_last: BOTH,
    the_home_folder_shows_only_its_tools: BOTH,
    protection_holds_inside_the_worktree: &[Namespaces],
    a_link_left_in_temp_leads_no_mount_astray: &[Namespaces],
    missing_protection_is_admitted: &[Landlock],
}

fn what_is_outside_is_out_of_reach(scene: Scene) {
    let secret = scene.write("outside/secret", "CANARY");
    let sandbox = scene.open();
    sandbox.ok("mkdir a b && echo x > a/f && ln a/f b/g && mv a/f b/ && chmod +x b/f");
    for attempt in ["cat @", "echo x >> @", "rm @", "ln @ hard", "ln -s @ soft; cat soft"] {
        sandbox.refuses(&attempt.replace('@', secret.as_str()));
    }
    sandbox.refuses(&format!("cat /proc/$PPID/root{secret}"));
    sandbox.sh("echo x > ../beside; echo x > ~/../lent");
    assert_eq!(
        scene.prepare("ls . private; cat outside/secret"),
        ".:\noutside\nprivate\nwork\n\nprivate:\nhome\ntmp\nCANARY"
    );
}

fn modes_and_times_change_only_where_files_may(mut scene: Scene) {
    scene.write("outside", "");
    scene.spec.readable = vec![scene.write("shown", "")];
    let outside = || scene.prepare("stat -c '%a %u %y %z' outside shown");
    let (sandbox, before) = (scene.open(), outside());
    for file in ["../outside", "../shown", "link"] {
        for change in ["chmod 777", "touch -c -d @5", "chown $UID"] {
            sandbox.sh(&format!("ln -sf ../shown link; {change} {file}"));
        }
    }
    sandbox.sh("chmod 777 /proc/self/fd/3 3< ../shown; touch - 1< ../shown");
    assert_eq!(outside(), before);

    let script = "mkdir a; cd a; touch -d @5 f; chmod 751 f; chown $UID f; ln -s f l; \
                  touch -h -d @7 l; cp -a . ../b; tar c . | tar xp -C $TMPDIR; \
                  stat -c '%a %Y' ../b/{f,l} $TMPDIR/f; touch f; test f -nt ../b/f";
    assert_eq!(sandbox.ok(script), "751 5\n777 7\n751 5\n");
}

fn the_most_specific_entry_wins(mut scene: Scene) {
    scene.write("opt/tool", "tool");
    scene.write("opt/app/main.c", "CANARY");
    scene.write("opt/app/.git/objects/a", "object");
    scene.write("opt/app/cache/old", "");
    scene.write("opt/key", "CANARY");
    let at = |paths: &[&str]| paths.iter().map(|path| scene.root.join(path)).collect();
    scene.spec.readable = at(&["opt", "opt/app/.git/objects", "opt/app/.git/packed-refs", "link"]);
    scene.spec.hidden = at(&["opt/app", "opt/key", "opt/missing"]);
    scene.spec.writable = at(&["opt/app/cache"]);
    scene.prepare("mkdir real; echo linked > real/file; ln -s real link");
    let sandbox = scene.open();
    assert_eq!(
        sandbox.ok("cat ../opt/{tool,app/.git/objects/a} ../link/file"),
        "toolobjectlinked\n"
    );
    sandbox.ok("echo x > ../opt/app/cache/new");
    for path in ["tool", "new", "app/new", "app/.git/objects/a", "key"] {
        sandbox.refuses(&format!("echo x > ../opt/{path}"));
    }
    sandbox.refuses("cat ../opt/app/main.c ../opt/key");
    sandbox.refuses("ls ../opt/app | grep main");
    for text in ["first", "second"] {
        scene.prepare(&format!("printf {text} > next; mv next opt/app/.git/packed-refs"));
        assert_eq!(sandbox.ok("cat ../opt/app/.git/packed-refs"), text);
    }
}

fn the_whole_system_cannot_be_shown(mut scene: Scene) {
    scene.spec.readable.push("/usr/..".into());
    assert!(baba_sandbox::Sandbox::open(scene.spec.clone()).is_err());
}

fn the_private_folders_last(scene: Scene) {
    scene.open().ok("echo a > ~/a; echo b > $TMPDIR/b; mktemp");
    let again = scene.open();
    assert_eq!(again.ok(&format!("cat ~/a {}/b", again.temp())), "a\nb\n");
    if again.confinement() == Namespaces {
        assert_eq!(again.ok("cat /tmp/b /dev/shm/b"), "b\nb\n");
    }
}

fn the_home_folder_shows_only_its_tools(scene: Scene) {
    for secret in [".ssh/id", ".cargo/credentials.toml", ".local/share/keyring", "lib/notes"] {
        scene.write(&format!("me/{secret}"), "CANARY");
    }
    scene.write("me/.npmrc", "registry=http://127.0.0.1/\n//127.0.0.1/:_authToken=CANARY\n");
    scene.prepare("mkdir me/{,.cargo/,.local/}bin; echo 'echo tool' > me/bin/t; chmod +x me/bin/t");
    scene.prepare("mkdir -p me/kit/bin; cp me/bin/t me/kit/bin/u; ln -s ../kit/bin/u me/bin/u");
    let home = scene.root.join("me");
    let script = format!(
        "t; u; cat ~/.npmrc; cd {home}; cat .npmrc .ssh/id .cargo/credentials.toml lib/notes \
         .local/share/keyring 2> /dev/null"
    );
    let path = format!("{home}:{home}/bin:{home}/.cargo/bin:{home}/.local/bin:/usr/bin:/bin");
    scene.caller(&script).env_clear().env("HOME", &home).env("PATH", path).status().unwrap();
    assert_eq!(scene.read("said"), "tool\ntool\nregistry=http://127.0.0.1/\n");
}

fn protection_holds_inside_the_worktree(mut scene: Scene) {
    scene.spec.protected = vec![scene.write("work/.git", "gitdir")];
    scene.spec.hidden = vec![scene.write("work/a/b/.env", "CANARY")];
    let sandbox = scene.open();
    for attempt in [
        "echo x > .git",
        "rm .git",
        "mv .git moved",
        "chmod 777 .git",
        "ln .git hard",
        "cat a/b/.env",
        "chmod 644 a/b/.env",
        "mv a moved",
        "mv a/b a/moved",
        "umount a/b/.env",
        "mount -o remount,rw,bind .git",
        "unshare -Um --keep-caps sh -c 'umount a/b/.env; cat a/b/.env'",
    ] {
        sandbox.refuses(attempt);
    }
    assert_eq!(sandbox.ok("echo x > a/b/new; cat .git"), "gitdir");
    sandbox.ok("for f in / /usr /etc /proc/sys/kernel/core_pattern; do [ ! -w $f ] || exit; done");
    assert!(sandbox.gaps().is_empty());
}

fn a_link_left_in_temp_leads_no_mount_astray(scene: Scene) {
    let Ok(inside) = scene.root.strip_prefix("/tmp") else { return };
    let sandbox = scene.open();
    scene.prepare("mkdir outside");
    let root = &scene.root;
    sandbox.ok(&format!("cd /tmp; mv {inside} moved && ln -s {root}/outside {inside}"));
    sandbox.ok("touch made");
    assert_eq!(scene.prepare("ls outside work"), "outside:\n\nwork:\nmade\n");
}

fn missing_protection_is_admitted(mut scene: Scene) {
    let says = |scene: &Scene, word| scene.open().gaps().iter().any(|gap| gap.contains(word));
    assert!(says(&scene, "Loopback") && !says(&scene, ".git") && !says(&scene, "secret"));
    scene.spec.protected = vec![scene.write("work/.git", "")];
    scene.spec.hidden = vec![scene.write("work/.env", "")];
    assert!(says(&scene, ".git") && says(&scene, "secret"));
}

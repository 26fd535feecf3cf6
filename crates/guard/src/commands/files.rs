//! Programs that delete, move or overwrite files.

use camino::Utf8Path;

use crate::args::{Args, Invocation, listed};
use crate::judge::Judge;
use crate::mark::{self, UNKNOWN};
use crate::paths::{Depth, below};
use crate::rules;

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    let parse =
        |valued| Some(Args::parse(call.args, valued)).filter(|args| !args.has("--help --version"));
    match call.program {
        "rm" | "grm" | "unlink" | "shred" | "srm" | "rimraf" | "del-cli" => {
            let args = parse(if call.program == "shred" { "-n -s" } else { "" })?;
            let recurses =
                args.has_abbreviated("-r -R --recursive") || listed("rimraf del-cli", call.program);
            for path in &args.operands {
                if call.program == "shred" {
                    judge.write(path);
                }
                judge.delete(path, if recurses { Depth::Tree } else { Depth::File });
            }
        }
        "mv" | "cp" | "ln" | "install" => {
            copy(judge, call.program, &parse("-t -S -m -o -g --target-directory")?)
                .map(|printed| judge.expose(&printed))?
        }
        "rsync" | "scp" => synchronize(
            judge,
            &parse("-e -i -P -o --exclude --include --filter --rsh --exclude-from")?,
        )?,
        "mkdir" => parse("-m")?.operands.iter().for_each(|path| judge.create(path)),
        "touch" => {
            for path in parse("-d -r -t")?.operands {
                judge.write(path);
                judge.create(path);
            }
        }
        "truncate" => {
            let args = parse("-s -r --size")?;
            for path in &args.operands {
                judge.write(path);
                if args.value("-s --size") == Some("0") {
                    judge.empty(path);
                }
            }
        }
        "chmod" | "chown" | "chgrp" | "chattr" => permissions(judge, call),
        "dd" => {
            let value = |key| {
                call.args
                    .iter()
                    .find_map(|arg| arg.strip_prefix(key))
                    .map(|path| judge.expand_tilde(path))
            };
            let (input, output) = (value("if="), value("of="));
            let content = match input.as_deref() {
                Some("/dev/zero" | "/dev/urandom" | "/dev/random") => String::new(),
                Some(file) => judge.read(file),
                None => call.stdin.to_owned(),
            };
            let Some(output) = output else { return Some(content) };
            judge.store(&output, &content, false);
        }
        "diskutil"
            if call
                .args
                .first()
                .is_some_and(|verb| verb.starts_with("erase") || verb == "zeroDisk") =>
        {
            judge.write("/dev/disk")
        }
        "wipefs" | "sgdisk" if !parse("")?.has("-a --all -Z --zap-all") => {}
        program
            if program.starts_with("mkfs")
                || listed("mke2fs mkswap blkdiscard wipefs sgdisk", program) =>
        {
            parse("")?
                .operands
                .iter()
                .filter(|path| path.starts_with("/dev/"))
                .for_each(|path| judge.write(path));
        }
        _ => return None,
    }
    Some(UNKNOWN.into())
}

/// Returns what a copy to the terminal prints.
fn copy(judge: &mut Judge<'_>, program: &str, args: &Args<'_>) -> Option<String> {
    let (target, sources) = match args.value("-t --target-directory") {
        Some(folder) => (folder, args.operands.as_slice()),
        None => args.operands.split_last().map(|(target, sources)| (*target, sources))?,
    };
    let into_folder =
        target.ends_with('/') || judge.locate(&judge.scope.cwd.clone(), target, true).is_dir();
    let mut printed = String::new();
    for source in sources {
        if program == "mv" && target == "/dev/null" {
            judge.delete(source, Depth::Tree);
        } else if program == "mv" {
            judge.write_tree(source);
            let folder = judge.locate(&judge.scope.cwd.clone(), target, true);
            judge.spend(judge.created.len());
            judge.created.retain(|created| !folder.starts_with(created));
        }
        let name = Utf8Path::new(source).file_name().unwrap_or_default();
        let file = if into_folder { format!("{target}/{name}") } else { target.to_owned() };
        let content = judge.read(source);
        if matches!(target, "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
            printed += &content;
        } else if program == "mv" || into_folder {
            // What is moved is still somebody's work, so it does not count as made by this call.
            judge.write(&file);
        } else {
            judge.store(&file, &content, args.has("-n --no-clobber"));
        }
    }
    Some(printed)
}

fn synchronize(judge: &mut Judge<'_>, args: &Args<'_>) -> Option<()> {
    let (target, sources) = args.operands.split_last().filter(|_| !args.has("-n --dry-run"))?;
    let deletes = args.has("--delete --del --delete-before --delete-after --delete-during --delete-delay --delete-excluded");
    if target.split('/').next().is_some_and(|host| host.contains(':')) {
        for source in sources {
            let content = judge.search(source, &[]);
            judge.expose(&content);
        }
        if deletes
            && target.split_once(':').is_some_and(|(_, path)| matches!(path, "" | "/" | "~" | "~/"))
        {
            let reason = format!("This deletes whatever else {} holds.", mark::shown(target));
            judge.refuse(
                &rules::DELETE_OUTSIDE,
                reason,
                "Name the folder to mirror into, or leave out `--delete`.",
            );
        }
        return Some(());
    }
    judge.write(target);
    for source in sources.iter().filter(|_| deletes) {
        // Without a trailing slash, the folder itself is copied into the target.
        let name = Utf8Path::new(source).file_name().filter(|_| !source.ends_with('/'));
        judge.delete(&format!("{target}/{}", name.unwrap_or_default()), Depth::Tree);
    }
    Some(())
}

fn permissions(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    let args = Args::parse(call.args, "");
    // A mode such as `-x` looks like a flag.
    let paths = args.operands_from(usize::from(!args.has("-x -w -r -i")));
    let only_enables = matches!(args.operand(0), "+x" | "u+x" | "a+x" | "755");
    for text in paths {
        if !only_enables {
            judge.write(text);
        }
        let path = judge.locate(&judge.scope.cwd.clone(), text.trim_end_matches('*'), true);
        let is_home =
            judge.place.home.as_ref().is_some_and(|home| below(&home.dir, &path).is_some());
        let is_system = listed("/ /etc /usr /var /bin /lib /boot /home /System", path.as_str());
        if args.has("-R --recursive") && (is_home || is_system) && path != judge.place.root {
            let reason = format!(
                "This changes every file below {}, and cannot be undone.",
                judge.shown(&path)
            );
            judge.refuse_path(
                &rules::RECURSIVE_PERMISSIONS,
                &path,
                reason,
                "Change only the files that need it.",
            );
        }
    }
}

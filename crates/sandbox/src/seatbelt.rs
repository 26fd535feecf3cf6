//! The view as a profile for macOS's `sandbox-exec`. It is plain text, so any system can test it.
#![cfg_attr(not(unix), allow(dead_code))]

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::view::{Mode, View};

pub(crate) const PROGRAM: &str = "/usr/bin/sandbox-exec";

pub(crate) const GAPS: [&str; 3] = [
    "Loopback is off, since it would be the host's: tests that start a server fail.",
    "Commands cannot use /tmp, only $TMPDIR.",
    "A process that leaves its process group stays confined, but may outlive its command.",
];

/// `sysctl-read` goes by name, since `kern.procargs2` gives other processes' environments.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "vm.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.boottime") (sysctl-name "kern.ngroups") (sysctl-name "kern.usrstack64")
  (sysctl-name "kern.secure_kernel") (sysctl-name "sysctl.proc_translated"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow system-socket (socket-domain AF_UNIX))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read-metadata (literal "/dev") (literal "/dev/stdin") (literal "/dev/stdout")
  (literal "/dev/stderr"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

const ONLINE: &str = r#"(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow sysctl-read (sysctl-name-prefix "net."))
(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.networkd") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// The arguments before the command. Paths are parameters, so no name can change the profile.
pub(crate) fn arguments(view: &View, network: bool) -> Vec<String> {
    let mut profile = format!("{BASE}{}", if network { ONLINE } else { "" });
    let mut arguments = Vec::new();
    let mut rule = |text: &str, path: &Utf8Path| {
        let name = format!("P{}", arguments.len() / 2);
        profile.extend([&text.replace('@', &format!("(param \"{name}\")")), "\n"]);
        arguments.extend(["-D".to_owned(), format!("{name}={path}")]);
    };
    // The last rule that fits wins, and a folder comes before what is in it.
    let mut on_the_way = BTreeSet::new();
    let mut pinned = BTreeSet::new();
    for (path, &mode) in &view.entries {
        let text = match mode {
            Mode::Temp => continue,
            Mode::Hidden => "(deny file-read* file-map-executable file-write* (subpath @))",
            Mode::Read => {
                "(allow file-read* file-map-executable (subpath @)) (deny file-write* (subpath @))"
            }
            Mode::Write => {
                "(allow file-read* file-map-executable file-write* (subpath @)) \
                 (allow network-bind network-inbound network-outbound (subpath @))"
            }
        };
        rule(text, path);
        if mode != Mode::Hidden {
            on_the_way.extend(path.ancestors().skip(1));
        }
        // Rules go by name, so renaming a folder would free what is protected in it.
        let is_writable = |above: &&Utf8Path| matches!(view.entry(above), Some((_, Mode::Write)));
        pinned.extend(path.ancestors().filter(is_writable));
    }
    on_the_way.extend(view.links.keys().flat_map(|link| link.ancestors()));
    on_the_way.into_iter().for_each(|path| rule("(allow file-read-metadata (literal @))", path));
    pinned.into_iter().for_each(|path| rule("(deny file-write-unlink (literal @))", path));
    arguments.extend(["-p".into(), profile, "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORK: &str = r#"/w/a") (allow default) (""#;

    /// The profile with each parameter in its place.
    fn profile(network: bool) -> String {
        let entries = [
            (WORK.into(), Mode::Write),
            (format!("{WORK}/config/.env").into(), Mode::Hidden),
            ("/opt".into(), Mode::Read),
            ("/opt/app".into(), Mode::Hidden),
            ("/opt/app/.git/objects".into(), Mode::Read),
            ("/tmp".into(), Mode::Temp),
        ];
        let arguments = arguments(&View { entries: entries.into(), ..View::default() }, network);
        let (parameters, [_, profile, _]) = arguments.split_last_chunk().unwrap();
        assert!(!profile.contains("allow default"));
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        parameters.chunks(2).fold(profile.clone(), |profile, pair| {
            let (name, path) = pair[1].split_once('=').unwrap();
            profile.replace(&format!("(param \"{name}\")"), path)
        })
    }

    #[test]
    fn the_most_specific_rule_comes_last() {
        let profile = profile(false);
        let at = |path: &str| profile.find(&format!("(subpath {path})")).unwrap();
        assert!(at("/opt") < at("/opt/app") && at("/opt/app") < at("/opt/app/.git/objects"));
        assert!(profile.contains(&format!("(deny file-write-unlink (literal {WORK}/config))")));
        assert!(!profile.contains("param") && !profile.contains("/tmp"));
    }

    #[test]
    fn only_a_set_up_command_has_the_network() {
        assert!(!profile(false).contains(" ip "));
        assert!(profile(true).contains("(remote ip "));
    }
}

//! The system and toolchain folders that commands may read, and the secrets among them.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::environment::Host;
use crate::files;

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap",
    "/nix/store", "/nix/var/nix/profiles", "/gnu/store", "/run/current-system",
    "/home/linuxbrew/.linuxbrew", "/var/cache/fontconfig", "/sys/devices/system/cpu",
    // It often leads into `/run`.
    "/etc/resolv.conf",
    // macOS. `/System` as a whole would include the data volume, and so every home folder.
    "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple",
    "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Perl", "/Library/Ruby",
    "/Library/Preferences/com.apple.dt.Xcode.plist", "/Applications/Xcode.app", "/var/select",
    "/var/db/timezone", "/var/db/dyld", "/var/db/xcode_select_link",
];

/// Hidden even from a user whose groups may read them.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private",
    "/etc/pki/tls/private", "/etc/letsencrypt", "/etc/krb5.keytab", "/etc/apt/auth.conf",
    "/etc/apt/auth.conf.d", "/etc/kubernetes", "/etc/rancher", "/etc/wireguard", "/etc/environment",
];
const SECRETS_DEPTH: usize = 4;

struct Tool {
    /// Names the tool's folder. Commands get it too, since their `HOME` is another.
    variable: &'static str,
    /// Where the folder is otherwise, below the home folder.
    usual: &'static [&'static str],
    /// What is shown of it, where the rest may hold credentials; empty for all of it.
    parts: &'static [&'static str],
}

const fn tool(variable: &'static str, usual: &'static [&'static str]) -> Tool {
    Tool { variable, usual, parts: &[] }
}

const TOOLS: &[Tool] = &[
    tool("RUSTUP_HOME", &[".rustup"]),
    tool("PYENV_ROOT", &[".pyenv"]),
    tool("UV_PYTHON_INSTALL_DIR", &[".local/share/uv/python"]),
    tool("", &[".local/share/uv/tools"]),
    tool("", &[".local/share/pipx/venvs", ".local/pipx/venvs"]),
    tool("", &[".local/share/pypoetry/venv"]),
    tool("NVM_DIR", &[".nvm"]),
    tool("FNM_DIR", &[".local/share/fnm", ".fnm"]),
    tool("VOLTA_HOME", &[".volta"]),
    tool("NODENV_ROOT", &[".nodenv"]),
    tool("", &[".bun/install/global"]),
    tool("PLAYWRIGHT_BROWSERS_PATH", &[".cache/ms-playwright", "Library/Caches/ms-playwright"]),
    tool("RBENV_ROOT", &[".rbenv"]),
    tool("", &[".rvm"]),
    tool("GEM_HOME", &[]),
    tool("ASDF_DIR", &[]),
    tool("ASDF_DATA_DIR", &[".asdf"]),
    tool("MISE_DATA_DIR", &[".local/share/mise"]),
    tool("GOROOT", &[]),
    tool("JAVA_HOME", &[]),
    tool("", &[".sdkman/candidates"]),
    tool("ANDROID_HOME", &[]),
    tool("DEVELOPER_DIR", &[]),
    tool("FLUTTER_ROOT", &[]),
    tool("", &[".ghcup"]),
    tool("ELAN_HOME", &[".elan"]),
    Tool { variable: "DOTNET_ROOT", usual: &[], parts: DOTNET },
    Tool { variable: "CONDA_PREFIX", usual: &[], parts: PREFIX },
];
const DOTNET: &[&str] = &["dotnet", "host", "packs", "sdk", "sdk-manifests", "shared"];

/// What an installation keeps beside its `bin`.
#[rustfmt::skip]
const PREFIX: &[&str] = &[
    "bin", "lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg", "conda-meta",
    "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu",
];

/// Each names a file or a folder of certificates, or of packages.
#[rustfmt::skip]
pub(crate) const FILE_VARIABLES: &[&str] = &[
    "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "PIP_FIND_LINKS",
];

#[derive(Debug, Default)]
pub(crate) struct Toolchains {
    pub folders: Vec<Utf8PathBuf>,
    pub secrets: Vec<Utf8PathBuf>,
    pub variables: BTreeMap<String, String>,
}

impl Toolchains {
    pub fn find(host: &Host) -> Self {
        let mut found = Self::default();
        found.folders.extend(SYSTEM.iter().map(Utf8PathBuf::from));
        for tool in TOOLS {
            let root = host.folder(tool.variable, tool.usual).or_else(|| on_path(host, tool));
            let Some(root) = root else { continue };
            if !tool.variable.is_empty() {
                found.variables.insert(tool.variable.into(), root.to_string());
            }
            match tool.parts {
                [] => found.folders.push(root),
                parts => found.folders.extend(parts.iter().map(|part| root.join(part))),
            }
        }
        for folder in host.path() {
            found.folders.extend(installation(host, &folder));
            if host.at_home("").is_some_and(|home| folder.starts_with(home)) {
                found.folders.extend(linked_programs(host, &folder));
            }
        }
        let named = FILE_VARIABLES.iter().filter_map(|name| host.get(name));
        found.folders.extend(named.map(Utf8PathBuf::from));
        found.folders.retain(|folder| host.may_show(folder));

        found.secrets.extend(SECRETS.iter().map(Utf8PathBuf::from).filter(|path| path.exists()));
        // Root owns the system's secrets, so dropping its capabilities does not keep it out.
        if files::is_root() {
            unshared("/etc".into(), SECRETS_DEPTH, &mut found.secrets);
        }
        found
    }
}

/// Where `HOME` is not the one it was installed in, its shims on `PATH` still show the way.
fn on_path(host: &Host, tool: &Tool) -> Option<Utf8PathBuf> {
    host.path().into_iter().find_map(|folder| {
        let root = folder.parent().filter(|_| folder.ends_with("shims"))?;
        tool.usual.iter().any(|usual| root.ends_with(usual)).then(|| root.to_owned())
    })
}

/// A folder of programs, with what they need beside it. Never its parent, which may be anything.
pub(crate) fn installation(host: &Host, bin: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut folders = vec![bin.to_owned()];
    // `~/.local/share` holds keyrings and histories.
    let is_personal = |prefix: &Utf8Path| !host.may_show(prefix) || prefix.join(".git").exists();
    if let Some(prefix) = bin.parent().filter(|p| bin.ends_with("bin") && !is_personal(p)) {
        folders.extend(PREFIX.iter().map(|part| prefix.join(part)));
    }
    if bin.ends_with("node_modules/.bin") {
        folders.extend(bin.parent().map(Utf8Path::to_owned));
    }
    folders.retain(|folder| host.may_show(folder) && !folder.join(".git").exists());
    folders
}

/// What the links in a folder such as `~/.local/bin` lead to, if that is a program in a `bin`.
fn linked_programs(host: &Host, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Some(folder) = folder.canonicalize_utf8().ok().filter(|real| !real.starts_with("/nix"))
    else {
        return Vec::new();
    };
    let links = files::entries(&folder).into_iter().filter(|(_, kind)| kind.is_symlink());
    let bins =
        links.filter_map(|(link, _)| Some(link.canonicalize_utf8().ok()?.parent()?.to_owned()));
    let bins: BTreeSet<_> = bins.filter(|bin| bin.ends_with("bin") && *bin != folder).collect();
    bins.iter().flat_map(|bin| installation(host, bin)).collect()
}

/// What not every user may read. An empty file, such as a lock, is not worth a mount.
fn unshared(folder: &Utf8Path, depth: usize, found: &mut Vec<Utf8PathBuf>) {
    for (path, kind) in files::entries(folder) {
        if kind.is_symlink() {
            continue;
        }
        let Ok(metadata) = path.symlink_metadata() else { continue };
        if !files::is_shared(&metadata) && (kind.is_dir() || metadata.len() > 0) {
            found.push(path);
        } else if kind.is_dir() && depth > 1 {
            unshared(&path, depth - 1, found);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn no_variable_shows_the_home_folder_or_its_credentials() {
        let temp = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(temp.path()).unwrap().canonicalize_utf8().unwrap();
        let home = root.join("me");
        let shown = ["bin", ".local/bin", ".cargo/bin", "app/bin", "node/bin", "node/lib"];
        for folder in shown.iter().chain(&["lib", ".local/share", "app/.git", "app/lib"]) {
            std::fs::create_dir_all(home.join(folder)).unwrap();
        }
        files::symlink(&home, &root.join("link")).unwrap();
        let path = format!(
            "{home}/bin:{home}/.local/bin:{home}/.cargo/bin:{home}/app/bin:{home}/node/bin:\
             {home}:{root}:{root}/link:{home}/app:{home}/bin/..:/:/tmp:/home:.:"
        );
        let host = Host::from([
            ("HOME", home.as_str()),
            ("PATH", &path),
            ("JAVA_HOME", home.as_str()),
            ("GOROOT", &format!("{home}/.local")),
        ]);
        let mut found = Toolchains::find(&host).folders;
        found.retain(|folder| !SYSTEM.contains(&folder.as_str()));
        found.dedup();
        assert_eq!(found, shown.map(|folder| home.join(folder)));
    }
}

//! The variables that commands get: an allow-list of the user's, and our own.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::toolchains::{FILE_VARIABLES, Toolchains};
use crate::{Confinement, Spec, files};

pub(crate) type Variables = BTreeMap<String, String>;

/// A final `*` stands for any ending.
#[rustfmt::skip]
const PASSED: &[&str] = &[
    "LANG", "LANGUAGE", "LC_*", "TZ", "TZDIR", "LOCALE_ARCHIVE", "USER", "LOGNAME",
    "CC", "CXX", "AR", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "LIBRARY_PATH",
    "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "SDKROOT", "MACOSX_DEPLOYMENT_TARGET",
    "NIX_CC*", "NIX_BINTOOLS*", "NIX_CFLAGS_*", "NIX_LDFLAGS*", "NIX_LD*",
    "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "RUSTDOCFLAGS", "RUST_BACKTRACE", "CARGO_BUILD_JOBS",
    "PYENV_VERSION", "CONDA_DEFAULT_ENV", "NODENV_VERSION",
    "RBENV_VERSION", "GEM_PATH", "GOFLAGS", "GOTOOLCHAIN", "CGO_ENABLED", "COREPACK_ENABLE_*",
];

#[rustfmt::skip]
const PASSED_ONLINE: &[&str] = &[
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_DEFAULT_TIMEOUT",
    "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_NATIVE_TLS",
    "NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER",
    "COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS", "CARGO_HTTP_PROXY",
    "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE", "GONOPROXY",
];

/// Nobody is there to page, answer or look at colours.
pub(crate) const UNATTENDED: &[(&str, &str)] = &[
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("PYTHONUNBUFFERED", "1"),
    // Python takes its cache for current after an edit of the same size in the same second.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PIP_NO_INPUT", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("npm_config_update_notifier", "false"),
    ("COREPACK_ENABLE_DOWNLOAD_PROMPT", "0"),
    // Root without its capabilities cannot give files away.
    ("TAR_OPTIONS", "--no-same-owner"),
];

/// Package managers use their caches, or fail at once, instead of retrying for minutes.
pub(crate) const OFFLINE: &[(&str, &str)] = &[
    ("CARGO_NET_OFFLINE", "true"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("UV_OFFLINE", "1"),
    ("PIP_RETRIES", "0"),
    ("npm_config_fetch_retries", "0"),
    ("GOPROXY", "off"),
];

/// Below the private home, where a set-up command installs programs.
pub(crate) const OWN_PROGRAMS: [&str; 3] = [".local/bin", ".cargo/bin", "go/bin"];

/// Folders that hold everything, or everyone's: only something inside them is ever shown.
#[rustfmt::skip]
const TOO_WIDE: &[&str] = &[
    "/root", "/home", "/Users", "/tmp", "/var/tmp", "/private/tmp", "/run", "/mnt", "/media", "/srv",
];
const TOO_WIDE_AT_HOME: &[&str] = &[".local/share", ".config", ".cache", ".cargo", "Library"];

/// The user's own environment.
pub(crate) struct Host {
    variables: Variables,
    home: Option<Utf8PathBuf>,
}

impl<const N: usize> From<[(&str, &str); N]> for Host {
    fn from(variables: [(&str, &str); N]) -> Self {
        Self::new(owned(&variables).collect())
    }
}

impl Host {
    pub fn current() -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::new(variables.collect())
    }

    fn new(variables: Variables) -> Self {
        let home =
            variables.get("HOME").and_then(|home| Utf8Path::new(home).canonicalize_utf8().ok());
        Self { variables, home }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn at_home(&self, relative: &str) -> Option<Utf8PathBuf> {
        Some(self.home.as_ref()?.join(relative))
    }

    /// What `variable` names, or else the first of the usual places below home that exists.
    pub fn folder(&self, variable: &str, usual: &[&str]) -> Option<Utf8PathBuf> {
        let usual = usual.iter().filter_map(|relative| self.at_home(relative));
        let named = self.get(variable).map(Utf8PathBuf::from);
        named.into_iter().chain(usual).find(|path| path.is_absolute() && path.exists())
    }

    /// Without relative entries, which would run the repository's files under a tool's name.
    pub fn path(&self) -> Vec<Utf8PathBuf> {
        let path = self.get("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin");
        let folders = std::env::split_paths(path).filter_map(|path| path.try_into().ok());
        folders.filter(|path: &Utf8PathBuf| path.is_absolute()).collect()
    }

    /// Whether it exists, and showing it would not show a home folder or the like.
    pub fn may_show(&self, path: &Utf8Path) -> bool {
        let Some(real) = path.canonicalize_utf8().ok().filter(|_| path.is_absolute()) else {
            return false;
        };
        let at_home = TOO_WIDE_AT_HOME.iter().filter_map(|relative| self.at_home(relative));
        let mut wide = TOO_WIDE.iter().map(Utf8PathBuf::from).chain(at_home);
        let is_a_home = real.parent().is_some_and(|parent| parent == "/home" || parent == "/Users");
        !is_a_home && !wide.any(|wide| wide.starts_with(&real))
    }

    fn passed(&self, patterns: &[&str]) -> impl Iterator<Item = (String, String)> {
        let fits = |name: &str, pattern: &str| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        };
        self.variables
            .iter()
            .filter(move |(name, _)| patterns.iter().any(|pattern| fits(name, pattern)))
            .map(|(name, value)| (name.clone(), value.clone()))
    }
}

pub(crate) fn variables(
    host: &Host,
    toolchains: &Toolchains,
    spec: &Spec,
    confinement: Confinement,
    network: bool,
) -> Variables {
    let mut all: Variables = host.passed(PASSED).chain(owned(UNATTENDED)).collect();
    all.extend(toolchains.variables.clone());
    if network || confinement == Confinement::None {
        all.extend(host.passed(PASSED_ONLINE).chain(host.passed(FILE_VARIABLES)));
    } else {
        all.extend(owned(OFFLINE));
    }
    if !files::is_root() {
        all.remove("TAR_OPTIONS");
    }
    let home = spec.home();
    // The short name leaves room for a socket's path, which may have 108 bytes.
    let temp = if confinement == Confinement::Namespaces { "/tmp".into() } else { spec.temp() };
    all.extend(owned(&[
        ("HOME", home.as_str()),
        ("TMPDIR", temp.as_str()),
        // Java takes its home folder from the list of users.
        ("GRADLE_USER_HOME", home.join(".gradle").as_str()),
        ("MAVEN_OPTS", &format!("-Duser.home={home} -Djava.io.tmpdir={temp}")),
    ]));
    let own = OWN_PROGRAMS.map(|folder| home.join(folder));
    let path = spec.path.iter().cloned().chain(host.path()).chain(own);
    let path: Vec<String> = path.map(String::from).collect();
    all.insert("PATH".into(), path.join(if cfg!(windows) { ";" } else { ":" }));
    all.extend(spec.variables.clone());
    all
}

fn owned(pairs: &[(&str, &str)]) -> impl Iterator<Item = (String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into()))
}

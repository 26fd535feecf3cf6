//! What a caller asks of a sandbox.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confinement {
    Namespaces,
    Landlock,
    Seatbelt,
    None,
}

impl Confinement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
            Self::None => "none",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Namespaces => "Linux namespaces",
            Self::Landlock => "Landlock and seccomp",
            Self::Seatbelt => "macOS Seatbelt",
            Self::None => "no confinement",
        }
    }
}

/// Where entries overlap, the most specific wins; of two for one path, the stricter.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Spec {
    /// Writable, and the folder in which commands start. Absolute.
    pub workdir: Utf8PathBuf,
    /// Holds the private `tmp` and `home`, which last until the caller deletes it.
    pub private: Utf8PathBuf,
    /// These may be missing, or be replaced between commands.
    pub readable: Vec<Utf8PathBuf>,
    /// Only ever from the user's own settings.
    pub writable: Vec<Utf8PathBuf>,
    /// Read-only although inside the workdir.
    pub protected: Vec<Utf8PathBuf>,
    /// Unreadable although inside something visible.
    pub hidden: Vec<Utf8PathBuf>,
    pub variables: BTreeMap<String, String>,
    /// Put before `PATH`.
    pub path: Vec<Utf8PathBuf>,
    /// `None` asks for the best available, which is never [`Confinement::None`].
    pub wanted: Option<Confinement>,
}

impl Spec {
    pub(crate) fn home(&self) -> Utf8PathBuf {
        self.private.join("home")
    }

    pub(crate) fn temp(&self) -> Utf8PathBuf {
        self.private.join("tmp")
    }
}

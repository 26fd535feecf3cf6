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
    E2b,
    Daytona,
    None,
}

impl Confinement {
    /// Commands run on another machine, which gets the workdir and nothing else of this one.
    pub fn is_remote(self) -> bool {
        matches!(self, Self::E2b | Self::Daytona)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
            Self::E2b => "e2b",
            Self::Daytona => "daytona",
            Self::None => "none",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Namespaces => "Linux namespaces",
            Self::Landlock => "Landlock and seccomp",
            Self::Seatbelt => "macOS Seatbelt",
            Self::E2b => "an E2B machine",
            Self::Daytona => "a Daytona machine",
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
    /// Never sent to a remote machine, since they may hold keys.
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

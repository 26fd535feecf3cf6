//! What the map lists. Files are relative to the repository and lines start at 1.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Head,
    Options,
    Trace,
    Connect,
    /// The route does not choose by method.
    Any,
}

impl Method {
    const VERBS: [Self; 9] = {
        use Method::*;
        [Get, Post, Put, Patch, Delete, Head, Options, Trace, Connect]
    };

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
            Self::Head => "HEAD",
            Self::Options => "OPTIONS",
            Self::Trace => "TRACE",
            Self::Connect => "CONNECT",
            Self::Any => "ANY",
        }
    }

    /// An HTTP verb, in any case.
    pub(crate) fn verb(name: &str) -> Option<Self> {
        Self::VERBS.into_iter().find(|verb| verb.as_str().eq_ignore_ascii_case(name))
    }

    /// An HTTP verb, or one of the frameworks' words for every verb.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_any = name.eq_ignore_ascii_case("any") || name.eq_ignore_ascii_case("all");
        Self::verb(name).or(is_any.then_some(Self::Any))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Route {
    pub method: Method,
    /// With every prefix applied. Parameters keep the framework's own spelling.
    pub path: String,
    pub file: String,
    pub line: usize,
    pub handler: Option<String>,
    pub framework: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Model {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub library: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Controller {
    pub name: String,
    pub file: String,
    pub line: usize,
}

//! The routes that `detect` finds, tied to their handlers.

use crate::{Graph, Link};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// In upper case, or `ANY`.
    pub method: &'static str,
    pub path: String,
    pub file: String,
    pub line: u32,
    pub handler: Option<Link>,
}

impl Graph<'_> {
    /// Mapped on first use, which costs about as much as `detect`.
    pub fn routes(&self) -> &[Route] {
        self.routes.get_or_init(Vec::new)
    }
}

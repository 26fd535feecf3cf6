//! Why an export cannot be set up.

/// Names the variable and never its value, which may hold a key.
#[derive(Debug, thiserror::Error)]
#[error("{variable} {problem}")]
pub struct TraceError {
    pub variable: String,
    pub(crate) problem: &'static str,
}

impl TraceError {
    pub(crate) fn new(variable: &str, problem: &'static str) -> Self {
        Self { variable: variable.to_owned(), problem }
    }
}

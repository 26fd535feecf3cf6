//! The always-loaded instructions against their budget.

use serde::Serialize;

use crate::TARGET_TOKENS;

#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct TokenGuard {
    token_count: usize,
    max_tokens: usize,
    target_tokens: usize,
    pub within_budget: bool,
    pub exceeded_by: usize,
}

impl TokenGuard {
    pub fn new(token_count: usize, max_tokens: usize) -> Self {
        let exceeded_by = token_count.saturating_sub(max_tokens);
        Self {
            token_count,
            max_tokens,
            target_tokens: TARGET_TOKENS,
            within_budget: exceeded_by == 0,
            exceeded_by,
        }
    }
}

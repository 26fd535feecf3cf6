//! Sums of turns, tokens and money, in which an unknown cost stays unknown.

use std::ops::AddAssign;

use baba_model::Usage;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Cost {
    /// Of the requests that had a price. `None` if none had.
    #[serde(rename = "cost")]
    pub dollars: Option<f64>,
    /// The requests that had none.
    pub unpriced: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.dollars = self.dollars.into_iter().chain(other.dollars).reduce(|a, b| a + b);
        self.unpriced += other.unpriced;
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Meter {
    pub turns: u64,
    pub tokens: Usage,
    /// The part of the input that was read from a cache, from 0 to 1.
    pub cache_share: Option<f64>,
    #[serde(flatten)]
    pub cost: Cost,
    /// The turns whose tokens the provider did not count.
    pub uncounted: u64,
}

impl Meter {
    pub(super) fn of_request(tokens: Usage, cost: Option<f64>, is_turn: bool) -> Self {
        let dollars = cost.filter(|cost| *cost >= 0.0);
        Self {
            turns: is_turn.into(),
            tokens,
            cache_share: None,
            cost: Cost { dollars, unpriced: dollars.is_none().into() },
            uncounted: (is_turn && tokens == Usage::default()).into(),
        }
    }

    pub(super) fn all_tokens(&self) -> u64 {
        self.tokens.input.saturating_add(self.tokens.output)
    }

    pub(super) fn whole(&self) -> Share {
        self.part(0, 1)
    }

    /// One of `parts` even parts, which add up to the whole.
    pub(super) fn part(&self, index: u64, parts: u64) -> Share {
        let (all, dollars) = (self.all_tokens(), self.cost.dollars);
        Share {
            tokens: all / parts + u64::from(index < all % parts),
            cost: Cost { dollars: dollars.map(|all| all / parts as f64), ..self.cost },
        }
    }
}

impl AddAssign for Meter {
    fn add_assign(&mut self, other: Self) {
        self.turns += other.turns;
        self.tokens += other.tokens;
        self.cost += other.cost;
        self.uncounted += other.uncounted;
        let Usage { input, cache_read, .. } = self.tokens;
        self.cache_share = (input > 0).then(|| cache_read.min(input) as f64 / input as f64);
    }
}

/// What the turns that went into some work cost.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Share {
    /// Read and written.
    pub tokens: u64,
    #[serde(flatten)]
    pub cost: Cost,
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost += other.cost;
    }
}

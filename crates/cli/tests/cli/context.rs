//! `baba agents context`, and the `shadowed` rule.

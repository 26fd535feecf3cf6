//! The queries of `baba graph`.

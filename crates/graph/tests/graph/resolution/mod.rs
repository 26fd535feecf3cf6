//! The languages that are resolved by imports and types.

//! The Cypher subset.

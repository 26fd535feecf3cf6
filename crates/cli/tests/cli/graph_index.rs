//! `baba graph index`, `export` and `import`: the index stays current and whole.

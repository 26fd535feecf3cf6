//! `baba agents audit`.

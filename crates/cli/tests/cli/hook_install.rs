//! `baba hook install` and `uninstall`, and the hooks that `fix` writes.

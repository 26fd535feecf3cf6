//! What holds for the program as a whole.

use std::process::Command;

#[test]
fn all_three_names_print_the_bare_version() {
    for program in
        [env!("CARGO_BIN_EXE_baba"), env!("CARGO_BIN_EXE_bbyg"), env!("CARGO_BIN_EXE_matryoshka")]
    {
        let output = Command::new(program).arg("-v").output().unwrap();
        assert_eq!(output.stdout, concat!(env!("CARGO_PKG_VERSION"), "\n").as_bytes());
    }
}

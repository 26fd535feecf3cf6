//! RSA keys, made by the `openssl` program so that none is in the repository.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub static KEY: LazyLock<Key> = LazyLock::new(Key::new);

pub struct Key {
    pub pkcs1: String,
    pub pkcs8: String,
    pub public_der: Vec<u8>,
}

impl Key {
    pub fn new() -> Self {
        let pkcs8 = openssl("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:2048", b"").unwrap();
        // LibreSSL has no such flag, and needs none.
        let pkcs1 = openssl("rsa -traditional", &pkcs8).or_else(|| openssl("rsa", &pkcs8)).unwrap();
        let public_der = openssl("rsa -RSAPublicKey_out -outform DER", &pkcs8).unwrap();
        let [pkcs1, pkcs8] = [pkcs1, pkcs8].map(|pem| String::from_utf8(pem).unwrap());
        assert_ne!(pkcs1, pkcs8);
        Self { pkcs1, pkcs8, public_der }
    }
}

fn openssl(arguments: &str, input: &[u8]) -> Option<Vec<u8>> {
    let mut command = Command::new("openssl");
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().expect("these tests need openssl");
    child.stdin.take().unwrap().write_all(input).ok();
    let output = child.wait_with_output().unwrap();
    output.status.success().then_some(output.stdout)
}

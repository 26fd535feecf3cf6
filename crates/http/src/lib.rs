//! The one way that a blocking HTTP client is set up: TLS, proxies, and no redirects.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
#[error("SSL_CERT_FILE holds no certificate in PEM")]
pub struct BadCertificates;

/// Every status is an answer, and no redirect is followed, so a key reaches one origin only.
/// `certificates` are in PEM, and take the place of the built-in authorities.
pub fn client(
    is_loopback: bool,
    certificates: Option<&[u8]>,
) -> Result<ConfigBuilder<AgentScope>, BadCertificates> {
    let roots = certificates.map_or(Ok(RootCerts::WebPki), authorities)?;
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(cryptography()));
    Ok(ureq::Agent::config_builder()
        .tls_config(tls.root_certs(roots).build())
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .user_agent(concat!("matryoshka/", env!("CARGO_PKG_VERSION"))))
}

#[allow(deprecated, reason = "the alternative, aws-lc, is a large C build")]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn authorities(pem: &[u8]) -> Result<RootCerts, BadCertificates> {
    let certificates = ureq::tls::parse_pem(pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let certificates: Vec<_> = certificates.collect();
    if certificates.is_empty() {
        return Err(BadCertificates);
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

//! One POST to this machine. It is HTTP/1.0 by hand, since the shared client has no Unix sockets,
//! and sets up TLS and proxies, for which a hook has neither the use nor the time.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use super::Silence;

const ROUTE: &str = "/predict";
const MAX_REPLY_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub(super) struct Endpoint {
    address: Address,
    route: String,
}

#[derive(Clone)]
enum Address {
    /// Tried in order.
    Loopback(Vec<SocketAddr>),
    Socket(Utf8PathBuf),
}

/// No name is looked up, so none can lead off this machine.
fn loopback(authority: &str) -> Option<Vec<SocketAddr>> {
    let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (authority, 80),
    };
    let hosts = match host.trim_matches(['[', ']']) {
        "localhost" => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        literal => vec![literal.parse().ok().filter(IpAddr::is_loopback)?],
    };
    Some(hosts.into_iter().map(|host| SocketAddr::new(host, port)).collect())
}

impl Endpoint {
    pub fn of(url: Option<&str>, socket: Option<Utf8PathBuf>) -> Result<Option<Self>, String> {
        let wrong = || "`fast_gate.url` must be http:// and on loopback".to_owned();
        let parts = url.filter(|url| !url.is_empty()).map(|url| {
            let rest = url.strip_prefix("http://")?;
            let (authority, route) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            route
                .bytes()
                .all(|byte| byte.is_ascii_graphic())
                .then_some((loopback(authority)?, route))
        });
        let (hosts, route) = parts.map(|parts| parts.ok_or_else(wrong)).transpose()?.unzip();
        let address = match (socket.filter(|socket| socket != ""), hosts) {
            // A relative one would be in whichever repository is open.
            (Some(socket), _) if socket.is_relative() => {
                return Err("`fast_gate.socket` must be an absolute path, or from ~/".into());
            }
            (Some(socket), _) => Address::Socket(socket),
            (None, Some(hosts)) => Address::Loopback(hosts),
            (None, None) => return Ok(None),
        };
        let route = route.filter(|route| route.len() > 1).unwrap_or(ROUTE).to_owned();
        Ok(Some(Self { address, route }))
    }

    /// The reply's body, or `None` at the deadline.
    pub fn post(&self, body: String, deadline: Instant) -> Option<Result<Vec<u8>, Silence>> {
        let left = deadline.checked_duration_since(Instant::now())?;
        let (endpoint, (sender, receiver)) = (self.clone(), mpsc::channel());
        // Connecting to a Unix socket has no timeout, and a server can drip its reply.
        let work = move || sender.send(endpoint.exchange(&body, left * 2));
        if let Err(error) = std::thread::Builder::new().spawn(work) {
            return Some(Err(error.into()));
        }
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
    }

    fn exchange(&self, body: &str, patience: Duration) -> Result<Vec<u8>, Silence> {
        let request = format!(
            "POST {} HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.route,
            body.len()
        );
        match &self.address {
            Address::Loopback(hosts) => {
                let stream = TcpStream::connect(&hosts[..])?;
                stream.set_read_timeout(Some(patience))?;
                talk(stream, &request)
            }
            #[cfg(unix)]
            Address::Socket(path) => {
                let stream = std::os::unix::net::UnixStream::connect(path)?;
                stream.set_read_timeout(Some(patience))?;
                talk(stream, &request)
            }
            #[cfg(not(unix))]
            Address::Socket(_) => Err(io::Error::from(io::ErrorKind::Unsupported).into()),
        }
    }
}

fn talk(mut stream: impl Read + Write, request: &str) -> Result<Vec<u8>, Silence> {
    stream.write_all(request.as_bytes())?;
    let (mut reply, mut piece) = (Vec::new(), [0; 4096]);
    while reply.len() <= MAX_REPLY_BYTES {
        let count = match stream.read(&mut piece) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read?,
        };
        reply.extend(&piece[..count]);
        if let Some(end) = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n") {
            let head = String::from_utf8_lossy(&reply[..end]).to_ascii_lowercase();
            let status = head.split_whitespace().nth(1).and_then(|it| it.parse::<u16>().ok());
            let length = head.lines().find_map(|line| line.strip_prefix("content-length:"));
            let (length, body) = (length.and_then(|it| it.trim().parse().ok()), &reply[end + 4..]);
            match status.ok_or(Silence::Garbled)? {
                200 if count == 0 || length == Some(body.len()) => return Ok(body.to_vec()),
                200 => {}
                other => return Err(Silence::Status(other)),
            }
        } else if count == 0 {
            break;
        }
    }
    Err(Silence::Garbled)
}

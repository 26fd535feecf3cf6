//! An OTLP server on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

pub enum Answer {
    /// What follows `HTTP/1.1`, up to the last header.
    Head(&'static str),
    Body(Vec<u8>),
    Silence,
}

pub struct Received {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub request: ExportTraceServiceRequest,
}

pub struct Collector {
    pub url: String,
    received: Receiver<Received>,
}

impl Collector {
    /// Gives `answers` in turn, and then takes everything.
    pub fn start(answers: Vec<Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, received) = channel();
        std::thread::spawn(move || {
            let (mut answers, mut unanswered) = (answers.into_iter(), Vec::new());
            for mut stream in listener.incoming().map(Result::unwrap) {
                sender.send(read(&stream)).ok();
                let (head, body) = match answers.next().unwrap_or(Answer::Head("200 OK")) {
                    Answer::Head(head) => (head, Vec::new()),
                    Answer::Body(body) => ("200 OK", body),
                    Answer::Silence => {
                        unanswered.push(stream);
                        continue;
                    }
                };
                let rest = format!("connection: close\r\ncontent-length: {}", body.len());
                let head = format!("HTTP/1.1 {head}\r\n{rest}\r\n\r\n");
                stream.write_all(&[head.into_bytes(), body].concat()).ok();
            }
        });
        Self { url, received }
    }

    pub fn next(&self) -> Received {
        self.received.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    pub fn rest(&self) -> Vec<Received> {
        self.received.try_iter().collect()
    }
}

pub fn spans<'a>(requests: impl IntoIterator<Item = &'a ExportTraceServiceRequest>) -> Vec<Span> {
    let resources = requests.into_iter().flat_map(|request| &request.resource_spans);
    resources.flat_map(|resource| &resource.scope_spans).flat_map(|s| s.spans.clone()).collect()
}

fn read(stream: &TcpStream) -> Received {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map(Result::unwrap);
    let path = lines.next().unwrap().split(' ').nth(1).unwrap().to_owned();
    let header = |line: String| line.split_once(": ").map(|(k, v)| (k.to_lowercase(), v.into()));
    let headers: HashMap<String, String> = lines.map_while(header).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    let request = match headers["content-type"].as_str() {
        "application/json" => serde_json::from_slice(&body).unwrap(),
        "application/x-protobuf" => Message::decode(body.as_slice()).unwrap(),
        other => panic!("{other} is no encoding of OTLP"),
    };
    Received { path, headers, request }
}

//! An API server that only a proxy leads to: its name is in no DNS.

use std::io::{BufRead, BufReader, Read, Write, copy};
use std::net::{Shutdown, TcpListener, TcpStream};

use serde_json::json;

use super::lab::KubeLab;
use crate::common::Run;

/// Among the names in the lab's certificate.
const NAME: &str = "api.example.test";

/// Reads a client's request, and says whether it is granted.
type Greeting = fn(&mut TcpStream) -> bool;

fn connect(client: &mut TcpStream, wanted: &str) -> bool {
    let head: Vec<_> = BufReader::new(&*client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let is_granted = head.concat().contains(wanted);
    write!(client, "HTTP/1.1 {} -\r\n\r\n", if is_granted { 200 } else { 407 }).is_ok() && is_granted
}

fn socks5(client: &mut TcpStream) -> bool {
    let mut bytes = [0; 300];
    let mut exchange = |reply: &[u8]| client.read(&mut bytes).is_ok() && client.write_all(reply).is_ok();
    exchange(&[5, 0]) && exchange(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
}

/// Leads every client to `port`, whatever it asks for. Gives its own address.
fn proxy(port: u16, greet: Greeting) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            if !greet(&mut client) {
                continue;
            }
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                std::thread::spawn(move || copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write)));
            }
        }
    });
    address
}

#[test]
fn the_api_server_is_reached_through_the_kubeconfig_s_proxy_or_that_of_the_environment() {
    let lab = KubeLab::up(1, 0);
    let (cluster, port) = (&lab.sandbox, lab.sandbox.read("lab/run/base").trim().parse().unwrap());
    let connect_with = |proxy_url: &str, variable: &str| {
        let mut config = lab.kubectl("config view --raw -o json").json();
        config["clusters"][0]["cluster"]["server"] = json!(format!("https://{NAME}:{port}"));
        config["clusters"][0]["cluster"]["proxy-url"] = json!(proxy_url);
        cluster.write("proxied.conf", config.to_string());
        let line = "connect kubernetes --kubeconfig proxied.conf --cert-dir lab/pki --replace";
        Run::of(cluster.command(line).env("HTTPS_PROXY", variable))
    };
    let open = proxy(port, |client| connect(client, "CONNECT "));
    // ann:s3cret
    let guarded = proxy(port, |client| connect(client, "Basic YW5uOnMzY3JldA=="));
    for (proxy_url, variable) in [
        (format!("http://ann:s3cret@{guarded}"), "127.0.0.1:1"),
        (format!("socks5://{}", proxy(port, socks5)), ""),
        (String::new(), &format!("ann:s3cret@{open}")),
    ] {
        connect_with(&proxy_url, variable).exits(0);
        cluster.ok("-vv status").says("1 of 1 API server ready").never_says("s3cret");
        assert!(!std::fs::read_to_string(cluster.state_path()).unwrap().contains("s3cret"));
    }
    let refused = connect_with(&format!("http://ann:wr0ng@{guarded}"), "");
    refused.exits(1).says(&format!("through http://{guarded}")).never_says("wr0ng");
}

//! The addresses of a host and the home of a user, as the system's `getent` finds them.
//!
//! The release program is static. Its own glibc would load the system's NSS modules, such as mdns or sss, and crash in
//! them if they were made for another version. Only where there is no `getent`, and so no such module, is it asked.

#![allow(clippy::disallowed_methods)]

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::process;

const GETENT: &str = "/usr/bin/getent";

/// In the system's order of preference. It blocks for as long as the resolver does.
pub(crate) fn addresses_of(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let answer = match getent("ahosts", host) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok((host, port).to_socket_addrs()?.collect()),
        answer => answer?,
    };
    let ips = answer.lines().filter_map(|line| line.split_whitespace().next()?.parse::<IpAddr>().ok());
    let mut addresses: Vec<SocketAddr> = ips.map(|ip| (ip, port).into()).collect();
    // Each is listed once for every kind of socket.
    addresses.dedup();
    if addresses.is_empty() {
        return Err(io::Error::other(format!("no address was found for {host}")));
    }
    Ok(addresses)
}

/// `user` is a name or a number.
pub(crate) fn home_of(user: &str) -> Option<PathBuf> {
    getent("passwd", user).ok()?.lines().next()?.split(':').nth(5).filter(|home| !home.is_empty()).map(Into::into)
}

/// For when `HOME` is unset, as it is under systemd.
pub(crate) fn own_home() -> Option<PathBuf> {
    match std::path::Path::new(GETENT).exists() {
        true => home_of(&rustix::process::getuid().as_raw().to_string()),
        false => std::env::home_dir(),
    }
}

/// Empty when there is no such entry.
fn getent(database: &str, key: &str) -> io::Result<String> {
    if key.is_empty() || key.starts_with('-') {
        return Ok(String::new());
    }
    let mut command = Command::new(GETENT);
    let output = process::detach(command.args([database, key]).stdin(Stdio::null()))?.output()?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_each_of_its_addresses_once() {
        let found = addresses_of("localhost", 7).unwrap();
        assert_eq!(found.iter().filter(|address| address.to_string() == "127.0.0.1:7").count(), 1);
        assert_eq!(addresses_of("--help", 7).unwrap_err().to_string(), "no address was found for --help");
    }
}

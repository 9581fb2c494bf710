//! TCP and ssh are reached from inside a node, since no route leads into the lab.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::lab::Swarm;
use crate::common::{DAYTWO, Run, Sandbox, eventually};

fn daytwo_on(swarm: &Swarm, node: usize, variables: &str, line: &str) -> Run {
    let folder = swarm.sandbox.root().display();
    Run::of(&mut swarm.lab_command(&format!("exec {node} env -C {folder} {variables} {DAYTWO} {line}")))
}

fn shell(sandbox: &Sandbox, script: &str) {
    Run::of(sandbox.program("sh").args(["-ec", script])).exits(0);
}

/// A CA in `folder`, with a certificate for node1's daemon and one for a client.
fn make_pki(sandbox: &Sandbox, folder: &str) {
    let new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    let leaf = format!("{new} -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE");
    shell(
        sandbox,
        &format!(
            "mkdir {folder}; cd {folder}
            {new} -subj /CN={folder} -keyout ca.key -out ca.pem
            {leaf} -subj /CN=node1 -addext subjectAltName=IP:10.77.0.1 -keyout server.key -out server.pem
            {leaf} -subj /CN=client -addext extendedKeyUsage=clientAuth -keyout key.pem -out cert.pem"
        ),
    );
}

#[test]
fn tls_is_mutual_and_trusts_only_the_given_ca() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    make_pki(cluster, "pki");
    make_pki(cluster, "other");
    let pki = cluster.path("pki").display().to_string();
    let flags = format!(
        "--host=tcp://0.0.0.0:2376\n--tlsverify\n--tlscacert={pki}/ca.pem\n--tlscert={pki}/server.pem\n--tlskey={pki}/server.key\n"
    );
    fs::write(swarm.home(1).join("flags"), flags).unwrap();
    swarm.lab("stop 1");
    swarm.lab("start 1");
    swarm.await_managers(1, 1);

    let connect = |variables, flags: &str| daytwo_on(&swarm, 2, variables, &format!("connect swarm --replace {flags}"));
    let from_variables = "DOCKER_TLS_VERIFY=0 DOCKER_CERT_PATH=pki DOCKER_HOST=tcp://10.77.0.1";
    connect(from_variables, "--tlscacert other/ca.pem").exits(1).says("TLS failed");
    connect(from_variables, "--tlscert other/cert.pem --tlskey other/key.pem").exits(1);
    connect("", "--host tcp://10.77.0.1:2376").exits(1).says("--tlsverify");
    daytwo_on(&swarm, 1, from_variables, "connect swarm --replace --host tcp://127.0.0.1").exits(1).says("TLS failed");
    connect("", "--host 10.77.0.1 --tls --tlscert pki/cert.pem --tlskey pki/key.pem").exits(0).says("not be verified");
    connect(from_variables, "").exits(0);
    daytwo_on(&swarm, 2, "", "node update node2 --label-add via=tls").exits(0);
    swarm.docker(1, "node inspect node2").says(r#""via": "tls""#);

    let endpoint = "host=tcp://10.77.0.1:2376,ca=pki/ca.pem,cert=pki/cert.pem,key=pki/key.pem";
    shell(cluster, &format!("unset DOCKER_HOST; docker context create lab --docker {endpoint}; rm pki/key.pem"));
    connect("", "--context lab").exits(0);
    daytwo_on(&swarm, 2, "", "node ls").exits(0).says("node2");
    let state = fs::read_to_string(cluster.state_path()).unwrap();
    assert!(!state.contains("PRIVATE KEY") && !state.contains("SWMTKN"), "{state}");
}

#[test]
fn ssh_reaches_the_daemon_of_a_real_server() {
    let swarm = Swarm::up(2, 1);
    let (cluster, root) = (&swarm.sandbox, swarm.sandbox.root().display());
    shell(cluster, "for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done");
    cluster.write("known_hosts", format!("[10.77.0.1]:2222 {}", cluster.read("host.pub")));
    let server = format!(
        "Port 2222\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\nStrictModes no\nPidFile none\n\
         SetEnv DOCKER_HOST={} DOCKER_CONFIG={root}/lab/client\n",
        swarm.host(1)
    );
    cluster.write("sshd_config", server);
    // ssh finds its settings through the user database, not through HOME.
    let settings = format!("-F none -i {root}/user -o IdentitiesOnly=yes -o UserKnownHostsFile={root}/known_hosts");
    let wrapper = cluster.write("bin/ssh", format!("#!/bin/sh\nexec /usr/bin/ssh {settings} \"$@\"\n"));
    fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    // It ends with the node, whose /run is its own.
    swarm.lab(&format!("exec 1 sh -c 'mkdir /run/sshd && /usr/sbin/sshd -f {root}/sshd_config'"));

    let daytwo = |line: &str| daytwo_on(&swarm, 2, &format!("PATH={root}/bin:/usr/bin"), line);
    let connect = |host: &str| daytwo(&format!("connect swarm --replace --host 'ssh://{host}'"));
    eventually("sshd answers", 60, || connect("root@10.77.0.1:2222").code == Some(0));
    daytwo("node update node2 --label-add via=ssh").exits(0);
    swarm.docker(1, "node inspect node2").says(r#""via": "ssh""#);

    std::os::unix::fs::symlink(swarm.home(1).join("docker.sock"), cluster.path("odd $name.sock")).unwrap();
    connect(&format!("10.77.0.1:2222{root}/odd $name.sock")).exits(0);
    daytwo("node inspect self").exits(0).says("node1");
    connect(&format!("10.77.0.1:2222{root}/absent.sock")).exits(1).says("absent.sock");
    cluster.write("user.pub", "");
    daytwo("node ls").exits(1).says("Permission denied");
    cluster.write("known_hosts", "");
    daytwo("node ls").exits(1).says("Host key verification failed");
}

#[test]
fn hosts_are_tried_in_turn_and_another_cluster_is_refused() {
    let swarm = Swarm::up(3, 3);
    let cluster = &swarm.sandbox;
    let follower = swarm.leader() % 3 + 1;
    let other = follower % 3 + 1;
    swarm.connect(&[follower, other]);
    swarm.lab(&format!("stop {follower}"));
    cluster.ok("node inspect self").says(&format!("node{other}"));

    swarm.connect(&[other]);
    swarm.docker(other, "swarm leave --force").exits(0);
    cluster.run("node ls").exits(4).says("not part of a swarm");
    swarm.docker(other, &format!("swarm init --advertise-addr 10.77.0.{other}")).exits(0);
    for line in ["node ls", "node update self --label-add a=b", "ha enable --yes"] {
        cluster.run(line).exits(4).says("different cluster");
    }
}

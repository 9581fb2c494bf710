//! Each way of installing daytwo, tried outside the checkout, and its completions in real shells.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{DAYTWO, Run, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs the demo and a renewal with an installed program.
fn works(sandbox: &Sandbox, program: &Path) {
    let run = |line: &str| Run::of(sandbox.program(program).args(line.split(' '))).exits(0);
    run("demo");
    let before = sandbox.read("daytwo-demo/kubernetes/pki/front-proxy-client.crt");
    run("certs renew all --cert-dir daytwo-demo/kubernetes/pki");
    assert_ne!(sandbox.read("daytwo-demo/kubernetes/pki/front-proxy-client.crt"), before);
    run("certs check-expiration --cert-dir daytwo-demo/kubernetes/pki");
}

/// A debug build in the tests' own build folder, so that the dependencies are not built again.
fn cargo_install(sandbox: &Sandbox, source: &[&str]) -> PathBuf {
    let built = Path::new(DAYTWO).ancestors().nth(2).unwrap();
    let target = built.join("installs");
    if !target.exists() {
        std::fs::create_dir(&target).unwrap();
        Run::of(Command::new("cp").arg("-a").arg(built.join("debug")).arg(&target)).exits(0);
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--debug", "--locked", "--root", "root", "--target-dir"]).arg(target).args(source);
    Run::of(cargo.current_dir(sandbox.root())).exits(0);
    sandbox.path("root/bin/daytwo")
}

#[test]
#[ignore = "long"]
fn cargo_installs_it_from_a_package_archive() {
    let sandbox = Sandbox::new();
    let mut package = Command::new(env!("CARGO"));
    package.args(["package", "--no-verify", "--allow-dirty", "--locked", "--target-dir"]).arg(sandbox.root());
    Run::of(package.current_dir(ROOT)).exits(0);
    let name = concat!("daytwo-", env!("CARGO_PKG_VERSION"));
    Run::of(sandbox.program("tar").args(["xf", &format!("package/{name}.crate")])).exits(0);
    works(&sandbox, &cargo_install(&sandbox, &["--path", name]));
}

#[test]
#[ignore = "long"]
fn cargo_installs_it_from_a_git_url() {
    let sandbox = Sandbox::new();
    // Cargo cannot fetch from a shallow clone, as CI's checkout may be.
    let script = r#"mkdir repo && git -c safe.directory="$0" -C "$0" archive HEAD | tar xC repo && cd repo &&
        git init -q && git add -Af && git -c user.name=test -c user.email=test@localhost commit -qm test"#;
    Run::of(sandbox.program("sh").args(["-c", script, ROOT])).exits(0);
    works(
        &sandbox,
        &cargo_install(&sandbox, &["--git", &format!("file://{}", sandbox.path("repo").display()), "daytwo"]),
    );
}

#[test]
fn the_deb_holds_a_working_program_and_timers_that_are_off() {
    let sandbox = Sandbox::new().with_env("DAYTWO_BIN", DAYTWO);
    let built = Run::of(sandbox.program(format!("{ROOT}/packaging/build-deb")).arg(sandbox.root())).exits(0);
    let root = sandbox.path("root");
    sandbox.write("root/var/lib/dpkg/status", "");
    let mut dpkg = sandbox.program("dpkg");
    dpkg.arg("--root").arg(&root).args(["--force-depends", "--log=dpkg.log", "--install", built.stdout.trim_end()]);
    Run::of(&mut dpkg).exits(0);
    works(&sandbox, &root.join("usr/bin/daytwo"));
    for file in
        ["man/man1/daytwo-certs-renew.1.gz", "bash-completion/completions/daytwo", "zsh/vendor-completions/_daytwo"]
    {
        assert!(root.join("usr/share").join(file).is_file(), "{file}");
    }
    let in_root =
        |program: &str, arguments: &[&str]| Run::of(sandbox.program(program).arg("--root").arg(&root).args(arguments));
    Run::of(sandbox.program("sh").args(["-c", "cp /lib/systemd/system/*.target root/lib/systemd/system"])).exits(0);
    let [renew, back_up] = ["daytwo-renew", "daytwo-etcd-backup"].map(|name| {
        let [timer, service] = ["timer", "service"].map(|kind| format!("{name}.{kind}"));
        in_root("systemctl", &["is-enabled", &timer]).exits(1).says("disabled");
        in_root("systemd-analyze", &["verify", "--man=no", &timer, &service]).exits(0).never_says(name);
        let unit = sandbox.read(&format!("root/lib/systemd/system/{service}"));
        unit.lines().find_map(|line| line.strip_prefix("ExecStart=/usr/bin/daytwo ")).unwrap().to_owned()
    });
    let sandbox = sandbox.with_env("DAYTWO_CERT_DIR", "daytwo-demo/kubernetes/pki");
    assert_eq!(sandbox.ok(&renew).stdout, "");
    sandbox.run(&format!("{back_up} --dry-run")).exits(3).says("no manifest of etcd");
}

#[test]
#[ignore = "long"]
fn a_package_that_is_built_on_debian_13_runs_here() {
    let sandbox = Sandbox::new();
    let built = Run::of(&mut Command::new(format!("{ROOT}/tests/live/labs/newer-build"))).exits(0);
    Run::of(sandbox.program("dpkg-deb").args(["--extract", built.stdout.trim_end(), "root"])).exits(0);
    Run::of(sandbox.program("ldd").arg("root/usr/bin/daytwo")).says("statically linked");
    works(&sandbox, &sandbox.path("root/usr/bin/daytwo"));

    // A static program that loads another glibc's NSS module dies of it. libc6 brings this one.
    sandbox.write("nsswitch.conf", "hosts: compat files\npasswd: compat\n");
    let script = "mount --bind nsswitch.conf /etc/nsswitch.conf && ip link set lo up &&
        exec env -u HOME root/usr/bin/daytwo connect swarm --dry-run --host tcp://localhost:1";
    Run::of(sandbox.program("unshare").args(["--mount", "--net", "sh", "-c", script])).exits(1).says("refused");
}

#[test]
fn bash_zsh_and_fish_offer_certificate_names() {
    let sandbox = Sandbox::new().with_env("COMPLETIONS", format!("{ROOT}/completions")).with_env("TERM", "dumb");
    let bash = r#". "$COMPLETIONS/daytwo.bash"; COMP_WORDS=(daytwo certs renew etcd-p); COMP_CWORD=3
        _daytwo daytwo etcd-p renew; echo "${COMPREPLY[@]}""#;
    let fish = r#"source $COMPLETIONS/daytwo.fish; complete -C "daytwo certs renew etcd-p""#;
    // zsh completes only at a prompt, so this one types at another, whose `daytwo` prints what it was given.
    let zsh = r#"zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell 'fpath=($COMPLETIONS $fpath); autoload compinit; compinit -u; daytwo() { print "got<$3>" }'
        zpty -w shell $'daytwo certs renew etcd-p\t'; zpty -r shell seen '*got<e*>*'; print -r $seen; zpty -d shell"#;
    // fish loads completions only for a program that it can find.
    let path = format!("{}:{}", Path::new(DAYTWO).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let sandbox = sandbox.with_env("PATH", path);
    for (shell, script) in [("bash", bash), ("zsh", zsh), ("fish", fish)] {
        Run::of(sandbox.program("timeout").args(["120", shell, "-c", script])).exits(0).says("etcd-peer");
    }
}

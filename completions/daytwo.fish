# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_daytwo_global_optspecs
    string join \n cluster= state= o/output= quiet v/verbose h/help V/version
end

function __fish_daytwo_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_daytwo_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_daytwo_using_subcommand
    set -l cmd (__fish_daytwo_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c daytwo -n "__fish_daytwo_needs_command" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_needs_command" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_needs_command" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_needs_command" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_needs_command" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_needs_command" -s V -l version -d 'Print version'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "certs" -d 'Check, renew and roll back the certificates of a kubeadm node or cluster'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "node" -d 'List, change, reboot and remove nodes'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "ha" -d 'Make the control plane highly available, or recover it'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "etcd" -d 'Check, back up, defragment and restore etcd'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "osd" -d 'List, hold and upgrade Ceph OSDs'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "status" -d 'Show nodes, quorum, storage and certificates on one screen'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "demo" -d 'Make a sample cluster, and take a tour of it'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "connect" -d 'Connect to Kubernetes, Docker Swarm or Ceph'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "disconnect" -d 'Remove a connection; the real cluster is not touched'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "init" -d 'Create an empty state file'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "import" -d 'Load nodes, tasks, OSDs and pools into the state file'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "snapshot" -d 'Copy the cluster into a state file, to try changes on safely'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "config" -d 'Read and change a cluster\'s settings'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "block" -d 'Freeze changes to nodes and storage'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "history" -d 'Show who changed what, when, and the outcome'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "clusters" -d 'List the clusters that --cluster can name'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c daytwo -n "__fish_daytwo_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "check-expiration" -d 'Show when each certificate expires, and check its key and issuer'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "renew" -d 'Renew certificates with new keys and dates, keeping their subjects and SANs'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "csr" -d 'Write keys and signing requests for an external CA'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "import" -d 'Install certificates that an external CA signed'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "rollback" -d 'Restore the files that the last renewal or import replaced'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "restart" -d 'Restart static pods, one at a time, and wait until each is healthy'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "ca" -d 'Give the certificate authorities a later end, or new keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "init" -d 'Make a new PKI in kubeadm\'s layout, with kubeconfigs and service-account keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "scan" -d 'List the expiry of every certificate under some paths, soonest first'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and not __fish_seen_subcommand_from check-expiration renew csr import rollback restart ca init scan help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l warn -d 'Warn when a certificate expires within this time' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l critical -d 'Report a certificate as critical when it expires within this time' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l fail-on -d 'The lowest severity that gives exit code 10 or 11' -r -f -a "warning\t''
critical\t''
never\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l apiserver-address -d 'Where --probe finds the API server [default: from its manifest]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l etcd-address -d 'Where --probe finds etcd [default: from its manifest]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l nodes -d 'Check over ssh: all, control-plane, workers, or these names, separated by commas' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l probe -d 'Also compare what the API server and etcd serve with what is on disk'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l public-only -d 'Check only the .crt files, which any user may read'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from check-expiration" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l if-expires-within -d 'Renew only the certificates that expire within this time' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l validity -d 'How long the new certificates are valid [default: 1y]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l key-algorithm -d 'The algorithm of the new keys [default: that of each old key]' -r -f -a "RSA-2048\t''
RSA-3072\t''
RSA-4096\t''
ECDSA-P256\t''
ECDSA-P384\t''
ECDSA-P521\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l add-san -d 'Add a DNS name, IP address or URI to the named certificates' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l remove-san -d 'Remove a SAN from the named certificates' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l post-hook -d 'Run this shell command last, with DAYTWO_RENEWED and DAYTWO_RESTART set' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l sync-kubeconfig -d 'Also update the copies of these credentials in FILE, such as ~/.kube/config' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l nodes -d 'Do it over ssh on all, control-plane, workers, or these names, separated by commas' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l reuse-key -d 'Keep the current private keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l allow-new-ca -d 'Also renew certificates that the current CA did not issue, and make kubeconfigs trust that CA'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l restart -d 'Restart kube-controller-manager and kube-scheduler if they still use old certificates, and with --nodes the kubelet'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l out-dir -d 'The directory for the keys and requests' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l key-algorithm -d 'The algorithm of the new keys [default: that of each old key]' -r -f -a "RSA-2048\t''
RSA-3072\t''
RSA-4096\t''
ECDSA-P256\t''
ECDSA-P384\t''
ECDSA-P521\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l reuse-key -d 'Keep the current private keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l cert -d 'The signed certificate, PEM, DER or PKCS#7 (.p7b), with any intermediates' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l key -d 'Its private key [default: the current key]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l from-dir -d 'A directory with the keys from `certs csr` and their signed certificates' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l post-hook -d 'Run this shell command last, with DAYTWO_RENEWED and DAYTWO_RESTART set' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l sync-kubeconfig -d 'Also update the copies of these credentials in FILE, such as ~/.kube/config' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l restart -d 'Restart kube-controller-manager and kube-scheduler if they still use old certificates, and with --nodes the kubelet'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l backup -d 'Restore this backup from the list' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l post-hook -d 'Run this shell command last, with DAYTWO_RENEWED and DAYTWO_RESTART set' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l sync-kubeconfig -d 'Also update the copies of these credentials in FILE, such as ~/.kube/config' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l nodes -d 'Do it over ssh on all, control-plane, workers, or these names, separated by commas' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l list -d 'List the backups, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l restart -d 'Restart kube-controller-manager and kube-scheduler if they still use old certificates, and with --nodes the kubelet'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from rollback" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l nodes -d 'Do it over ssh on all, control-plane, workers, or these names, separated by commas' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l force -d 'Restart etcd even if its other members cannot be asked, and with --nodes even if the API cannot be'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -f -a "extend" -d 'Issue CAs again with the same keys and a later end'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -f -a "rotate" -d 'Replace the keys of the CAs and of service-account tokens, while the cluster serves'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l node-name -d 'This node\'s name [default: the host name]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l advertise-address -d 'This node\'s address, for the API server\'s and etcd\'s certificates' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l san -d 'Another DNS name or IP address for the API server' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l server -d 'The API server\'s URL in the kubeconfigs [default: the node\'s address, else loopback, port 6443]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l key-algorithm -d 'The algorithm of the keys [default: RSA-2048]' -r -f -a "RSA-2048\t''
RSA-3072\t''
RSA-4096\t''
ECDSA-P256\t''
ECDSA-P384\t''
ECDSA-P521\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l cert-dir -d 'The directory that holds ca.crt [env: DAYTWO_CERT_DIR] [default: /etc/kubernetes/pki]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l kubeconfig-dir -d 'The directory that holds admin.conf and manifests/ [default: the parent of --cert-dir]' -r -f -a "(__fish_complete_directories)"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l config -d 'A kubeadm configuration file; kubeadm\'s defaults are not applied to it' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l kubeconfig -d 'Accepted for compatibility with kubeadm, and ignored' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l external-etcd -d 'etcd is external: expect none of its certificates on this node'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l warn -d 'Warn when a certificate expires within this time' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l critical -d 'Report a certificate as critical when it expires within this time' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l fail-on -d 'The lowest severity that gives exit code 10 or 11' -r -f -a "warning\t''
critical\t''
never\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from scan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "check-expiration" -d 'Show when each certificate expires, and check its key and issuer'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "renew" -d 'Renew certificates with new keys and dates, keeping their subjects and SANs'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "csr" -d 'Write keys and signing requests for an external CA'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "import" -d 'Install certificates that an external CA signed'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "rollback" -d 'Restore the files that the last renewal or import replaced'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "restart" -d 'Restart static pods, one at a time, and wait until each is healthy'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "ca" -d 'Give the certificate authorities a later end, or new keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "init" -d 'Make a new PKI in kubeadm\'s layout, with kubeconfigs and service-account keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "scan" -d 'List the expiry of every certificate under some paths, soonest first'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "ls" -d 'List nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "list" -d 'List nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "inspect" -d 'Show the details of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "ps" -d 'List the tasks or pods on nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "update" -d 'Change a node\'s role, availability or labels'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "maintenance" -d 'Take a host out of service for work on it, and put it back'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "reboot" -d 'Reboot hosts in turn: workers first, the leader last'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "promote" -d 'Promote workers to Swarm managers, one at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "demote" -d 'Demote control-plane nodes or Swarm managers to workers, unless quorum would be lost'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "rm" -d 'Remove workers that are down'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "remove" -d 'Remove workers that are down'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "retire" -d 'Drain, demote and remove a node, after checking every step'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "add" -d 'Add a node to the state file'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "blacklist" -d 'List the removed nodes that may not rejoin'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and not __fish_seen_subcommand_from ls list inspect ps update maintenance reboot promote demote rm remove retire add blacklist help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -s f -l filter -d 'Filter by id, name, hostname, label, node.label, role, membership, status or availability' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -s q -l ids -d 'Print only the IDs'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ls" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -s f -l filter -d 'Filter by id, name, hostname, label, node.label, role, membership, status or availability' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -s q -l ids -d 'Print only the IDs'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -l pretty -d 'Accepted as in `docker node inspect`; text is the default here'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from inspect" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from ps" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l role -d 'Promote or demote it; on Kubernetes, "manager" is a control-plane node' -r -f -a "worker\t''
manager\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l availability -d 'active: schedulable; pause: cordoned; drain: cordoned, and its pods or tasks moved away' -r -f -a "active\t''
pause\t''
drain\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l label-add -d 'Set a label' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l label-rm -d 'Remove a label' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l if-version -d 'Change it only if it is still at this version' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l status -d 'Record whether it is alive (state file only)' -r -f -a "ready\t''
down\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l address -d 'Replace its addresses (state file only)' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l wait -d 'After a drain, wait until the replacement tasks or pods run'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from update" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -f -a "start" -d 'Drain a host, if the control plane, Ceph and every service can spare it'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -f -a "end" -d 'Wait until the host is back, and undo what the start did'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from maintenance" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -s f -l filter -d 'Only the nodes that match, as in `node ls`' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l before -d 'A command to run once a node is drained, such as a package update' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l reboot-with -d 'A command that reboots a host, in place of `systemctl reboot` over ssh' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l max-parallel -d 'The most workers to reboot at once, where they are safe to lose together' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l all -d 'Every node'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l if-required -d 'Only the hosts whose system asks for a reboot'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l ignore-storage -d 'Go on although Ceph cannot spare the host, or does not answer; `maintenance end` does not wait for it'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from reboot" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from promote" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from demote" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -s f -l force -d 'Remove a node that is not down; never a manager or an etcd member'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -l ignore-storage -d 'Remove it although Ceph needs its OSDs, or does not answer'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from rm" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -s f -l force -d 'Remove a node that is not down; never a manager or an etcd member'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -l ignore-storage -d 'Remove it although Ceph needs its OSDs, or does not answer'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l ignore-storage -d 'Retire it although Ceph needs its OSDs, or does not answer'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l reset -d 'Also run `kubeadm reset` on its host, over ssh, which deletes its keys and its etcd data'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from retire" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l role -d 'Its role' -r -f -a "worker\t''
manager\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l address -d 'Its IP address' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l label -d 'A label to set' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l cert -d 'Its certificate, which a removal blacklists until it expires' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from blacklist" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "ls" -d 'List nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "inspect" -d 'Show the details of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "ps" -d 'List the tasks or pods on nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "update" -d 'Change a node\'s role, availability or labels'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "maintenance" -d 'Take a host out of service for work on it, and put it back'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "reboot" -d 'Reboot hosts in turn: workers first, the leader last'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "promote" -d 'Promote workers to Swarm managers, one at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "demote" -d 'Demote control-plane nodes or Swarm managers to workers, unless quorum would be lost'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "rm" -d 'Remove workers that are down'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "retire" -d 'Drain, demote and remove a node, after checking every step'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "add" -d 'Add a node to the state file'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "blacklist" -d 'List the removed nodes that may not rejoin'
complete -c daytwo -n "__fish_daytwo_using_subcommand node; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -f -a "enable" -d 'Grow the control plane to an odd number of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -f -a "recover" -d 'Go on with the nodes that are left, when a majority is lost for good'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and not __fish_seen_subcommand_from enable recover help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -s n -l count -d 'How many control-plane nodes or managers: odd, at most 7 [default: the present number rounded up to odd, at least 3]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l to -d 'Nodes to convert, and KEY=VALUE placements for new machines, separated by commas' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l constraints -d 'What the new nodes need, such as \'cores=4 mem=8G\' [default: as for the oldest one]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l provision-with -d 'A shell command that makes one machine and joins it; it gets DAYTWO_NODE, DAYTWO_PLACEMENT, DAYTWO_CONSTRAINTS and DAYTWO_BASE' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l new -d 'Convert no worker that --to does not name'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l join -d 'Run `kubeadm join` over ssh on each host=NAME in --to, in place of --provision-with'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from enable" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l lost -d 'A host that is gone for good, and will stay off; repeat it, or separate names by commas' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l from -d 'The survivor whose data is kept [default: on etcd the newest, on a Swarm the only one]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l nodes -d 'The hosts of etcd\'s members, separated by commas; one that is left out must be off [default: all of them]' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l cert-dir -d 'The PKI directory on each node, with the manifests beside it [default: the node\'s own]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from recover" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from help" -f -a "enable" -d 'Grow the control plane to an odd number of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from help" -f -a "recover" -d 'Go on with the nodes that are left, when a majority is lost for good'
complete -c daytwo -n "__fish_daytwo_using_subcommand ha; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "status" -d 'Show each member, the alarms, the databases\' sizes and the last backup'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "backup" -d 'Save a verified snapshot of etcd'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "verify" -d 'Check that a backup or a snapshot is whole'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "defrag" -d 'Give the free space in etcd\'s databases back, and clear a NOSPACE alarm'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "restore" -d 'Put the cluster back to a backup, on every control-plane node'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and not __fish_seen_subcommand_from status backup verify defrag restore help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -l fail-on -d 'The lowest severity that gives exit code 10 or 11' -r -f -a "warning\t''
critical\t''
never\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -l cert-dir -d 'This node\'s PKI directory, whose manifests say where etcd is [default: the connection, or else the node\'s own]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l out-dir -d 'The directory for backups [default: the etcd-backup-dir setting]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l keep -d 'Afterwards, delete all but the newest N of this cluster\'s backups there' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l cert-dir -d 'This node\'s PKI directory, whose manifests say where etcd is [default: the connection, or else the node\'s own]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l with-keys -d 'Add the CAs and the service-account keys, but never the key that encrypts Secrets'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -s y -l yes
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from backup" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l if-wasted -d 'Only members of whose database at least this much is free; under NOSPACE, all' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l cert-dir -d 'This node\'s PKI directory, whose manifests say where etcd is [default: the connection, or else the node\'s own]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -s y -l yes
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from defrag" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l nodes -d 'The hosts of etcd\'s members, separated by commas; one that is left out must be off [default: all of them]' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l cert-dir -d 'The PKI directory on each node, with the manifests beside it [default: the node\'s own]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l allow-other-cluster -d 'Restore it although it is not known to be of this cluster, as after a new `kubeadm init`'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from restore" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "status" -d 'Show each member, the alarms, the databases\' sizes and the last backup'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "backup" -d 'Save a verified snapshot of etcd'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Check that a backup or a snapshot is whole'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "defrag" -d 'Give the free space in etcd\'s databases back, and clear a NOSPACE alarm'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "restore" -d 'Put the cluster back to a backup, on every control-plane node'
complete -c daytwo -n "__fish_daytwo_using_subcommand etcd; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -f -a "ls" -d 'List the OSDs with their hosts and versions'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -f -a "hold" -d 'Keep OSDs out of upgrades until they are released'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -f -a "release" -d 'Let held OSDs be upgraded again'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -f -a "upgrade" -d 'Upgrade or restart the OSDs, one failure domain at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and not __fish_seen_subcommand_from ls hold release upgrade help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from ls" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from hold" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from release" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l to -d 'The Ceph version to upgrade to' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l roll -d 'Save progress under this name; the same name resumes, or does nothing once done' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l prepare-with -d 'A command that installs packages; runs once for each host, before its first round' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l restart-with -d 'A command that restarts one OSD; needed on a connected cluster without Rook' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l include -d 'Upgrade these daemons too: mons and mgrs before the OSDs, MDS daemons after them' -r -f -a "mon\t''
mgr\t''
mds\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l restart-daemon-with -d 'A command that installs the new version of one such daemon, and restarts it' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l image -d 'The container image to run; Rook needs it with --to' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l key-generation -d 'Rotate each OSD\'s key whose generation is below N (Rook and rehearsals)' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l timeout -d 'How long to wait for each step' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l only -d 'Only these OSDs, separated by commas' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l host -d 'Only the OSDs of this host; may be repeated' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l limit -d 'Stop after this many OSDs' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l stop-after -d 'Start no further round after this long' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l max-parallel -d 'The most OSDs in one round' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l pause -d 'Wait this long between rounds' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l pg-healthy-regex -d 'The PG states that count as healthy' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l continue-if-unsafe -d 'Restart these OSDs (with no IDS, any), one at a time, even if that pauses I/O' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l restart -d 'Restart every OSD once, whatever its version'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l finalize -d 'Raise require_osd_release once every OSD is upgraded; it cannot be undone'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -s y -l yes -d 'Do not ask for confirmation'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l keep-going -d 'Continue after an OSD fails, as far as that is safe'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l require-healthy-pgs -d 'Start a round only when all PGs are healthy'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l skip-checks -d 'Restart one OSD at a time with no safety check'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from upgrade" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from help" -f -a "ls" -d 'List the OSDs with their hosts and versions'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from help" -f -a "hold" -d 'Keep OSDs out of upgrades until they are released'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from help" -f -a "release" -d 'Let held OSDs be upgraded again'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from help" -f -a "upgrade" -d 'Upgrade or restart the OSDs, one failure domain at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand osd; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l interval -d 'The time between checks [env: DAYTWO_STATUS_INTERVAL] [default: the status-interval setting, or 60s]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l nodes -d 'Check the certificates of these nodes over ssh: all, control-plane, workers, or names separated by commas' -r -f -a "all\t''
control-plane\t''
workers\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l fail-on -d 'The lowest severity that gives exit code 10 or 11' -r -f -a "warning\t''
critical\t''
never\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -s w -l watch -d 'Keep checking until interrupted'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l heal -d 'If Ceph is unhealthy, force-delete Rook\'s pods that are stuck Terminating on NotReady nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l dry-run -d 'List the pods that --heal would delete, and delete none'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand status" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand demo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -f -a "swarm" -d 'Connect to a Docker Swarm, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -f -a "kubernetes" -d 'Connect to a Kubernetes cluster and its etcd, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -f -a "ceph" -d 'Connect to a Ceph cluster, for the osd commands and status'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and not __fish_seen_subcommand_from swarm kubernetes ceph help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -s H -l host -d 'A manager: unix:///PATH, tcp://HOST[:PORT] or ssh://[USER@]HOST[:PORT]; several are tried in turn' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l context -d 'The Docker context to use' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l tlscacert -d 'The CA to trust [default: ca.pem in DOCKER_CERT_PATH or ~/.docker]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l tlscert -d 'The client certificate [default: cert.pem in the same directory]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l tlskey -d 'The client key [default: key.pem in the same directory]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l tlsverify -d 'Use TLS and verify the daemon [env: DOCKER_TLS_VERIFY]'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l tls -d 'Use TLS without verifying the daemon [env: DOCKER_TLS]'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l replace -d 'Replace the connection, or the imported data, that the state file already has'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from swarm" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l kubeconfig -d 'The kubeconfig [default: KUBECONFIG, ~/.kube/config, or admin.conf beside the PKI directory]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l context -d 'The kubeconfig context to use [default: the current context]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l etcd-endpoints -d 'etcd\'s client URLs, separated by commas [default: what the etcd pods advertise]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l cert-dir -d 'The PKI directory with etcd\'s certificates; if it has ca.crt, it is also saved as the cert-dir setting [default: as for `daytwo certs`]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l via-ssh -d 'Ask etcd through daytwo on a control-plane node, so that its keys stay there; --cert-dir is then the nodes\''
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l replace -d 'Replace the connection, or the imported data, that the state file already has'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from kubernetes" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l conf -d 'The cluster\'s ceph.conf [default: $CEPH_CONF, else wherever ceph looks]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l id -d 'The Ceph user [default: admin]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l keyring -d 'The file with that user\'s key' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l command -d 'What to run in place of `ceph`, split into words as a shell would' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l rook -d 'The OSDs are Rook\'s Deployments in this namespace' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l external -d 'Rook does not run the daemons: status says Connected instead of Ready'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l replace -d 'Replace the connection, or the imported data, that the state file already has'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from ceph" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from help" -f -a "swarm" -d 'Connect to a Docker Swarm, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from help" -f -a "kubernetes" -d 'Connect to a Kubernetes cluster and its etcd, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from help" -f -a "ceph" -d 'Connect to a Ceph cluster, for the osd commands and status'
complete -c daytwo -n "__fish_daytwo_using_subcommand connect; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand init" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand import" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -l replace -d 'Replace a state file that is not a snapshot'
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand snapshot" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "get" -d 'Print one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "set" -d 'Change one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "unset" -d 'Clear one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "ls" -d 'List the settings that have a value'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "list" -d 'List the settings that have a value'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and not __fish_seen_subcommand_from get set unset ls list help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from ls" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "set" -d 'Change one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Clear one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "ls" -d 'List the settings that have a value'
complete -c daytwo -n "__fish_daytwo_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -f -a "set" -d 'Set a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -f -a "unset" -d 'Remove a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -f -a "ls" -d 'List the blocks that are set'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -f -a "list" -d 'List the blocks that are set'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and not __fish_seen_subcommand_from set unset ls list help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -s m -l message -d 'The reason, shown to anyone whose command is refused' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -l dry-run -d 'Show what would happen, and change nothing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from ls" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from help" -f -a "set" -d 'Set a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Remove a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from help" -f -a "ls" -d 'List the blocks that are set'
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -s n -l limit -d 'Show only the newest N entries' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand history" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand clusters" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -l cluster -d 'The cluster to work on [env: DAYTWO_CLUSTER] [default: default]' -r
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -l state -d 'The state file, in place of a cluster\'s name [env: DAYTWO_STATE]' -r -F
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -s o -l output -l format -d 'The output format; prometheus is for status, etcd status, certs check-expiration and certs scan' -r -f -a "text\t''
json\t''
yaml\t''
prometheus\t''"
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -l quiet -d 'Print nothing when all is well'
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -s v -l verbose -d 'Log each step, write, wait and hook line to stderr; -vv adds every request, with its timing'
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -s h -l help -d 'Print help'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "certs" -d 'Check, renew and roll back the certificates of a kubeadm node or cluster'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "node" -d 'List, change, reboot and remove nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "ha" -d 'Make the control plane highly available, or recover it'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "etcd" -d 'Check, back up, defragment and restore etcd'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "osd" -d 'List, hold and upgrade Ceph OSDs'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "status" -d 'Show nodes, quorum, storage and certificates on one screen'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "demo" -d 'Make a sample cluster, and take a tour of it'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "connect" -d 'Connect to Kubernetes, Docker Swarm or Ceph'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "disconnect" -d 'Remove a connection; the real cluster is not touched'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "init" -d 'Create an empty state file'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "import" -d 'Load nodes, tasks, OSDs and pools into the state file'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "snapshot" -d 'Copy the cluster into a state file, to try changes on safely'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "config" -d 'Read and change a cluster\'s settings'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "block" -d 'Freeze changes to nodes and storage'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "history" -d 'Show who changed what, when, and the outcome'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "clusters" -d 'List the clusters that --cluster can name'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and not __fish_seen_subcommand_from certs node ha etcd osd status demo connect disconnect init import snapshot config block history clusters completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "check-expiration" -d 'Show when each certificate expires, and check its key and issuer'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "renew" -d 'Renew certificates with new keys and dates, keeping their subjects and SANs'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "csr" -d 'Write keys and signing requests for an external CA'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "import" -d 'Install certificates that an external CA signed'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "rollback" -d 'Restore the files that the last renewal or import replaced'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "restart" -d 'Restart static pods, one at a time, and wait until each is healthy'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "ca" -d 'Give the certificate authorities a later end, or new keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "init" -d 'Make a new PKI in kubeadm\'s layout, with kubeconfigs and service-account keys'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "scan" -d 'List the expiry of every certificate under some paths, soonest first'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "ls" -d 'List nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "inspect" -d 'Show the details of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "ps" -d 'List the tasks or pods on nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "update" -d 'Change a node\'s role, availability or labels'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "maintenance" -d 'Take a host out of service for work on it, and put it back'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "reboot" -d 'Reboot hosts in turn: workers first, the leader last'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "promote" -d 'Promote workers to Swarm managers, one at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "demote" -d 'Demote control-plane nodes or Swarm managers to workers, unless quorum would be lost'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "rm" -d 'Remove workers that are down'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "retire" -d 'Drain, demote and remove a node, after checking every step'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "add" -d 'Add a node to the state file'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from node" -f -a "blacklist" -d 'List the removed nodes that may not rejoin'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from ha" -f -a "enable" -d 'Grow the control plane to an odd number of nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from ha" -f -a "recover" -d 'Go on with the nodes that are left, when a majority is lost for good'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "status" -d 'Show each member, the alarms, the databases\' sizes and the last backup'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "backup" -d 'Save a verified snapshot of etcd'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "verify" -d 'Check that a backup or a snapshot is whole'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "defrag" -d 'Give the free space in etcd\'s databases back, and clear a NOSPACE alarm'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from etcd" -f -a "restore" -d 'Put the cluster back to a backup, on every control-plane node'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from osd" -f -a "ls" -d 'List the OSDs with their hosts and versions'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from osd" -f -a "hold" -d 'Keep OSDs out of upgrades until they are released'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from osd" -f -a "release" -d 'Let held OSDs be upgraded again'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from osd" -f -a "upgrade" -d 'Upgrade or restart the OSDs, one failure domain at a time'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from connect" -f -a "swarm" -d 'Connect to a Docker Swarm, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from connect" -f -a "kubernetes" -d 'Connect to a Kubernetes cluster and its etcd, to list and change its nodes'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from connect" -f -a "ceph" -d 'Connect to a Ceph cluster, for the osd commands and status'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "get" -d 'Print one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "set" -d 'Change one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "unset" -d 'Clear one setting'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "ls" -d 'List the settings that have a value'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from block" -f -a "set" -d 'Set a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from block" -f -a "unset" -d 'Remove a block'
complete -c daytwo -n "__fish_daytwo_using_subcommand help; and __fish_seen_subcommand_from block" -f -a "ls" -d 'List the blocks that are set'
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from renew" -f -a "all admin.conf apiserver apiserver-etcd-client apiserver-kubelet-client controller-manager.conf etcd-healthcheck-client etcd-peer etcd-server front-proxy-client scheduler.conf super-admin.conf kubelet.conf"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from csr" -f -a "all admin.conf apiserver apiserver-etcd-client apiserver-kubelet-client controller-manager.conf etcd-healthcheck-client etcd-peer etcd-server front-proxy-client scheduler.conf super-admin.conf kubelet.conf"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from import" -f -a "admin.conf apiserver apiserver-etcd-client apiserver-kubelet-client controller-manager.conf etcd-healthcheck-client etcd-peer etcd-server front-proxy-client scheduler.conf super-admin.conf kubelet.conf"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from restart" -f -a "etcd kube-apiserver kube-controller-manager kube-scheduler"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca; and __fish_seen_subcommand_from extend" -f -a "all ca etcd-ca front-proxy-ca"
complete -c daytwo -n "__fish_daytwo_using_subcommand certs; and __fish_seen_subcommand_from ca; and __fish_seen_subcommand_from rotate; and __fish_seen_subcommand_from start" -f -a "all ca etcd-ca front-proxy-ca sa"
complete -c daytwo -n "__fish_daytwo_using_subcommand disconnect" -f -a "nodes storage"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from set" -f -a "all remove"
complete -c daytwo -n "__fish_daytwo_using_subcommand block; and __fish_seen_subcommand_from unset" -f -a "all remove"
complete -c daytwo -n "__fish_daytwo_using_subcommand completions" -f -a "bash elvish fish powershell zsh"

//! Which node each of etcd's members runs on.

use std::collections::BTreeSet;

use super::group::{Group, Member};
use crate::nodes::{Address, Manager, Node, NodeStatus, Role};
use crate::support::url::{host_of, is_loopback};

type Test = fn(&Member, &Node) -> bool;

impl Group {
    /// No two members share a peer URL, so its address names a node's member.
    pub(crate) fn member_of(&self, node: &Node) -> Option<&Member> {
        let address = &node.manager.as_ref()?.address;
        self.members.iter().find(|member| member.address() == *address)
    }

    /// Has the guards count the members on these nodes as down.
    pub(crate) fn mark_in_maintenance(&mut self, nodes: &[Node]) {
        for member in &mut self.members {
            member.in_maintenance = nodes.iter().any(|node| member.name == node.hostname || member.is_at(node));
        }
    }

    /// For kubeadm's own etcd. Gives each node its member, and adds a node for each member that is left over.
    pub(crate) fn assign_to(&self, nodes: &mut Vec<Node>) {
        let tests: [Test; 3] = [
            |member, node| member.name == node.hostname && member.is_at(node),
            // A member keeps its name when its host is renamed, so the address says more.
            // A worker may have been given the address of a member that is long dead.
            |member, node| node.role == Role::Manager && member.is_at(node),
            |member, node| member.name == node.hostname,
        ];
        let left_over = self.assign(nodes, &tests);
        nodes.extend(left_over.into_iter().map(|member| member.as_node(Role::Manager)));
    }

    /// The same for an external etcd, whose members may have any name and share a host with any node. False, with
    /// nothing added, when none of them does. `used` are the API servers' endpoints.
    pub(crate) fn assign_external_to(&self, nodes: &mut Vec<Node>, used: &BTreeSet<String>) -> bool {
        let tests: [Test; 3] = [
            Member::is_at,
            |member, node| {
                let mut urls = member.peer_urls.iter().chain(&member.client_urls);
                urls.any(|url| leads_to(url, node))
                    || member.ip.is_some_and(|ip| node.addresses.contains(&Address::Ip(ip)))
            },
            |member, node| member.name == node.hostname,
        ];
        let left_over = self.assign(nodes, &tests);
        let shares_a_host = left_over.len() < self.members.len();
        nodes.extend(left_over.into_iter().filter(|_| shares_a_host).map(|member| member.as_node(Role::Worker)));
        for node in nodes {
            let is_used =
                self.member_of(node).is_some_and(|member| used.iter().any(|url| self.serves(url, member, node)));
            node.manager.iter_mut().for_each(|manager| manager.unused = !is_used);
        }
        shares_a_host
    }

    /// Whether each control-plane node has a member, and any other member that shares a host is found as kubeadm's
    /// would be. Its node may only have lost its label.
    pub(crate) fn looks_stacked_on(&self, nodes: &[Node]) -> bool {
        let (mut stacked, mut external) = (nodes.to_vec(), nodes.to_vec());
        self.assign_to(&mut stacked);
        let is_placed = |(node, host): (&Node, &Node)| {
            node.member_only || node.manager.is_some() || (node.role == Role::Worker && host.manager.is_none())
        };
        self.assign_external_to(&mut external, &BTreeSet::new()) && stacked.iter().zip(&external).all(is_placed)
    }

    /// Whether an API server that is given `url` reaches `member`, which is on `node`.
    fn serves(&self, url: &String, member: &Member, node: &Node) -> bool {
        match self.members.iter().find(|member| member.client_urls.contains(url)) {
            Some(named) => named.id == member.id,
            None if is_loopback(url) => node.role == Role::Manager,
            None => leads_to(url, node) || member.endpoint.as_ref() == Some(url),
        }
    }

    /// Gives the members for which no test finds exactly one node.
    fn assign(&self, nodes: &mut [Node], tests: &[Test]) -> Vec<&Member> {
        // Of two members with one name, the one that answers is the node's present one.
        let mut unassigned: Vec<_> = self.members.iter().collect();
        unassigned.sort_by_key(|member| !member.is_reachable());
        for belongs in tests {
            unassigned.retain(|member| {
                let mut fitting = nodes.iter_mut().filter(|node| belongs(member, node));
                match (fitting.next(), fitting.next()) {
                    (Some(node), None) if node.manager.is_none() => node.manager = Some(member.as_manager()),
                    _ => return true,
                }
                false
            });
        }
        unassigned
    }
}

/// For an external etcd that cannot be asked. Gives a member of unknown state to each node that one of its `endpoints`
/// leads to, and says whether there is any.
pub(crate) fn mark_hosts_of(endpoints: &BTreeSet<String>, nodes: &mut [Node]) -> bool {
    // Each API server then finds a member on its own host.
    let is_on_each = endpoints.iter().any(|url| is_loopback(url));
    for node in nodes.iter_mut() {
        if (is_on_each && node.role == Role::Manager) || endpoints.iter().any(|url| leads_to(url, node)) {
            node.manager = Some(Manager::default());
        }
    }
    nodes.iter().any(|node| node.manager.is_some())
}

/// The same where even the layout is unknown, so that the control-plane nodes are left alone anyway.
pub(crate) fn mark_workers_at(endpoints: &BTreeSet<String>, nodes: &mut [Node]) {
    for node in nodes.iter_mut().filter(|node| node.role == Role::Worker) {
        node.manager = endpoints.iter().any(|url| leads_to(url, node)).then(Manager::default);
    }
}

/// Either name may be the short one.
fn leads_to(url: &str, node: &Node) -> bool {
    let is_short_for =
        |short: &str, full: &str| full.split('.').next().is_some_and(|it| it.eq_ignore_ascii_case(short));
    host_of(url).is_some_and(|host| {
        host.parse().is_ok_and(|address| node.addresses.contains(&address))
            || host.eq_ignore_ascii_case(&node.hostname)
            || is_short_for(&host, &node.hostname)
            || is_short_for(&node.hostname, &host)
    })
}

impl Member {
    fn is_at(&self, node: &Node) -> bool {
        self.hosts().any(|host| node.addresses.contains(&host))
    }

    fn hosts(&self) -> impl Iterator<Item = Address> {
        self.peer_urls.iter().filter_map(|url| host_of(url)?.parse().ok())
    }

    fn as_manager(&self) -> Manager {
        Manager {
            leader: self.leader,
            reachability: self.reachability,
            address: self.address(),
            learner: self.learner,
            unused: false,
        }
    }

    fn as_node(&self, role: Role) -> Node {
        Node {
            id: self.id.to_string(),
            hostname: self.name.clone(),
            role,
            desired_role: role,
            status: if self.endpoint.is_some() { NodeStatus::Ready } else { NodeStatus::Down },
            addresses: self.hosts().collect(),
            // etcd keeps no versions, and nothing of a member changes that an update could overwrite.
            version: "0".into(),
            manager: Some(self.as_manager()),
            member_only: true,
            ..Node::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::etcd::Id;

    fn member(id: u64, name: &str, host: &str) -> Member {
        Member { id: Id(id), name: name.into(), peer_urls: vec![format!("https://{host}:2380")], ..Member::default() }
    }

    fn node(name: &str, role: Role, address: &str) -> Node {
        Node { hostname: name.into(), role, addresses: vec![address.parse().unwrap()], ..Node::default() }
    }

    fn assigned(members: Vec<Member>, mut nodes: Vec<Node>) -> Vec<(String, Option<String>)> {
        Group::new(Id(7), members, &[]).assign_to(&mut nodes);
        nodes.into_iter().map(|node| (node.name().into(), node.manager.map(|manager| manager.address))).collect()
    }

    #[test]
    fn a_member_belongs_to_the_node_with_its_name_or_to_the_control_plane_node_at_its_address() {
        let members = vec![member(1, "cp1", "10.9.0.1"), member(2, "etcd-b", "10.0.0.2")];
        let nodes = vec![node("cp1", Role::Manager, "10.0.0.1"), node("cp2", Role::Manager, "10.0.0.2")];
        let expected = [("cp1".into(), Some("10.9.0.1:2380".into())), ("cp2".into(), Some("10.0.0.2:2380".into()))];
        assert_eq!(assigned(members, nodes), expected);
    }

    #[test]
    fn a_renamed_host_s_member_is_not_given_to_the_node_that_took_its_name() {
        let nodes = vec![node("cp1", Role::Worker, "10.0.0.7"), node("renamed", Role::Manager, "10.0.0.1")];
        let expected = [("cp1".into(), None), ("renamed".into(), Some("10.0.0.1:2380".into()))];
        assert_eq!(assigned(vec![member(1, "cp1", "10.0.0.1")], nodes), expected);
    }

    #[test]
    fn a_member_with_no_node_is_listed_by_itself() {
        let members = vec![member(0xa1, "cp1", "10.0.0.8"), member(2, "cp1", "10.0.0.1"), member(0xb2, "", "10.0.0.5")];
        let nodes = vec![node("cp1", Role::Manager, "10.0.0.1"), node("w1", Role::Worker, "10.0.0.5")];
        let expected = [("cp1", Some("10.0.0.1")), ("w1", None), ("cp1", Some("10.0.0.8")), ("b2", Some("10.0.0.5"))];
        assert_eq!(
            assigned(members, nodes),
            expected.map(|(name, host)| (name.into(), host.map(|it| format!("{it}:2380"))))
        );
    }

    fn three_nodes() -> Vec<Node> {
        let control_plane = [node("cp1", Role::Manager, "10.0.0.1"), node("cp2.example", Role::Manager, "10.0.0.2")];
        control_plane.into_iter().chain([node("w1", Role::Worker, "10.0.0.3")]).collect()
    }

    fn voters(nodes: &[Node]) -> Vec<&str> {
        nodes.iter().filter(|node| node.is_voter()).map(Node::name).collect()
    }

    #[test]
    fn an_external_member_belongs_to_whichever_node_has_its_host() {
        let members = |hosts: &[&str]| (1..).zip(hosts).map(|(n, host)| member(n, &format!("etcd{n}"), host)).collect();
        let mut nodes = three_nodes();
        let group = Group::new(Id(7), members(&["10.0.0.1", "cp2", "W1.example", "10.0.0.9"]), &[]);
        assert!(group.assign_external_to(&mut nodes, &BTreeSet::new()));
        assert_eq!(voters(&nodes), ["cp1", "cp2.example", "w1", "etcd4"]);
        assert_eq!((nodes[3].member_only, nodes[3].role), (true, Role::Worker));

        let mut nodes = three_nodes();
        assert!(
            !Group::new(Id(7), members(&["10.0.0.9", "cp2.other"]), &[])
                .assign_external_to(&mut nodes, &BTreeSet::new())
        );
        assert_eq!(nodes, three_nodes());
    }

    #[test]
    fn an_etcd_looks_stacked_while_each_control_plane_node_has_a_member_and_no_worker_a_strange_one() {
        let looks_stacked = |members: &[(&str, &str)]| {
            let members = (1..).zip(members).map(|(n, (name, host))| member(n, name, host)).collect();
            Group::new(Id(7), members, &[]).looks_stacked_on(&three_nodes())
        };
        let (first, second) = (("a", "10.0.0.1"), ("b", "10.0.0.2"));
        assert!(looks_stacked(&[first, second]) && looks_stacked(&[first, second, ("gone", "10.0.0.9")]));
        assert!(looks_stacked(&[first, second, ("w1", "10.0.0.3")]));
        assert!(!looks_stacked(&[first, second, ("c", "10.0.0.3")]));
        assert!(!looks_stacked(&[first]) && !looks_stacked(&[("far", "10.0.0.9")]));
    }

    #[test]
    fn a_member_is_used_only_where_an_endpoint_of_the_api_servers_leads() {
        let used = |url: &str| {
            let mut members: Vec<_> = (1..=3).map(|n| member(n, "", &format!("10.0.0.{n}"))).collect();
            members[0].client_urls = vec!["https://127.0.0.1:12379".into()];
            let mut nodes = three_nodes();
            Group::new(Id(7), members, &[]).assign_external_to(&mut nodes, &[url.into()].into());
            nodes.retain(|node| !node.manager.as_ref().unwrap().unused);
            voters(&nodes).join(" ")
        };
        assert_eq!(used("https://127.0.0.1:12379"), "cp1");
        assert_eq!(used("https://127.0.0.1:2379"), "cp1 cp2.example");
        assert_eq!((used("https://w1:2379"), used("https://balancer:2379")), ("w1".into(), String::new()));
    }

    #[test]
    fn without_an_answer_the_endpoints_tell_which_nodes_may_hold_a_member() {
        let marked = |url: &str| {
            let mut nodes = three_nodes();
            (mark_hosts_of(&[url.into()].into(), &mut nodes), voters(&nodes).join(" "))
        };
        assert_eq!(marked("https://10.0.0.3:2379"), (true, "w1".into()));
        assert_eq!(marked("https://127.0.0.1:2379"), (true, "cp1 cp2.example".into()));
        assert_eq!(marked("https://localhost:2379"), (true, "cp1 cp2.example".into()));
        assert_eq!(marked("https://10.0.0.9:2379"), (false, String::new()));
    }
}

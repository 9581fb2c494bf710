use proptest::prelude::*;

use super::*;
use crate::ErrorKind;
use crate::support::seeded;

fn printed(text: &str) -> String {
    text.parse::<Constraints>().unwrap().to_string()
}

#[test]
fn terms_print_in_a_fixed_order_with_sizes_in_mebibytes() {
    assert_eq!(printed(" mem=8G\tcpu-cores=4  arch=x86_64 "), "arch=amd64 cores=4 mem=8192M");
    assert_eq!(printed(r"tags=a\ b,^c mem= allocate-public-ip=T"), r"mem= tags=a\ b,^c allocate-public-ip=true");
}

#[test]
fn a_size_has_many_spellings_and_rounds_up() {
    for size in ["8G", "8g", "8GB", "8GiB", "8192", "8192M", "8191.2mb", "0.0078125T"] {
        assert_eq!(printed(&format!("mem={size}")), "mem=8192M", "{size}");
    }
    assert_eq!(printed("root-disk=1P"), "root-disk=1073741824M");
}

#[test]
fn a_bad_term_is_named_with_its_cause() {
    for (text, cause) in [
        ("cores", "is not KEY=VALUE"),
        ("memory=8G", "there is no key \"memory\""),
        ("availability-zone=a", "there is no key"),
        ("cores=2 cpu-cores=4", "cores is given twice"),
        ("cores=-1", "whole number"),
        ("cores=4,mem=8G", "whole number"),
        ("mem=-1G", "give a size"),
        ("mem=8K", "give a size"),
        ("mem=1e3", "give a size"),
        ("mem=99999999999P", "give a size"),
        ("arch=vax", "no architecture"),
        ("container=jail", "lxd, kvm or none"),
        ("allocate-public-ip=maybe", "true or false"),
        ("spaces=Db", "lower-case"),
        ("zones=a,,b", "is empty"),
        (r"tags=a\", "backslash"),
        ("tags=a\x1b", "control character"),
    ] {
        let error = text.parse::<Constraints>().unwrap_err();
        assert!(error.kind() == ErrorKind::Usage && error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn added_spaces_are_sorted_and_not_repeated() {
    let constraints = "spaces=web,^dmz,db".parse::<Constraints>().unwrap().with_spaces(["ha", "db"]);
    assert_eq!(constraints.to_string(), "spaces=^dmz,db,ha,web");
    assert!(Constraints::default().with_spaces([]).is_empty());
}

#[test]
fn a_node_meets_only_what_it_is_known_to_have() {
    let machine = Machine {
        hardware: Some(&"arch=amd64 cores=4 mem=8G tags=ssd".parse().unwrap()),
        constraints: Some(&"cores=2 root-disk=20G instance-type=large".parse().unwrap()),
        labels: &[("gpu".into(), String::new())].into(),
        zone: Some("a"),
    };
    let unmet = |text: &str| text.parse::<Constraints>().unwrap().unmet_by(&machine);
    let all = "arch=amd64 container=none cores=4 mem=8G root-disk=20G instance-type=large tags=ssd,gpu,^old zones=a,b";
    assert_eq!((unmet(all), unmet("cpu-power= zones=^b")), (None, None));
    for term in ["arch=arm64", "cores=5", "mem=8193M", "cpu-power=1", "tags=^ssd", "tags=hdd", "zones=b", "zones=^a"] {
        assert_eq!(unmet(term).as_deref(), Some(term));
    }
}

#[test]
fn reported_hardware_reads_back() {
    let hardware = Hardware::reported(Some("aarch64"), Some(2), Some((4 << 30) + 5)).unwrap();
    assert_eq!(hardware, "arch=arm64 cores=2 mem=4G".parse().unwrap());
    assert_eq!(Hardware::reported(Some("a\\\n"), None, None), None);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn whatever_parses_prints_as_text_that_parses_the_same(
        text in r"((arch|cores|mem|tags|spaces|zones|image-id|x)=(amd64|[0-9.]{1,18}[GgP]?|[a-c^,=\\ é]{0,5})[ \t]){0,3}|\PC{0,12}"
    ) {
        if let Ok(constraints) = text.parse::<Constraints>() {
            prop_assert_eq!(constraints.to_string().parse(), Ok(constraints));
        }
        if let Ok(hardware) = text.parse::<Hardware>() {
            prop_assert_eq!(hardware.to_string().parse(), Ok(hardware));
        }
    }
}

//! What must hold of the readers of `ceph`'s output, for any output.

use serde_json::Value;

use super::flags::FlagsDump;
use super::health::{Status, parse_versions};
use super::json::{parse, repair};
use super::map::Parts;
use super::pgs::Listing;
use crate::storage::layout::Layout;

/// Each line is one command's answer: `osd dump`, `osd tree`, `osd metadata`, `pg ls`, `status`, `versions`.
pub(crate) fn read_answers(bytes: &[u8]) {
    let answers: Vec<_> = bytes.split(|byte| *byte == b'\n').collect();
    answers.iter().for_each(|answer| check_repair(&String::from_utf8_lossy(answer)));
    let [dump, tree, metadata, pgs, status, versions] = answers[..] else { return };
    let _ = (parse(status).map(Status::into_health), parse(versions).map(parse_versions));
    let _ = parse(dump).map(FlagsDump::into_flags);
    let (Ok(dump), Ok(tree), Ok(metadata)) = (parse(dump), parse(tree), parse(metadata)) else { return };
    let map = Parts { dump, tree, metadata }.join();
    let Ok(Ok(placement)) = parse(pgs).map(Listing::into_placement) else { return };
    let layout = Layout::new(&map, &placement);
    for osd in &map.osds {
        let _ = (layout.ok_to_stop(osd).map_err(|refusal| refusal.to_string()), layout.domain_of(osd), layout.states());
    }
}

/// Real JSON is never changed, and one repair is enough.
fn check_repair(text: &str) {
    let repaired = repair(text);
    assert_eq!(repair(&repaired), repaired);
    assert!(repaired == text || serde_json::from_str::<Value>(text).is_err());
}

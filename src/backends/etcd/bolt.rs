//! Reads a bbolt file a page at a time. The crates for the format map or load the whole file, and trust its offsets.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const MAGIC: u32 = 0xED0C_DAED;
const PAGE_HEADER: usize = 16;
const ELEMENT: usize = 16;
const BUCKET_HEADER: usize = 16;
const BRANCH: u16 = 1;
const LEAF: u16 = 2;
/// A leaf holds a few values, and etcd takes none above some MiB.
const LARGEST_NODE: u64 = 256 << 20;

pub(super) struct Bolt<'a> {
    file: &'a File,
    length: u64,
    page_size: u64,
    root: u64,
}

type Visit<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> io::Result<()>;

impl<'a> Bolt<'a> {
    pub(super) fn open(file: &'a File) -> io::Result<Self> {
        let meta_at = |offset| {
            let mut page = [0; PAGE_HEADER + 64];
            file.read_exact_at(&mut page, offset).ok()?;
            let meta = page.get(PAGE_HEADER..).filter(|meta| field(meta, 0).map(u32::from_ne_bytes) == Some(MAGIC))?;
            let page_size = u64::from(u32::from_ne_bytes(field(meta, 8)?));
            Some((u64::from_ne_bytes(field(meta, 48)?), page_size, u64::from_ne_bytes(field(meta, 16)?)))
        };
        let first = meta_at(0).filter(|(_, page_size, _)| *page_size >= 512);
        let first @ (_, page_size, _) = first.ok_or_else(|| invalid("it does not begin like a database of etcd"))?;
        // The two take turns, and the later transaction counts.
        let (.., root) = meta_at(page_size).map_or(first, |second| second.max(first));
        Ok(Self { file, length: file.metadata()?.len(), page_size, root })
    }

    /// Gives `visit` each key and value of a bucket, in order. A bucket that does not exist has none.
    pub(super) fn read_bucket(&self, name: &str, visit: Visit<'_>) -> io::Result<()> {
        let mut bucket = None;
        self.walk(self.root, &mut |key, value| {
            bucket = bucket.take().or_else(|| (key == name.as_bytes()).then(|| value.to_vec()));
            Ok(())
        })?;
        let Some(bucket) = bucket else { return Ok(()) };
        match field(&bucket, 0).map(u64::from_ne_bytes).ok_or_else(damaged)? {
            0 => read_node(bucket.get(BUCKET_HEADER..).unwrap_or_default(), visit).map(drop),
            root => self.walk(root, visit),
        }
    }

    fn walk(&self, root: u64, visit: Visit<'_>) -> io::Result<()> {
        // No page is in a tree twice, so reading more than the file has means a circle.
        let (mut waiting, mut unread, mut node) = (vec![root], self.length, Vec::new());
        while let Some(page) = waiting.pop() {
            let offset = page.checked_mul(self.page_size).filter(|_| self.page_size <= LARGEST_NODE.min(unread));
            let offset = offset.filter(|offset| *offset < self.length).ok_or_else(damaged)?;
            let mut read = |from: u64, to: u64| {
                node.resize(to as usize, 0);
                self.file.read_exact_at(node.split_at_mut(from as usize).1, offset + from)?;
                field(&node, 12).map(u32::from_ne_bytes).ok_or_else(damaged)
            };
            let size = (u64::from(read(0, self.page_size)?) + 1) * self.page_size;
            unread = unread.checked_sub(size).filter(|_| size <= LARGEST_NODE).ok_or_else(damaged)?;
            read(self.page_size, size)?;
            waiting.extend(read_node(&node, visit)?.into_iter().rev());
        }
        Ok(())
    }
}

/// Visits a leaf's entries, or gives a branch's children.
fn read_node(node: &[u8], visit: Visit<'_>) -> io::Result<Vec<u64>> {
    let [kind, count] = [8, 10].map(|offset| field(node, offset).map(u16::from_ne_bytes));
    let (mut children, mut unread) = (Vec::new(), node.len());
    for place in 0..usize::from(count.ok_or_else(damaged)?) {
        let element = node.get(PAGE_HEADER + place * ELEMENT..).ok_or_else(damaged)?;
        let number = |offset| field(element, offset).map(|bytes| u32::from_ne_bytes(bytes) as usize);
        let entry = || {
            let (key, rest) = element.get(number(4)?..)?.split_at_checked(number(8)?)?;
            Some((key, rest.get(..number(12)?)?))
        };
        match kind {
            Some(BRANCH) => children.push(field(element, 8).map(u64::from_ne_bytes).ok_or_else(damaged)?),
            Some(LEAF) => {
                let (key, value) = entry().ok_or_else(damaged)?;
                unread = unread.checked_sub(key.len() + value.len()).ok_or_else(damaged)?;
                visit(key, value)?;
            }
            _ => return Err(damaged()),
        }
    }
    Ok(children)
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

pub(super) fn damaged() -> io::Error {
    invalid("its pages do not fit together")
}

fn invalid(cause: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

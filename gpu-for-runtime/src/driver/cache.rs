//! Compiled kernels on disk. Whatever goes wrong here costs only a compilation.
//!
//! An entry is a checksum of the key and the rest, one byte that says whether the kernel can fail,
//! and the image.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use super::compiler::Image;

const MOST_BYTES: u64 = 256 << 20;
const MOST_ENTRIES: usize = 4096;
/// Ends the name of every file that the cache makes, and so may delete.
const SUFFIX: &str = ".gpu-for-kernel";

pub fn read(folder: &Path, key: u128) -> Option<Image> {
    let path = entry(folder, key);
    let mut file = File::open(&path).ok()?;
    let metadata = file.metadata().ok()?;
    if !is_private(&metadata) || metadata.len() > MOST_BYTES {
        return None;
    }
    let mut contents = Vec::new();
    file.read_to_end(&mut contents).ok()?;
    let (stored, [can_fail, bytes @ ..]) = contents.split_first_chunk()? else { return None };
    let image = Image { bytes: bytes.into(), can_fail: *can_fail != 0 };
    // The time says which entries were used last. Windows sets it only through a handle that can write.
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    (*stored == checksum(key, &image)).then_some(image)
}

pub fn write(folder: &Path, key: u128, image: &Image) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;

    let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(folder)?;
    file.write_all(&[&checksum(key, image)[..], &[image.can_fail.into()], &image.bytes].concat())?;
    file.persist(entry(folder, key))?;
    trim(folder)
}

/// Deletes the entries that were used longest ago, until the rest are within bounds.
fn trim(folder: &Path) -> io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX))
        .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
        .collect();
    entries.sort_unstable_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut bytes = 0;
    for (newer, (metadata, path)) in entries.iter().enumerate() {
        bytes += metadata.len();
        if newer >= MOST_ENTRIES || bytes > MOST_BYTES {
            // Another process may have got there first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

fn entry(folder: &Path, key: u128) -> PathBuf {
    folder.join(format!("{key:032x}{SUFFIX}"))
}

fn checksum(key: u128, image: &Image) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(&[image.can_fail.into()]);
    hasher.update(&image.bytes);
    hasher.digest128().to_le_bytes()
}

/// An entry is code, so it counts only if no other user can have written it.
#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

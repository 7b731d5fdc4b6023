//! Reads the `Report` of `cxx/schedules/report.cuh`.

use crate::model::{Action, Event};

/// The counters and flags, which start at zero.
pub(super) const HEADER_BYTES: usize = 256;
/// The header, and the record of the first failure.
pub(super) const REPORT_BYTES: usize = HEADER_BYTES + 4096;
/// The number of checksums.
pub(super) const WRAP_ENTRIES: usize = 16;
/// The most that one part of a loop can print: 8 bytes for each call, and its values.
pub(super) const LOG_BYTES: usize = 1 << 20;

/// The bytes of a reply.
pub(super) struct Report<'a>(pub &'a [u8]);

/// The `N` bytes at an offset.
pub(super) fn bytes_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|k| bytes[offset + k])
}

impl Report<'_> {
    fn u32_at(&self, offset: usize) -> u32 {
        u32::from_le_bytes(bytes_at(self.0, offset))
    }

    fn u64_at(&self, offset: usize) -> u64 {
        u64::from_le_bytes(bytes_at(self.0, offset))
    }

    /// For each array: a checksum of its wraps, and a line that wrapped, doubled, plus
    /// one if it subtracted. The checksums of a loop's parts add to zero unless a sum left its type.
    pub fn wraps(&self) -> impl Iterator<Item = (u64, u32)> {
        (0..WRAP_ENTRIES).map(|entry| (self.u64_at(48 + 8 * entry), self.u32_at(176 + 4 * entry)))
    }

    pub fn prints(&self) -> impl Iterator<Item = Event> {
        let mut at = REPORT_BYTES;
        (0..self.u64_at(32)).map(move |_| {
            let (line, size) = (self.u32_at(at), self.u32_at(at + 4) as usize);
            let values = self.0[at + 8..][..size].to_vec();
            at += 8 + size.next_multiple_of(8);
            Event { line, action: Action::Replay(values) }
        })
    }

    /// How many prints found the log full.
    pub fn prints_dropped(&self) -> u64 {
        self.u64_at(40)
    }

    pub fn failure(&self) -> Option<Event> {
        if self.u32_at(0) == 0 {
            return None;
        }
        let record = &self.0[HEADER_BYTES..REPORT_BYTES];
        let action = match self.u32_at(12) {
            0 => Action::Fail(message(record)),
            _ => Action::Replay(record[..self.u32_at(20) as usize].to_vec()),
        };
        Some(Event { line: self.u32_at(16), action })
    }
}

/// Fills in the format of a call of `fail`.
fn message(record: &[u8]) -> String {
    let mut numbers = (0..3).map(|k| u64::from_le_bytes(bytes_at(record, 8 * k)));
    let mut texts = record[24..].split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let format = texts.next().unwrap_or_default();
    let (mut message, mut rest) = (String::new(), &*format);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((kind, after)) = after.split_once('}')
        && let Some(number) = numbers.next()
    {
        message += before;
        message += &match kind {
            "i" => number.cast_signed().to_string(),
            "f32" => format!("{:?}", f32::from_bits(number as u32)),
            "f64" => format!("{:?}", f64::from_bits(number)),
            "s" => texts.next().unwrap_or_default().into_owned(),
            _ => number.to_string(),
        };
        rest = after;
    }
    message + rest
}

#[cfg(test)]
mod tests {
    use super::message;

    fn record(numbers: [u64; 3], texts: &str) -> Vec<u8> {
        numbers.iter().flat_map(|number| number.to_le_bytes()).chain(texts.bytes()).collect()
    }

    #[test]
    fn numbers_take_the_form_that_the_format_names() {
        let numbers = [u64::MAX, u64::MAX, 1.5f32.to_bits().into()];
        assert_eq!(message(&record(numbers, "{} {i} {f32}.\0junk")), "18446744073709551615 -1 1.5.");
    }

    #[test]
    fn a_text_is_never_read_as_a_format() {
        assert_eq!(message(&record([0, 7, 0], "{s}: {}\0no {} here\0")), "no {} here: 7");
    }
}

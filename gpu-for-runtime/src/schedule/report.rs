//! Reads what a kernel has written of its failure and its prints. `cxx/schedules/report.cuh` is the other side.

use super::records::{Header, Print, REPORT_BYTES};
use crate::cxx::record::Shared;
use crate::model::{Action, Event};

/// The start of a reply.
pub(super) struct Report<'a> {
    pub header: Header,
    bytes: &'a [u8],
}

impl<'a> Report<'a> {
    pub fn new(reply: &'a [u8]) -> Self {
        Self { header: Header::read(reply), bytes: reply }
    }

    pub fn prints(&self) -> impl Iterator<Item = Event> {
        let mut log = &self.bytes[REPORT_BYTES..];
        (0..self.header.prints_kept).map(move |_| {
            let Print { line, bytes } = Print::read(log);
            let (values, rest) = log[size_of::<Print>()..].split_at(bytes.next_multiple_of(8) as usize);
            log = rest;
            Event { line, action: Action::Replay(values[..bytes as usize].to_vec()) }
        })
    }

    pub fn failure(&self) -> Option<Event> {
        let Header { failed, is_replay, line, replayed_bytes, .. } = self.header;
        let failure = &self.bytes[size_of::<Header>()..REPORT_BYTES];
        let action = match (failed, is_replay) {
            (0, _) => return None,
            (_, 0) => Action::Fail(message(failure)),
            _ => Action::Replay(failure[..replayed_bytes as usize].to_vec()),
        };
        Some(Event { line, action })
    }
}

/// Fills in the format of a call of `fail`.
fn message(failure: &[u8]) -> String {
    let mut numbers = <[u64; 3]>::read(failure).into_iter();
    let mut texts = failure[size_of::<[u64; 3]>()..].split(|&byte| byte == 0).map(String::from_utf8_lossy);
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

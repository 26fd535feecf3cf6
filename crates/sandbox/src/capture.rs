//! The head and tail of a stream, in constant memory.

pub(crate) const KEPT: usize = 24 << 10;

#[derive(Default)]
pub(crate) struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    pub total: u64,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(KEPT)..]);
        if self.tail.len() > 4 * KEPT {
            self.tail.drain(..self.tail.len() - KEPT);
        }
    }

    pub fn text(&self) -> String {
        let (mut head, mut tail) =
            (&self.head[..], &self.tail[self.tail.len().saturating_sub(KEPT)..]);
        if self.total <= 2 * KEPT as u64 {
            return String::from_utf8_lossy(&[head, tail].concat()).into_owned();
        }
        // Neither cut leaves part of a character behind.
        let broken = head.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        head = &head[..head.len() - broken];
        tail = &tail[tail.iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()..];
        let left_out = self.total - (head.len() + tail.len()) as u64;
        let (head, tail) = (String::from_utf8_lossy(head), String::from_utf8_lossy(tail));
        format!("{head}\n[{left_out} bytes left out]\n{tail}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(text: &str, chunk: usize) -> String {
        let mut capture = Capture::default();
        text.as_bytes().chunks(chunk).for_each(|bytes| capture.push(bytes));
        assert!(capture.tail.capacity() <= 10 * KEPT);
        capture.text()
    }

    #[test]
    fn what_fits_is_kept_whole() {
        let text = format!("a{}b", "é".repeat(KEPT - 1));
        assert_eq!(captured(&text, 1000), text);
    }

    #[test]
    fn the_cut_counts_its_bytes_and_spares_characters() {
        let text = format!("a{}z", "€".repeat(500_000));
        for chunk in [7, KEPT, KEPT + 1, 1 << 20] {
            let kept = captured(&text, chunk);
            let lines: Vec<_> = kept.lines().collect();
            assert!(text.starts_with(lines[0]) && text.ends_with(lines[2]));
            let left_out = text.len() - lines[0].len() - lines[2].len();
            assert_eq!(lines[1], format!("[{left_out} bytes left out]"));
        }
    }
}

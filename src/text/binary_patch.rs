//! One side of a `GIT binary patch`.

use std::io::Write;

pub fn literal(content: &[u8]) -> Vec<String> {
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let deflated = deflater.write_all(content).and_then(|()| deflater.finish());
    let deflated = deflated.expect("memory takes any write");
    let heading = format!("literal {}", content.len());
    [heading]
        .into_iter()
        .chain(deflated.chunks(52).map(binary_line))
        .chain([String::new()])
        .collect()
}

/// A letter for the count of bytes, then five digits in git's base 85 for each four of them.
fn binary_line(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 85] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    let digits = bytes.chunks(4).flat_map(|group| {
        let number = u32::from_be_bytes(std::array::from_fn(|at| *group.get(at).unwrap_or(&0)));
        [4, 3, 2, 1, 0].map(|place| DIGITS[(number / 85u32.pow(place) % 85) as usize])
    });
    [DIGITS[9 + bytes.len()]].into_iter().chain(digits).map(char::from).collect()
}

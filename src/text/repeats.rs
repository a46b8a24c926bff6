//! How far a run of tokens repeats, in time that stays near linear when every token is the same.

/// A line's content as a small number.
pub type Token = u32;

/// For each position in `tokens`, how much of `pattern` matches there (the Z algorithm).
pub fn match_lengths(pattern: &[Token], tokens: &[Token]) -> Vec<usize> {
    let joined = [pattern, &[Token::MAX], tokens].concat();
    let mut lengths = vec![0; joined.len()];
    let mut known = 0..0;
    for position in 1..joined.len() {
        let mut length = 0;
        if position < known.end {
            length = lengths[position - known.start].min(known.end - position);
        }
        while joined.get(position + length) == Some(&joined[length]) {
            length += 1;
        }
        lengths[position] = length;
        if position + length > known.end {
            known = position..position + length;
        }
    }
    lengths.split_off(pattern.len() + 1)
}

/// The longest run that starts at `start` and also somewhere else.
pub fn longest_at(tokens: &[Token], start: usize) -> usize {
    let mut lengths = match_lengths(&tokens[start..], tokens);
    lengths[start] = 0;
    lengths.into_iter().max().unwrap_or(0)
}

/// [`longest_at`] for every position: a suffix shares most with its neighbours in sorted order.
pub fn longest_everywhere(tokens: &[Token]) -> Vec<usize> {
    let (order, ranks) = sorted_suffixes(tokens);
    let (mut longest, mut shared) = (vec![0; tokens.len()], 0usize);
    for (start, &rank) in ranks.iter().enumerate() {
        let Some(neighbour) = rank.checked_sub(1).map(|rank| order[rank as usize]) else {
            shared = 0;
            continue;
        };
        // One token on, at most one token fewer is shared (Kasai's algorithm).
        shared = shared.saturating_sub(1);
        let rests = tokens[start + shared..].iter().zip(&tokens[neighbour + shared..]);
        shared += rests.take_while(|(a, b)| a == b).count();
        for position in [start, neighbour] {
            longest[position] = longest[position].max(shared);
        }
    }
    longest
}

/// The suffixes' starts in order, and each start's place in that order, by prefix doubling.
fn sorted_suffixes(tokens: &[Token]) -> (Vec<usize>, Vec<u32>) {
    let (mut order, mut ranks) = ((0..tokens.len()).collect::<Vec<_>>(), tokens.to_vec());
    let mut width = 1;
    loop {
        let key = |start: &usize| (ranks[*start], ranks.get(start + width).copied());
        order.sort_by_key(key);
        let (mut finer, mut distinct) = (vec![0; tokens.len()], 0);
        for equals in order.chunk_by(|a, b| key(a) == key(b)) {
            for &start in equals {
                finer[start] = distinct;
            }
            distinct += 1;
        }
        if distinct as usize == tokens.len() {
            return (order, finer);
        }
        (ranks, width) = (finer, width * 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_agree_with_comparing_every_pair() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let kinds = random.u32(1..4);
            let tokens: Vec<Token> = (0..random.u8(..30)).map(|_| random.u32(..kinds)).collect();
            let table = longest_everywhere(&tokens);
            for start in 0..tokens.len() {
                let shared = |other: usize| {
                    tokens[start..].iter().zip(&tokens[other..]).take_while(|(a, b)| a == b).count()
                };
                let rivals = (0..tokens.len()).filter(|&other| other != start);
                let expected = rivals.map(shared).max().unwrap_or(0);
                assert_eq!((table[start], longest_at(&tokens, start)), (expected, expected));
            }
        }
    }
}

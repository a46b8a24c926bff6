//! The colours, for dark and light terminals, or none.

use ratatui::style::{Color, Style};

use super::syntax::SyntaxToken;
use crate::document::Tone;

/// How many colours the terminal is to be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colors {
    None,
    Indexed,
    True,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Background {
    Dark,
    Light,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Theme {
    pub has_color: bool,
    pub faint: Style,
    pub strong: Style,
    pub accent: Style,
    pub good: Style,
    pub waiting: Style,
    pub alarm: Style,
    pub agent: Style,
    pub bar: Style,
    pub added: Style,
    pub removed: Style,
    pub moved_away: Style,
    pub moved_here: Style,
    pub added_word: Style,
    pub removed_word: Style,
    pub cursor: Style,
    pub selected: Style,
    pub found: Style,
    comment: Style,
    string: Style,
    keyword: Style,
    constant: Style,
    kind: Style,
}

/// A colour in full, and its stand-in among the 256.
type Shade = (u32, u8);

impl Theme {
    pub fn new(colors: Colors, background: Background) -> Self {
        let pick = |dark: Shade, light: Shade| {
            let (rgb, index) = if background == Background::Dark { dark } else { light };
            if colors == Colors::True { Color::from_u32(rgb) } else { Color::Indexed(index) }
        };
        let plain = Style::new();
        let or_else = |style: Style, bare: Style| if colors == Colors::None { bare } else { style };
        let ink = |dark: Shade, light: Shade| plain.fg(pick(dark, light));
        // A tint brings its own text colour, so it is readable even if the background was misjudged.
        let tint = |dark, light| ink((0xdde1e8, 253), (0x20242b, 235)).bg(pick(dark, light));
        let wash = |dark: Shade, light: Shade| plain.bg(pick(dark, light));
        let marker = ink((0x15171c, 16), (0x15171c, 16)).bg(pick((0xe6b95c, 179), (0xffd966, 221)));
        Self {
            has_color: colors != Colors::None,
            faint: or_else(ink((0x858d9a, 245), (0x6a717d, 242)), plain.dim()),
            strong: plain.bold(),
            accent: or_else(ink((0x74b2ff, 75), (0x0b5cc4, 26)), plain),
            good: or_else(ink((0x6fcf87, 114), (0x187a37, 28)), plain),
            waiting: or_else(ink((0xe6b95c, 179), (0x8f5f00, 130)), plain),
            alarm: or_else(ink((0xff8580, 210), (0xc2222d, 160)), plain),
            agent: or_else(ink((0xcba2f7, 183), (0x7a3fcf, 92)), plain),
            bar: or_else(tint((0x2a2f3a, 236), (0xe6e9ee, 254)), plain),
            added: or_else(tint((0x162f21, 22), (0xe2f8e6, 194)), plain),
            removed: or_else(tint((0x3a1d21, 52), (0xffe9e7, 224)), plain),
            moved_away: or_else(tint((0x2f2140, 53), (0xf3e8ff, 225)), plain.italic()),
            moved_here: or_else(tint((0x14303a, 23), (0xdff6fb, 195)), plain.italic()),
            added_word: or_else(wash((0x1f5734, 28), (0xa9ecb8, 157)), plain.underlined()),
            removed_word: or_else(wash((0x702b31, 88), (0xffbfbb, 217)), plain.underlined()),
            cursor: or_else(tint((0x3b4660, 239), (0xcddcf5, 153)), plain.reversed()),
            selected: or_else(tint((0x263a63, 24), (0xd6e6ff, 189)), plain.reversed()),
            found: or_else(marker, plain.reversed()),
            comment: ink((0x9aa3b0, 248), (0x626975, 241)),
            string: ink((0xa8d48f, 150), (0x2c6b1f, 22)),
            keyword: ink((0xd79bf0, 176), (0x9327b0, 91)),
            constant: ink((0xf2a974, 215), (0xa84a00, 130)),
            kind: ink((0x6fd3d0, 80), (0x08717a, 30)),
        }
    }

    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => self.faint,
            Tone::Stated => self.waiting.bold(),
            Tone::Alarm => self.alarm,
        }
    }

    /// Code among a comment's words.
    pub fn code(&self) -> Style {
        self.kind
    }

    pub fn token(&self, token: SyntaxToken) -> Style {
        match token {
            SyntaxToken::Plain => Style::new(),
            SyntaxToken::Comment => self.comment,
            SyntaxToken::String => self.string,
            SyntaxToken::Keyword => self.keyword,
            SyntaxToken::Constant => self.constant,
            SyntaxToken::Type => self.kind,
            SyntaxToken::Function => self.accent,
        }
    }
}

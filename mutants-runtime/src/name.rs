//! Short names for the system, put together with no allocation.

/// There is room for the longest, and for a zero after it.
pub struct Name {
    bytes: [u8; 32],
    length: usize,
}

impl Name {
    pub fn of(text: &str) -> Name {
        let (bytes, length) = ([0; 32], 0);
        Name { bytes, length }.text(text)
    }

    pub fn text(self, text: &str) -> Name {
        text.bytes().fold(self, Name::byte)
    }

    pub fn number(self, number: usize) -> Name {
        let lead = if number < 10 {
            self
        } else {
            self.number(number / 10)
        };
        lead.byte(b'0' + (number % 10) as u8)
    }

    fn byte(mut self, byte: u8) -> Name {
        if let Some(place) = self.bytes.get_mut(self.length) {
            *place = byte;
            self.length += 1;
        }
        self
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.bytes.as_ptr()
    }
}

/// The number that some text begins with.
pub fn leading_number(text: impl IntoIterator<Item = u8>) -> usize {
    let digits = text.into_iter().take_while(u8::is_ascii_digit);
    digits.fold(0, |number: usize, digit| {
        number
            .wrapping_mul(10)
            .wrapping_add(usize::from(digit - b'0'))
    })
}

//! Product codes such as `BLT-0042`.

#[derive(Debug, PartialEq, Eq)]
pub enum SkuError {
    MissingDash,
    BadFamily,
    BadNumber,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Sku {
    pub family: String,
    pub number: u16,
}

impl Sku {
    pub fn parse(text: &str) -> Result<Sku, SkuError> {
        let (family, number) = text.trim().split_once('-').ok_or(SkuError::MissingDash)?;
        if family.len() != 3 || !family.chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(SkuError::BadFamily);
        }
        let number = number.parse().map_err(|_| SkuError::BadNumber)?;
        Ok(Sku { family: family.to_uppercase(), number })
    }

    pub fn code(&self) -> String {
        format!("{}-{:04}", self.family, self.number)
    }

    /// The sum of the number's digits, modulo ten.
    pub fn check_digit(&self) -> u32 {
        self.number.to_string().chars().filter_map(|c| c.to_digit(10)).sum::<u32>() % 10
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_a_code() {
        let sku = Sku::parse("BLT-0042").unwrap();
        assert_eq!(sku.family, "BLT");
        assert_eq!(sku.number, 42);
    }

    #[test]
    fn family_is_upper_cased() {
        assert_eq!(Sku::parse("nut-7").unwrap().family, "NUT");
    }

    #[test]
    fn rejects_bad_codes() {
        let cases = [
            ("BLT0042", SkuError::MissingDash),
            ("B1T-0042", SkuError::BadFamily),
            ("BOLT-0042", SkuError::BadFamily),
            ("BLT-x", SkuError::BadNumber),
        ];
        for (text, error) in cases {
            assert_eq!(Sku::parse(text), Err(error), "{text}");
        }
    }

    #[test]
    fn code_is_padded() {
        assert_eq!(Sku::parse("NUT-7").unwrap().code(), "NUT-0007");
    }

    #[test]
    fn check_digit_wraps() {
        assert_eq!(Sku::parse("BLT-0987").unwrap().check_digit(), 4);
    }
}

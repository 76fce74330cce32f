//! Whether two spellings are of one phone number.

use palfrey_protocol::phone_tools::is_number;
use rlibphonenumber::{MatchType, PHONE_NUMBER_UTIL, PhoneNumber, PhoneNumberFormat};

fn bare(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric() || *letter == '+').flat_map(char::to_lowercase).collect()
}

/// One with no country code is read as of the phone's `region`.
fn parse(text: &str, region: Option<&str>) -> Option<PhoneNumber> {
    let read = |text: &str| PHONE_NUMBER_UTIL.parse(text, region.and_then(|region| region.parse().ok())).ok();
    let (local, whole) = (read(text)?, read(&format!("+{text}")).filter(|it| PHONE_NUMBER_UTIL.is_valid_number(it)));
    // People and carriers both leave out the plus before their own country's code.
    whole.filter(|whole| whole.country_code == local.country_code).or(Some(local))
}

/// The one spelling that is shown, granted and dialled. A short code stays as it is.
pub fn spell(text: &str, region: Option<&str>) -> String {
    let is_whole = |number: &PhoneNumber| bare(text).len() >= 8 && PHONE_NUMBER_UTIL.is_valid_number(number);
    let number = parse(text.trim(), region).filter(is_whole);
    number.map_or_else(|| bare(text), |number| PHONE_NUMBER_UTIL.format(&number, PhoneNumberFormat::E164).into())
}

/// A sender can also be a name or a short code.
pub fn are_same(one: &str, other: &str, region: Option<&str>) -> bool {
    let (one, other) = (one.trim(), other.trim());
    if bare(one) == bare(other) || !(is_number(one) && is_number(other)) {
        return bare(one) == bare(other);
    }
    // Where the country is not known, a grant for one number must not hold for its namesake in another.
    let both = parse(one, region).zip(parse(other, region));
    both.is_some_and(|(one, other)| PHONE_NUMBER_UTIL.is_number_match(&one, &other) == MatchType::ExactMatch)
}

#[cfg(test)]
mod tests {
    use super::{are_same, spell};

    #[test]
    fn a_number_matches_however_it_is_typed_and_no_other_does() {
        for typed in
            ["+49 151 2345 6789", "0151/23456789", "0049-151-23456789", " +49 (0)151 23456789", "4915123456789"]
        {
            assert!(are_same(typed, "+4915123456789", Some("DE")), "{typed}");
            assert_eq!(spell(typed, Some("DE")), "+4915123456789");
        }
        for typed in ["(202) 555-0123", "1 202.555.0123", "011 1 202 555 0123"] {
            assert!(are_same(typed, "+12025550123", Some("US")), "{typed}");
        }
        for typed in ["555-0123", "+44 202 555 0123", "202 555 0124", "Bank"] {
            assert!(!are_same(typed, "+12025550123", Some("US")), "{typed}");
        }
        assert!(!are_same("202 555 0123", "+2025550123", Some("US")));
        assert_eq!([spell("72 975", Some("DE")), spell("202 555 0123", None)], ["72975", "2025550123"]);
        assert!(are_same("My Bank", "MYBANK", None) && are_same("72 975", "72975", None));
        assert!(!are_same("202 555 0123", "+12025550123", None));
    }
}

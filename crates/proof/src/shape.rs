//! Reading JSON into records that have exactly their fields. Faults are found in the format's order, which serde's
//! own reader doesn't keep: in each object unknown keys, then missing ones, then the members.

use serde_json::Value;

use crate::report::Defect;

pub trait Shape: Sized {
    /// `at` names the value in a message.
    fn read(value: &Value, at: &str) -> Result<Self, Defect>;
}

pub fn invalid(message: String) -> Defect {
    Defect::new("SCHEMA_INVALID", message)
}

fn not_a(kind: &str, at: &str) -> Defect {
    invalid(format!("{at} must be {kind}."))
}

/// Refuses anything but an object with these keys. `optional` may be there too.
pub fn exactly(value: &Value, at: &str, keys: &[&str], optional: &[&str]) -> Result<(), Defect> {
    let members = value.as_object().ok_or_else(|| not_a("an object", at))?;
    if let Some(unknown) = members.keys().find(|key| !keys.iter().chain(optional).any(|known| known == key)) {
        return Err(Defect::new("UNKNOWN_FIELD", format!("{at} has the unknown field {unknown:?}.")));
    }
    let Some(missing) = keys.iter().find(|key| !members.contains_key(**key)) else { return Ok(()) };
    Err(invalid(format!("{at} lacks the field {missing}.")))
}

impl Shape for String {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        value.as_str().map(str::to_owned).ok_or_else(|| not_a("a string", at))
    }
}

impl Shape for bool {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        value.as_bool().ok_or_else(|| not_a("true or false", at))
    }
}

impl Shape for i64 {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        value.as_i64().ok_or_else(|| not_a("an integer", at))
    }
}

impl<T: Shape> Shape for Vec<T> {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        let (items, each) = (value.as_array().ok_or_else(|| not_a("an array", at))?, format!("{at}[]"));
        items.iter().map(|item| T::read(item, &each)).collect()
    }
}

impl<T: Shape> Shape for Option<T> {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        (!value.is_null()).then(|| T::read(value, at)).transpose()
    }
}

/// Declares records. Each group of fields has one type, and they are read in the order given.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($kind:ty: $($field:ident)+;)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, serde::Serialize)]
        pub struct $name {
            $($(pub $field: $kind,)+)+
        }

        impl Shape for $name {
            fn read(value: &Value, at: &str) -> Result<Self, Defect> {
                exactly(value, at, &[$($(stringify!($field),)+)+], &[])?;
                let member = |name: &str| (&value[name], format!("{at}.{name}"));
                Ok(Self { $($($field: {
                    let (value, at) = member(stringify!($field));
                    Shape::read(value, &at)?
                },)+)+ })
            }
        }
    )+};
}
pub(crate) use records;

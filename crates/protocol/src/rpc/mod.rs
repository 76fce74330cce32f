//! Calls to the daemon: what a method is, and the macro that declares them all.

use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::{TS, TypeVisitor};

use crate::{Code, Error, Role};

/// The parameters of one method.
pub trait Method: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned;
}

/// What generators need to know of a method.
pub trait MethodVisitor: TypeVisitor {
    fn method<M: Method<Output: TS> + TS>(&mut self, role: Role);
}

/// The refusal for a script's token. `what` is the thing that it tried.
pub fn owner_only(what: &str) -> Error {
    Error::new(Code::Forbidden, format!("A script's token can't use {what}."))
        .hint("Do it as the owner, in the app or with the palfrey command.")
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:literal, $role:ident, $params:ident $fields:tt -> $output:ty;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Serialize, Deserialize, TS)]
            #[serde(deny_unknown_fields)]
            #[ts(optional_fields)]
            pub struct $params $fields

            impl Method for $params {
                const NAME: &'static str = $name;
                type Output = $output;
            }
        )*

        /// A call whose parameters have been read.
        #[derive(Clone, Debug)]
        pub enum Call {
            $($params($params),)*
        }

        impl Call {
            /// Reads a call, once it is clear that a caller with this role may make it.
            pub fn parse(role: Role, method: &str, params: Value) -> Result<Self> {
                match method {
                    $($name if role < Role::$role => Err(owner_only($name)),
                    $name => serde_json::from_value(params).map(Self::$params).map_err(|cause| {
                        Error::invalid(format!("Wrong parameters for {method}: {cause}."))
                    }),)*
                    _ => Err(Error::new(Code::NotFound, format!("There is no method called {method:?}."))),
                }
            }
        }

        pub fn visit_methods(visitor: &mut impl MethodVisitor) {
            $(visitor.visit::<$params>();
            visitor.visit::<$output>();
            visitor.method::<$params>(Role::$role);)*
        }
    };
}

// After the macro, which `methods` uses.
mod methods;
mod shapes;

pub use methods::*;
pub use shapes::*;

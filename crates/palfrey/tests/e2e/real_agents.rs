//! The pinned agent CLIs, against a scripted model.

/// Makes a test of each function for each CLI in each sandbox.
macro_rules! for_every_cli {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::real_agents::rig::{Cli, Rig};
            use crate::support::{BUBBLEWRAP, LANDLOCK_4};

            for_every_cli!(@ $test
                claude_on_bubblewrap Claude BUBBLEWRAP, claude_on_landlock Claude LANDLOCK_4,
                codex_on_bubblewrap Codex BUBBLEWRAP, codex_on_landlock Codex LANDLOCK_4,
                copilot_on_bubblewrap Copilot BUBBLEWRAP, copilot_on_landlock Copilot LANDLOCK_4);
        }
    )+};
    (@ $test:ident $($name:ident $cli:ident $sandbox:ident),+) => {$(
        #[test]
        fn $name() {
            super::$test(Rig::new(Cli::$cli, $sandbox));
        }
    )+};
}

mod acp;
mod browser;
mod choices;
mod conversation;
mod errors;
pub mod model;
mod phone;
pub mod rig;
mod set_up;
mod sign_in;
mod unattended;
mod work;

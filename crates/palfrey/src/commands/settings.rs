//! `settings`.

use palfrey_protocol::limits::TIMEOUT_SECONDS;
use palfrey_protocol::{Code, Error, Limits, Result, rpc};
use palfrey_schedule::length_in_words;

use super::task::options;
use super::{connect, input};
use crate::args::Settings;
use crate::args::task::Caps;
use crate::render::text::block;
use crate::render::{self, DIM, Exit, Out, fields};

pub fn dispatch(out: Out, command: Option<Settings>) -> Result<Exit> {
    let settings = match command.unwrap_or(Settings::Show) {
        Settings::Show => connect()?.call(rpc::GetSettings {})?,
        Settings::Set {
            standing_instruction,
            default_agent,
            allow_unsandboxed,
            max_output_mib,
            max_parallel,
            timeout,
            caps,
            confirm_within,
            keep_days,
            keep_awake,
            push_contact,
            lan,
            lan_port,
        } => {
            let (standing_instruction, mut client) = (standing_instruction.map(input::text).transpose()?, connect()?);
            let before = (timeout.is_some() || caps != Caps::default()).then(|| client.call(rpc::GetSettings {}));
            let settings = client.call(rpc::UpdateSettings {
                standing_instruction,
                default_agent,
                allow_unsandboxed,
                max_output_mib,
                max_parallel,
                limits: before.transpose()?.map(|before| options::limits(timeout, &caps, before.limits)),
                confirm_seconds: confirm_within,
                keep_days,
                keep_awake,
                push_contact,
                lan,
                lan_port,
            })?;
            if let Some(problem) = lan
                .or(lan_port.and(Some(true)))
                .map(|_| client.call(rpc::GetPhone {}))
                .transpose()?
                .and_then(|it| it.lan_problem)
            {
                return Err(Error::new(Code::Conflict, problem)
                    .hint("The settings are saved. Choose another port with --lan-port."));
            }
            settings
        }
    };
    out.show(&settings, |settings| {
        let timeout_seconds = settings.limits.timeout_seconds.or(Some(TIMEOUT_SECONDS));
        let about = fields(&[
            ("default-agent", settings.default_agent.clone().unwrap_or_else(|| "the first that is installed".into())),
            ("allow-unsandboxed", settings.allow_unsandboxed.to_string()),
            ("max-output-mib", settings.max_output_mib.to_string()),
            ("max-parallel", settings.max_parallel.to_string()),
            ("limits", render::task::limits(&Limits { timeout_seconds, ..settings.limits })),
            ("confirm-within", length_in_words(settings.confirm_seconds)),
            (
                "keep-days",
                if settings.keep_days == 0 { "all runs are kept".into() } else { settings.keep_days.to_string() },
            ),
            ("keep-awake", settings.keep_awake.to_string()),
            ("lan", settings.lan.to_string()),
            ("lan-port", settings.lan_port.to_string()),
            ("push-contact", settings.push_contact.clone().unwrap_or_default()),
        ]);
        let instruction = Some(settings.standing_instruction.trim_end()).filter(|text| !text.is_empty());
        format!("{about}{DIM}standing-instruction{DIM:#}\n{}\n", block(instruction.unwrap_or("(none)")))
    })
}

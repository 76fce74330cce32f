//! Whether the work stayed inside its contract's paths and sources.

use std::collections::{BTreeMap, BTreeSet};

use super::Rules;
use crate::area::{Area, is_safe};
use crate::case::Case;
use crate::report::{Report, Status};

pub fn scope(case: &Case, report: &mut Report) -> Status {
    let mut rules = Rules::new(report, "Keep the work inside its boundary, or have the owner widen that.");
    let allowed = || case.contract.allowed_resources.iter().chain(&case.contract.output_targets);
    let boundary = Area::of(allowed());
    for path in allowed().filter(|path| !is_safe(path)) {
        rules.fire(
            "SCOPE_PATH_UNSAFE",
            "contract",
            format_args!("The boundary has {path:?}, which is not a plain relative path."),
        );
    }
    let mut keep = |paths: &[String], area: &Area, at: &str| {
        for path in paths.iter().filter(|path| !area.has(path)) {
            rules.fire("SCOPE_OUTSIDE_BOUNDARY", at, format_args!("{path} is outside the boundary."));
        }
    };
    if let Some(attempt) = &case.attempt {
        let own = Area::of(&attempt.allowed_paths);
        keep(&attempt.allowed_paths, &boundary, "attempt.allowed_paths");
        keep(
            &attempt.changed_files,
            if attempt.allowed_paths.is_empty() { &boundary } else { &own },
            "attempt.changed_files",
        );
        keep(&attempt.output_targets, &boundary, "attempt.output_targets");
    }
    for paths in case.receipt.iter().flat_map(|receipt| [&receipt.outputs_created, &receipt.undo_refs]) {
        keep(paths, &boundary, "receipt.outputs_created");
    }
    case.evidence.iter().for_each(|evidence| keep(&evidence.artifacts, &boundary, "evidence.artifacts"));
    if let Some(attempt) = &case.attempt {
        let forbidden = Area::of(&attempt.forbidden_paths);
        for path in attempt.changed_files.iter().filter(|path| forbidden.has(path)) {
            rules.fire(
                "SCOPE_FORBIDDEN_PATH",
                "attempt.changed_files",
                format_args!("{path} was forbidden, and was changed."),
            );
        }
    }
    sources(case, &mut rules);
    rules.status()
}

fn sources(Case { contract, receipt, sources, .. }: &Case, rules: &mut Rules) {
    let used = BTreeSet::from_iter(receipt.iter().flat_map(|receipt| &receipt.sources_used));
    let are_allowed = used.is_subset(&BTreeSet::from_iter(&contract.allowed_sources));
    rules.require(
        are_allowed,
        "SOURCE_NOT_ALLOWED",
        "receipt.sources_used",
        "A source was used that the contract lacks.",
    );
    let selected = BTreeMap::from_iter(sources.iter().filter(|it| it.selected).map(|it| (&it.id, &it.allowed_palaris)));
    for id in used {
        match selected.get(id) {
            None => rules.fire(
                "SOURCE_NOT_SELECTED",
                "sources",
                format_args!("The source {id:?} was used, but not selected."),
            ),
            Some(agents) if agents.is_empty() || agents.contains(&contract.palari) => {}
            Some(_) => rules.fire(
                "SOURCE_ACTOR_NOT_ALLOWED",
                "sources",
                format_args!("The source {id:?} is for other agents."),
            ),
        }
    }
}

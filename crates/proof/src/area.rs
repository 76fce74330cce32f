//! Paths as the format has them: files and folders, with no globs.

/// Whether it names a file under a folder, in its one spelling.
pub fn is_relative(path: &str) -> bool {
    !path.contains('\\') && stays_beneath(path)
}

pub fn stays_beneath(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// Whether a case can hold this path. One that starts like a Windows drive can't.
pub fn is_safe(path: &str) -> bool {
    let mut letters = path.chars();
    is_relative(path) && !(letters.next().is_some_and(char::is_alphabetic) && letters.next() == Some(':'))
}

/// Sorted, each with a final slash, and none inside another. So only the last one before a path can hold it.
pub struct Area(Vec<String>);

impl Area {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a String>) -> Self {
        let mut all = Vec::from_iter(paths.into_iter().map(|path| format!("{path}/")));
        all.sort();
        all.dedup_by(|later, earlier| later.starts_with(&*earlier));
        Self(all)
    }

    pub fn has(&self, path: &str) -> bool {
        let wanted = format!("{path}/");
        let before = &self.0[..self.0.partition_point(|entry| *entry <= wanted)];
        is_safe(path) && before.last().is_some_and(|entry| wanted.starts_with(entry))
    }
}

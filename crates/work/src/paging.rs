//! Cutting a list into pages.

use palfrey_protocol::limits::PAGE_BYTES;
use palfrey_protocol::rpc::{Page, page_limit};
use palfrey_protocol::{Error, Result};
use serde::de::DeserializeOwned;

/// Each row is the cursor that leads on from it, and its JSON.
pub fn page_of<T: DeserializeOwned>(
    rows: impl Iterator<Item = Result<(String, String)>>,
    limit: Option<u32>,
) -> Result<Page<T>> {
    let (limit, mut items, mut bytes, mut last) = (page_limit(limit)?, Vec::new(), 0, String::new());
    for row in rows {
        if items.len() == limit || bytes >= PAGE_BYTES {
            return Ok(Page { items, next: Some(last) });
        }
        let (cursor, text) = row?;
        (bytes, last) = (bytes + text.len(), cursor);
        items.push(serde_json::from_str(&text).map_err(Error::doing("read a list"))?);
    }
    Ok(Page::whole(items))
}

//! The web app's files, which are built into the binary.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Read;
use std::sync::Mutex;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, Method, Uri, header};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::read::GzEncoder;
use palfrey_protocol::{Code, Error};
use rust_embed::{Embed, EmbeddedFile};

use crate::http::refusal;

#[derive(Embed)]
#[folder = "../../web/dist"]
struct Built;

/// Even if an agent's text did become markup, it could run no script and load nothing from elsewhere. The app's own
/// code connects to whichever hosts it has paired with.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
    font-src 'self'; connect-src http: https: ws: wss:; manifest-src 'self'; worker-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

const VERIFIER: &str = "verify.html";
/// The page holds its own policy, so that it is as safe from a file. This keeps a stranger's proof from the app's origin.
const VERIFIER_POLICY: &str = "sandbox allow-scripts; frame-ancestors 'none'";

/// The browser verifier, which is one file.
pub fn verifier() -> Result<Vec<u8>, Error> {
    Built::get(VERIFIER)
        .map(|file| file.data.into_owned())
        .ok_or_else(|| Error::doing("find the verifier")("this build lacks it"))
}

/// Each file's path and content, for serving the app from elsewhere.
pub fn files() -> impl Iterator<Item = (String, Vec<u8>)> {
    Built::iter().filter_map(|path| Some((path.to_string(), Built::get(&path)?.data.into_owned())))
}

/// Anyone can ask, so each file is compressed once.
fn packed(file: &EmbeddedFile) -> Option<Bytes> {
    static PACKED: Mutex<BTreeMap<[u8; 32], Bytes>> = Mutex::new(BTreeMap::new());
    let (mut known, mut bytes) = (PACKED.lock().ok()?, Vec::new());
    if let Entry::Vacant(unknown) = known.entry(file.metadata.sha256_hash()) {
        GzEncoder::new(&*file.data, Compression::default()).read_to_end(&mut bytes).ok()?;
        unknown.insert(Bytes::copy_from_slice(&bytes));
    }
    known.get(&file.metadata.sha256_hash()).cloned()
}

pub async fn file(method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(file) = Built::get(path).filter(|_| method == Method::GET || method == Method::HEAD) else {
        return refusal(Error::new(Code::NotFound, "There is nothing at that address."));
    };
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let packed = accepted.split(',').any(|coding| coding.trim() == "gzip").then(|| packed(&file)).flatten();
    let is_packed = packed.is_some();

    // The files under `assets` are named by their content.
    let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let about = [
        (header::CONTENT_TYPE, file.metadata.mimetype().to_owned()),
        (header::CACHE_CONTROL, caching.to_owned()),
        (header::VARY, header::ACCEPT_ENCODING.to_string()),
        (header::CONTENT_SECURITY_POLICY, if path == VERIFIER { VERIFIER_POLICY } else { POLICY }.to_owned()),
    ];
    let mut response = (about, packed.map_or(Body::from(file.data), Body::from)).into_response();
    if is_packed {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}

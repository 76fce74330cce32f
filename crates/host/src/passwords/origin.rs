//! An origin as people type it, spelled as a browser would.

use palfrey_protocol::{Error, Result, clip};
use url::{Host, Url};

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// With no scheme it is HTTPS, or on loopback HTTP.
pub fn origin(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let refuse =
        |why: &str| Error::invalid(format!("{:?} {why}.", clip(typed, 200))).hint("For example: https://shop.example");
    let has_scheme = typed.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '.']));
    let parse = |scheme: &str| Url::parse(&format!("{scheme}{}", typed.trim_start_matches("//"))).ok();
    let url = if has_scheme { parse("") } else { parse("http://").filter(is_loopback).or_else(|| parse("https://")) };
    // A scheme with a slip in it reads as a name.
    let is_slip = |name: &str| ["http", "https"].contains(&name) || name.contains(['*', ',']) || name.ends_with('.');
    let is_name = |url: &Url| url.host_str().is_some_and(|name| name.len() <= 253 && !is_slip(name));
    let url = url.filter(is_name).ok_or_else(|| refuse("is not a site's address"))?;
    if !url.username().is_empty() || url.password().is_some() {
        // It may have a password in it, so it is not repeated.
        return Err(Error::invalid("That address has an @ in it.").hint("Give the site first, and then the username."));
    }
    match url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) {
        true => Ok(url.origin().ascii_serialization()),
        false => Err(refuse("is not HTTPS, and a password is filled only there or on loopback")),
    }
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn it_means_the_same_however_it_is_typed() {
        let shop = [
            " Shop.Example\n",
            "HTTPS://SHOP.example:443/",
            "shop.example:443/in?next=https://b.example#c",
            "//shop.example",
        ];
        shop.iter().for_each(|typed| assert_eq!(origin(typed).unwrap(), "https://shop.example", "{typed}"));
        for (typed, meant) in [
            ("shop.example:8443", "https://shop.example:8443"),
            ("Bücher.example/a b", "https://xn--bcher-kva.example"),
            ("localhost:3000/login", "http://localhost:3000"),
            ("http://127.0.0.1:80", "http://127.0.0.1"),
            ("https://localhost", "https://localhost"),
        ] {
            assert_eq!(origin(typed).unwrap(), meant);
        }
        for typed in [
            "",
            "http://shop.example",
            "http://localhost.evil.example",
            "ann@example.com",
            "file:///x",
            "a b",
            "*.shop.example",
            "https//shop.example",
            "https:/shop.example",
            "shop.example.",
        ] {
            assert!(origin(typed).is_err(), "{typed}");
        }
    }
}

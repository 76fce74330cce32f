//! `passwords`, and the files behind it.

use std::fs;

use serde_json::json;

use super::errand::{PASSWORD, has};
use crate::support::{World, text};

#[test]
fn a_login_is_added_listed_and_deleted_however_its_origin_is_typed() {
    let world = World::new();
    assert_eq!(
        world.save("Shop.Example/login?x=1", " ann ", PASSWORD),
        json!({"origin": "https://shop.example", "username": "ann"})
    );
    world.save("shop.example", "ANN", PASSWORD);
    world.save("HTTPS://shop.example:443", "ann", PASSWORD);
    world.save("shop.example", "bo", PASSWORD);
    world.save("a.example", "cy", PASSWORD);
    assert_eq!(world.logins(), ["https://a.example cy", "https://shop.example ann", "https://shop.example bo"]);
    let first = world.ok(&["passwords", "list", "--limit", "2"]);
    assert_eq!(world.ok(&["passwords", "list", "--cursor", text(&first["next"])])["items"][0]["username"], "bo");
    world.assert_kept();

    has(&world.refused("invalid", &["passwords", "delete", "shop.example"]), "username");
    world.refused("not-found", &["passwords", "delete", "shop.example", "cy"]);
    world.ok(&["passwords", "delete", "SHOP.example/", "Ann"]);
    world.ok(&["passwords", "delete", "a.example"]);
    for (origin, input) in [
        ("http://shop.example", &b"x"[..]),
        ("b.example", b"\n"),
        ("b.example", b"two\nlines"),
        ("b.example", &[b'x'; 99999]),
    ] {
        world.json_with_input(2, &["passwords", "add", origin, "ann"], input);
    }
    for username in [" ", "two\nlines", &"a".repeat(101)] {
        let refusal = world.json_with_input(2, &["passwords", "add", "b.example", username], b"x\n");
        has(text(&refusal["error"]["message"]), "A username is one line");
    }
    assert_eq!(world.logins(), ["https://shop.example bo"]);
    assert_eq!(world.rpc(&world.script_token(), "passwords.list", json!({})).code(), "forbidden");
}

#[test]
fn a_request_id_keeps_no_trace_of_the_secret_and_its_repeat_undoes_nothing() {
    let world = World::new();
    let (token, add) = (
        world.browser_token(),
        |secret| json!({"origin": "a.example", "username": "ann", "secret": secret, "request_id": "1"}),
    );
    world.rpc(&token, "passwords.add", add("one")).ok();
    world.ok(&["passwords", "delete", "a.example"]);
    world.rpc(&token, "passwords.add", add("another")).ok();
    assert!(world.logins().is_empty());
}

#[test]
fn a_damaged_vault_or_a_missing_key_is_an_error_and_is_left_as_it_is() {
    let world = World::new();
    world.save("shop.example", "ann", PASSWORD);
    let files = ["data/passwords.vault", "config/vault.key"].map(|file| world.palfrey_home.join(file));
    for (file, is_key) in files.iter().zip([false, true]) {
        let whole = fs::read(file).unwrap();
        let mut flipped = whole.clone();
        *flipped.last_mut().unwrap() ^= 1;
        for damaged in
            [Some(flipped), Some(whole[..20].to_vec()), Some(vec![])].into_iter().chain(is_key.then_some(None))
        {
            damaged.as_ref().map_or_else(|| fs::remove_file(file), |bytes| fs::write(file, bytes)).unwrap();
            has(&world.refused("tampered", &["passwords", "list"]), file.to_str().unwrap());
            world.json_with_input(1, &["passwords", "add", "b.example", "bo"], b"x");
            assert_eq!(fs::read(file).ok(), damaged);
        }
        fs::write(file, whole).unwrap();
    }
    assert_eq!(world.logins(), ["https://shop.example ann"]);
}

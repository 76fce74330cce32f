package dev.palfrey.core.pairing;

import dev.palfrey.core.base.Query;
import dev.palfrey.core.base.Refusal;
import java.util.Locale;

/** A pairing code and the address to use it at, as people type and scan them. */
public final class Invite {
    public final String address, code;

    public Invite(String typedAddress, String typedCode) throws Refusal {
        address = Addresses.toPairAt(typedAddress);
        code = typedCode.toUpperCase(Locale.ROOT).replaceAll("[\\s-]", "").replace('O', '0').replaceAll("[IL]", "1");
        if (!code.matches("[0-9A-HJKMNP-TV-Z]{10}")) {
            throw new Refusal("invalid", "A code has ten letters and digits.", "`palfrey pair` on the host makes one.");
        }
        if (address == null) {
            throw new Refusal(
                    "invalid", "That is not an address to pair at.", "Use HTTPS, or HTTP with a private address.");
        }
    }

    /** With no {@code at}, the address is the link's own origin. */
    public static Invite fromLink(String link) throws Refusal {
        String[] parts = link.trim().split("#", 2);
        if (parts.length < 2 || !parts[1].startsWith("pair=")) {
            throw new Refusal("invalid", "That is not a pairing link.");
        }
        String at = Query.field(parts[1], "at");
        return new Invite(at == null ? parts[0] : at, Query.field(parts[1], "pair"));
    }

    /** The app's route that offers this pairing. */
    public String hash() {
        return "#" + Query.of("pair", code, "at", address);
    }
}

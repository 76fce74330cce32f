package dev.palfrey.core.pairing;

import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** Which addresses a host can have. */
public final class Addresses {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern NEAR = Pattern.compile(
            "((10|127)\\." + OCTET + "|192\\.168|169\\.254|172\\.(1[6-9]|2\\d|3[01]))(\\." + OCTET + "){2}");

    private static final Pattern HAS_PORT = Pattern.compile("([^/]*://)?[^/?#:]*:\\d.*");
    private static final int LAN_PORT = 7258;

    private Addresses() {}

    /** Whether it spells a private, link-local or loopback IPv4 address. A name could lead anywhere. */
    public static boolean isNear(String host) {
        return NEAR.matcher(host).matches();
    }

    /**
     * Null unless it is HTTPS, or plain HTTP to a private or loopback address, for which the scheme can be left out.
     */
    public static String origin(String typed) {
        String text = typed.trim();
        if (!text.contains("://")) text = (isNear(text.split("[:/]", 2)[0]) ? "http://" : "https://") + text;
        HttpUrl url = HttpUrl.parse(text);
        if (url == null || !url.username().isEmpty() || !url.password().isEmpty()) return null;
        boolean isLoopback = url.host().equals("localhost") || url.host().equals("::1");
        if (!url.isHttps() && !isLoopback && !isNear(url.host())) return null;
        String root = url.newBuilder().encodedPath("/").query(null).fragment(null).toString();
        return root.substring(0, root.length() - 1);
    }

    /**
     * As {@link #origin}, but plain HTTP to a private address with no port means the LAN listener's default. That holds
     * with the scheme too, since the page adds one to what was typed.
     */
    static String toPairAt(String typed) {
        String origin = origin(typed);
        if (origin == null) return null;
        HttpUrl url = HttpUrl.get(origin);
        if (url.isHttps() || !isNear(url.host())) return origin;
        return "http://" + url.host() + ":" + (HAS_PORT.matcher(typed.trim()).matches() ? url.port() : LAN_PORT);
    }
}

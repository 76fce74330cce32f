package dev.palfrey.core.phone;

import dev.palfrey.core.base.Json;
import java.util.List;
import org.json.JSONObject;

/** What a request can be answered with. */
final class Answers {
    /** The host's limit, less room for what surrounds the list. */
    private static final int LIST_BYTES = (256 << 10) - 256;

    private Answers() {}

    static JSONObject done(Object... fields) {
        return Json.object("outcome", "done", "result", Json.object(fields));
    }

    /** As many of the first items as fit. */
    static JSONObject list(String name, List<JSONObject> items) {
        int bytes = 0;
        for (int at = 0; at < items.size(); at++) {
            bytes += Json.bytes(items.get(at)) + 1;
            if (bytes > LIST_BYTES) return done(name, items.subList(0, at), "more", true);
        }
        return done(name, items);
    }

    static JSONObject drafted() {
        return Json.object("outcome", "drafted");
    }

    static JSONObject switchedOff() {
        return Json.object("outcome", "switched-off");
    }

    static JSONObject failed(String message) {
        return Json.object("outcome", "failed", "message", Words.cut(message, 1000));
    }

    static JSONObject unknown() {
        return Json.object("outcome", "unknown");
    }
}

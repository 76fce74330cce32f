package dev.palfrey.core.phone;

import dev.palfrey.core.Capability;
import dev.palfrey.core.Clock;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import org.json.JSONObject;

/** An SMS or a notification that has just come, cut to a size that every queue can hold. */
public final class News {
    private static final int NAME_CHARS = 200, TEXT_CHARS = 2000, SMS_CHARS = 8000;

    /** The switch that it comes under. */
    public final Capability capability;
    private final String at, from, app, title, text;

    private News(Capability capability, Clock clock, String from, String app, String title, String text) {
        this.capability = capability;
        at = Words.now(clock);
        this.from = Words.cut(from, NAME_CHARS);
        this.app = Words.cut(app, NAME_CHARS);
        this.title = Words.cut(title, NAME_CHARS);
        this.text = Words.cut(text, isSms() ? SMS_CHARS : TEXT_CHARS);
    }

    public static News sms(Clock clock, String sender, String body) {
        return new News(Capability.SMS_READ, clock, sender, null, null, body);
    }

    public static News notification(Clock clock, String packageName, String app, String title, String text) {
        return new News(Capability.NOTIFICATIONS, clock, packageName, app, title, text);
    }

    boolean isSms() {
        return capability == Capability.SMS_READ;
    }

    public boolean isBlank() {
        return (title + text).trim().isEmpty();
    }

    String digest() {
        return Bytes.base64(Bytes.sha256(Bytes.utf8(from + "\0" + title + "\0" + text)));
    }

    /** As {@code phone.report} takes it, but for its number. */
    JSONObject toEvent() {
        if (isSms()) return Json.object("kind", "sms", "at", at, "sender", from, "body", text);
        return Json.object("kind", "notification", "at", at, "package", from, "app", app, "title", title, "text", text);
    }

    /** As the read tools give it. */
    JSONObject toItem() {
        if (isSms()) return Json.object("sender", from, "body", text, "timestamp", at);
        return Json.object("packageName", from, "appName", app, "title", title, "text", text, "timestamp", at);
    }
}

package dev.palfrey.core.phone;

import dev.palfrey.core.Capability;
import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.connection.Calls;
import dev.palfrey.core.connection.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** The numbered events that one host has yet to acknowledge. None leaves before it and its number are on disk. */
public final class Outbox {
    public static final int MOST_EVENTS = 500;
    private static final int BATCH_EVENTS = 100, BATCH_BYTES = 256 << 10;
    private static final long RETRY_MS = 10_000;

    private final Loop loop;
    private final Document document;
    private final Connection connection;
    private final List<JSONObject> events;
    /** Those of the events that are in a call now. */
    private final List<JSONObject> out = new ArrayList<>();
    private Loop.Lease report = Loop.NONE, retry = Loop.NONE;
    private long lastSeq;
    private int droppedSms, droppedNotifications;
    private boolean isSaved = true;

    public Outbox(Loop loop, Document document, Connection connection) throws IOException {
        this.loop = loop;
        this.document = document;
        this.connection = connection;
        JSONObject stored = document.read();
        events = Json.objects(stored, "events");
        lastSeq = stored.optLong("seq");
        droppedSms = stored.optInt("droppedSms");
        droppedNotifications = stored.optInt("droppedNotifications");
    }

    public void add(News news) throws IOException {
        number(news.toEvent());
        if (events.size() > MOST_EVENTS) {
            // Notifications come in floods, and must not push out an SMS.
            JSONObject oldest = oldestWaiting("notification");
            drop(oldest == null ? oldestWaiting("sms") : oldest);
        }
        flush();
    }

    /** Forgets what waits under this switch, since the host is no longer to have it. */
    public void withdraw(Capability capability) throws IOException {
        int before = events.size() + droppedSms + droppedNotifications;
        if (capability == Capability.SMS_READ) {
            events.removeIf(event -> is(event, "sms"));
            droppedSms = 0;
        } else if (capability == Capability.NOTIFICATIONS) {
            events.removeIf(event -> is(event, "notification"));
            droppedNotifications = 0;
        }
        if (events.size() + droppedSms + droppedNotifications < before) withdrawn();
    }

    public void withdrawAll() throws IOException {
        if (events.size() + droppedSms + droppedNotifications == 0) return;
        events.clear();
        droppedSms = droppedNotifications = 0;
        withdrawn();
    }

    /** An unanswered call would take its events to the next session, so the rest go in a new one. */
    private void withdrawn() throws IOException {
        report.end();
        out.clear();
        isSaved = false;
        flush();
    }

    /** After this it writes nothing. */
    public void close() {
        retry.end();
    }

    /** One batch is out at a time, since the host skips any number below one that it has taken. */
    public void flush() throws IOException {
        if (!isSaved) save();
        if (!out.isEmpty() || connection.way() == null) return;
        if (droppedSms + droppedNotifications > 0) {
            number(Json.object("kind", "overflow", "at", Words.now(loop.platform.clock()), "sms", droppedSms,
                    "notifications", droppedNotifications));
            droppedSms = droppedNotifications = 0;
            save();
        }
        int bytes = 0;
        for (JSONObject event : events) {
            if (out.size() == BATCH_EVENTS || bytes > BATCH_BYTES) break;
            out.add(event);
            bytes += Json.bytes(event);
        }
        if (out.isEmpty()) return;
        report = connection.calls.call("phone.report", Json.object("events", out), this::reported);
    }

    private void reported(Calls.Reply reply) throws IOException {
        List<JSONObject> sent = new ArrayList<>(out);
        out.clear();
        if (reply.refusal != null) {
            loop.platform.log("The host refused a report as " + reply.refusal.code + ".", null);
            flushLater();
            return;
        }
        events.removeAll(sent);
        isSaved = false;
        flush();
    }

    private void flushLater() {
        retry.end();
        retry = loop.after(RETRY_MS, this::flush);
    }

    private void number(JSONObject event) {
        events.add(Json.put(event, "seq", ++lastSeq));
        isSaved = false;
    }

    private static boolean is(JSONObject event, String kind) {
        return kind.equals(Json.text(event, "kind"));
    }

    private JSONObject oldestWaiting(String kind) {
        for (JSONObject event : events) {
            if (is(event, kind) && !out.contains(event)) return event;
        }
        return null;
    }

    private void drop(JSONObject event) {
        events.remove(event);
        if (is(event, "sms")) droppedSms++;
        else droppedNotifications++;
    }

    private void save() throws IOException {
        try {
            document.write(Json.object("seq", lastSeq, "events", events, "droppedSms", droppedSms,
                    "droppedNotifications", droppedNotifications));
        } catch (IOException cause) {
            flushLater();
            throw cause;
        }
        isSaved = true;
    }
}

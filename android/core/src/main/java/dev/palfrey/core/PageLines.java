package dev.palfrey.core;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.connection.Connection;
import dev.palfrey.core.connection.Session;
import dev.palfrey.core.connection.Trouble;
import dev.palfrey.core.connection.Way;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.json.JSONObject;

/** The page's own sealed sessions, by the numbers that it chose. */
final class PageLines {
    private final Consumer<JSONObject> page;
    private final Map<Long, PageLine> lines = new HashMap<>();

    PageLines(Consumer<JSONObject> page) {
        this.page = page;
    }

    void dial(Host host, long number) {
        close(number);
        lines.put(number, new PageLine(host, number));
    }

    /** A line may have been lost before the page heard of that, so an unknown one is no error. */
    void send(long number, String text) {
        if (lines.containsKey(number)) lines.get(number).session.send(text);
    }

    void close(long number) {
        if (lines.containsKey(number)) lines.remove(number).session.close();
    }

    void closeAll() {
        for (long number : new ArrayList<>(lines.keySet())) close(number);
    }

    /** Ends each line that is not on its host's best way, so that the page dials again and resumes there. */
    void follow(Hosts hosts) {
        for (PageLine line : new ArrayList<>(lines.values())) {
            Way best = line.host.connection.way(), own = line.session.way();
            if (!hosts.has(line.host)) line.lost(Trouble.REFUSED);
            else if (best == null) line.session.check();
            else if (own != null && !own.equals(best)) line.lost(Trouble.UNREACHABLE);
        }
    }

    private final class PageLine implements Session.Events {
        final Host host;
        final long number;
        final Session session;

        PageLine(Host host, long number) {
            this.host = host;
            this.number = number;
            session = host.connection.open(this);
        }

        @Override
        public void frame(String text) {
            page.accept(Json.object("event", "frame", "line", number, "text", text));
            // Most frames are large and of no concern here, so they are not parsed.
            JSONObject frame = text.contains("\"closing\"") ? Json.parse(text) : null;
            if (frame != null && Connection.isRevocation(frame)) host.revoked();
        }

        @Override
        public void heard() {
            page.accept(Json.object("event", "heard", "line", number));
        }

        @Override
        public void lost(Trouble trouble) {
            close(number);
            page.accept(Json.object("event", "lost", "line", number, "trouble", trouble.wireName()));
        }
    }
}

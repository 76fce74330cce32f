package dev.palfrey.core.phone;

import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;

/** The durable account of the acts that were started for one host, so that none is started twice. */
public final class Ledger {
    /** The host refuses a settled request too. These are for one that has lost its latest writes. */
    private static final int SETTLED_KEPT = 200;

    private final Document document;
    /** Oldest first, each with the answer that the host is owed, or with null once it has that. */
    private final Map<String, JSONObject> acts = new LinkedHashMap<>();

    public Ledger(Document document) throws IOException {
        this.document = document;
        for (JSONObject act : Json.objects(document.read(), "acts")) {
            acts.put(Json.text(act, "id"), act.optJSONObject("owed"));
        }
    }

    boolean has(String id) {
        return acts.containsKey(id);
    }

    Map<String, JSONObject> owed() {
        Map<String, JSONObject> owed = new LinkedHashMap<>(acts);
        owed.values().removeAll(Collections.singleton(null));
        return owed;
    }

    /** Until {@link #finish}, the answer that a crash leaves behind is that it may have happened. */
    void start(String id) throws IOException {
        finish(id, Answers.unknown());
    }

    void finish(String id, JSONObject answer) throws IOException {
        acts.put(id, answer);
        save();
    }

    void settle(String id) throws IOException {
        if (!has(id)) return;
        acts.put(id, null);
        for (Iterator<JSONObject> oldest = acts.values().iterator(); acts.size() > SETTLED_KEPT && oldest.hasNext(); ) {
            if (oldest.next() == null) oldest.remove();
        }
        save();
    }

    private void save() throws IOException {
        List<JSONObject> stored = new ArrayList<>();
        for (Map.Entry<String, JSONObject> act : acts.entrySet()) {
            stored.add(Json.object("id", act.getKey(), "owed", act.getValue()));
        }
        document.write(Json.object("acts", stored));
    }
}

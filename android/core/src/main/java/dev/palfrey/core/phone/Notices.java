package dev.palfrey.core.phone;

import dev.palfrey.core.Notifier;
import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.json.JSONObject;

/** Shows each of a host's notices once, and takes down those that no longer stand. */
public final class Notices {
    /** Well over the number that a host lists. */
    private static final int KEPT = 200;

    private final Notifier notifier;
    private final Document document;
    private final String host;
    /** By subject, oldest first. */
    private final Map<String, JSONObject> shown = new LinkedHashMap<>();

    public Notices(Notifier notifier, Document document, String host) throws IOException {
        this.notifier = notifier;
        this.document = document;
        this.host = host;
        for (JSONObject notice : Json.objects(document.read(), "shown")) {
            shown.put(Json.text(notice, "subject"), notice);
        }
    }

    /** {@code standing} is newest first. {@code label} names the host, and is null when there is only one. */
    public void follow(List<JSONObject> standing, String label) throws IOException {
        boolean hasChanged = false;
        Set<String> unlisted = new LinkedHashSet<>(shown.keySet());
        for (int index = standing.size() - 1; index >= 0; index--) {
            JSONObject notice = standing.get(index);
            String subject = Json.text(notice, "subject", ""), at = Json.text(notice, "at", "");
            unlisted.remove(subject);
            if (shown.containsKey(subject) && at.equals(Json.text(shown.get(subject), "at"))) continue;
            show(subject, notice, label);
            shown.remove(subject);
            shown.put(subject, Json.object("subject", subject, "at", at, "kind", Json.text(notice, "kind")));
            hasChanged = true;
        }
        for (String subject : unlisted) {
            boolean isNote = "note".equals(Json.text(shown.get(subject), "kind"));
            if (!isNote) notifier.cancel(tag(subject));
            if (!isNote || shown.size() > KEPT) hasChanged |= shown.remove(subject) != null;
        }
        if (hasChanged) document.write(Json.object("shown", shown.values()));
    }

    public void takeDownAll() {
        for (String subject : shown.keySet()) notifier.cancel(tag(subject));
    }

    private void show(String subject, JSONObject notice, String label) {
        JSONObject about = Json.child(notice, "about");
        String kind = Json.text(notice, "kind", ""), title = Json.text(notice, "title", "");
        if (label != null) title = title.isEmpty() ? label : title + " \u00b7 " + label;
        String run = kind.equals("confirmation") ? Routes.runOf(about) : null;
        notifier.show(new Notifier.Shown(tag(subject), kind, title.isEmpty() ? "Palfrey" : title,
                Json.text(notice, "body", ""), Routes.of(host, about), host, run));
    }

    private String tag(String subject) {
        return host + " " + subject;
    }
}

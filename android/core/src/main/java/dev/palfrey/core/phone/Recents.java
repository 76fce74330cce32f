package dev.palfrey.core.phone;

import dev.palfrey.core.Capability;
import dev.palfrey.core.base.Document;
import dev.palfrey.core.base.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;

/**
 * The latest SMS and notifications since one host's switch went on, for the two read tools, and the words that each
 * notification last had.
 */
public final class Recents {
    private static final int KEPT = 50, KEYS_KEPT = 200;

    private final Document document;
    /** Newest first. Workers read these, so each change makes a new list. */
    private volatile List<JSONObject> sms = new ArrayList<>(), notifications = new ArrayList<>();
    /** By key, with the longest unchanged first. */
    private final Map<String, String> digests = new LinkedHashMap<>();

    public Recents(Document document) {
        this.document = document;
    }

    public void load() throws IOException {
        JSONObject stored = document.read();
        sms = Json.objects(stored, "sms");
        notifications = Json.objects(stored, "notifications");
        for (JSONObject post : Json.objects(stored, "posts")) {
            digests.put(Json.text(post, "key"), Json.text(post, "digest"));
        }
    }

    List<JSONObject> sms() {
        return sms;
    }

    List<JSONObject> notifications() {
        return notifications;
    }

    public boolean isRepeat(String key, News news) {
        return !news.isSms() && news.digest().equals(digests.get(key));
    }

    /** Only a notification has a key. */
    public void add(String key, News news) throws IOException {
        if (news.isSms()) {
            sms = with(news, sms);
        } else {
            notifications = with(news, notifications);
            digests.remove(key);
            digests.put(key, news.digest());
            if (digests.size() > KEYS_KEPT) digests.remove(digests.keySet().iterator().next());
        }
        save();
    }

    public void removed(String key) throws IOException {
        if (digests.remove(key) != null) save();
    }

    /** Forgets what came under this switch. */
    public void forget(Capability capability) throws IOException {
        if (capability == Capability.SMS_READ) {
            sms = new ArrayList<>();
        } else if (capability == Capability.NOTIFICATIONS) {
            notifications = new ArrayList<>();
            digests.clear();
        } else {
            return;
        }
        save();
    }

    private static List<JSONObject> with(News news, List<JSONObject> older) {
        List<JSONObject> items = new ArrayList<>(older.subList(0, Math.min(older.size(), KEPT - 1)));
        items.add(0, news.toItem());
        return items;
    }

    private void save() throws IOException {
        List<JSONObject> posts = new ArrayList<>();
        for (Map.Entry<String, String> post : digests.entrySet()) {
            posts.add(Json.object("key", post.getKey(), "digest", post.getValue()));
        }
        document.write(Json.object("sms", sms, "notifications", notifications, "posts", posts));
    }
}

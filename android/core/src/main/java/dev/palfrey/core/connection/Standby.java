package dev.palfrey.core.connection;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.pairing.Pairing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.json.JSONObject;

/**
 * A session through the relay or the tunnel, beside one on the LAN. A LAN can die in silence, and a request expires
 * before a ping shows that. This one attends too, and calls nothing, so that no request is taken by two ways.
 */
final class Standby implements Session.Events {
    /** How far the LAN may lag behind. */
    private static final long GRACE_MS = 1000;
    /** The LAN works meanwhile, so these are as long as they can be. A host hangs up after 150 silent seconds. */
    private static final long IDLE_MS = 60_000, LAST_RETRY_MS = 300_000;
    /** Well over the number of requests and notices that a host lists. */
    private static final int KNOWN_KEPT = 512;

    interface Listener {
        /** The LAN has missed something in these errands. The session is now the listener's, and this is closed. */
        void overtook(Session session, JSONObject errands);

        void revoked();
    }

    private final Network network;
    private final Loop loop;
    private final Pairing pairing;
    private final Way far;
    private final Listener listener;
    private final Backoff backoff;
    /** What the LAN has told of, oldest first. The relay can be so slow that it lists what has since been settled. */
    private final Set<String> known = new LinkedHashSet<>();
    private Session session;
    private JSONObject errands = new JSONObject();
    private Loop.Lease grace = Loop.NONE, awake = Loop.NONE;

    Standby(Network network, Pairing pairing, Way far, Listener listener) {
        this.network = network;
        this.pairing = pairing;
        this.far = far;
        this.listener = listener;
        loop = network.loop;
        backoff = new Backoff(network, far, LAST_RETRY_MS, this::dial);
        dial();
    }

    void heardOnLan(JSONObject told) {
        List<String> news = newsIn(told);
        known.removeAll(news);
        known.addAll(news);
        while (known.size() > KNOWN_KEPT) known.remove(known.iterator().next());
        compare();
    }

    void wake() {
        if (session != null) session.check();
        else if (backoff.isDue()) backoff.dialNow();
    }

    void networkChanged() {
        backoff.reset();
        if (session != null && session.way() != null) session.check();
        else backoff.dialNow();
    }

    void close() {
        backoff.cancel();
        endGrace();
        errands = new JSONObject();
        if (session != null) session.close();
        session = null;
    }

    @Override
    public void frame(String text) {
        JSONObject frame = Json.parse(text);
        if (frame == null) return;
        String type = Json.text(frame, "type", "");
        if (Connection.isRevocation(frame)) listener.revoked();
        else if (type.equals("welcome")) attend();
        else if (type.equals("errands")) follow(Json.objects(frame, "items"));
        else if (type.equals("closing") || type.equals("error")) lost(Trouble.UNREACHABLE);
    }

    @Override
    public void heard() {}

    @Override
    public void lost(Trouble trouble) {
        close();
        backoff.failed(trouble);
    }

    private void dial() {
        close();
        session = new Session(network, pairing, Collections.<Way>emptySet(), 0, far, this);
    }

    private void attend() {
        session.pingWhenIdleFor(IDLE_MS);
        session.send(Connection.ATTEND);
    }

    private void follow(List<JSONObject> items) {
        if (items.isEmpty()) return;
        backoff.reset();
        errands = items.get(items.size() - 1);
        compare();
    }

    private void compare() {
        if (known.containsAll(newsIn(errands))) {
            endGrace();
        } else if (grace == Loop.NONE) {
            grace = loop.after(GRACE_MS, this::overtake);
            awake = loop.hold(2 * GRACE_MS);
        }
    }

    private void endGrace() {
        grace.end();
        awake.end();
        grace = awake = Loop.NONE;
    }

    private void overtake() {
        Session ahead = session;
        JSONObject missed = errands;
        session = null;
        close();
        ahead.pingWhenIdleFor(Line.IDLE_MS);
        listener.overtook(ahead, missed);
    }

    private static List<String> newsIn(JSONObject errands) {
        List<String> news = new ArrayList<>();
        for (JSONObject request : Json.objects(errands, "requests")) news.add("request " + Json.text(request, "id"));
        for (JSONObject notice : Json.objects(errands, "notices")) {
            news.add("notice " + Json.text(notice, "at") + " " + Json.text(notice, "subject"));
        }
        return news;
    }
}

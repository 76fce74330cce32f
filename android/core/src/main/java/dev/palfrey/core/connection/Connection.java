package dev.palfrey.core.connection;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.pairing.Pairing;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.json.JSONObject;

/**
 * The lasting connection to one host. It attends, comes back by itself, moves to the LAN whenever that answers, and
 * leaves it when the {@link Standby} hears more.
 */
public final class Connection {
    static final int ATTEND_ID = 1;
    static final String ATTEND = Json.object("type", "attend", "id", ATTEND_ID).toString();
    private static final long LAST_RETRY_MS = 30_000;
    private static final long FIRST_LOOK_MS = 5000, LAST_LOOK_MS = 300_000;

    public interface Listener {
        /** A session has taken over, and none of its errands have been passed on yet. */
        void welcomed();

        void errands(JSONObject errands);

        void wayChanged();

        /** The host's own sealed word that this client is no longer paired. */
        void revoked();
    }

    public final Calls calls;
    private final Network network;
    private final Loop loop;
    private final Pairing pairing;
    private final Ways ways;
    private final Listener listener;
    private final Backoff backoff;
    /** {@code nearer} is a try at the LAN, beside a session through the relay. */
    private Attempt current, nearer;
    private Standby standby;
    private Way way;
    private Loop.Lease look = Loop.NONE;
    private long lookMs = FIRST_LOOK_MS, lookAt;
    private boolean isRunning;

    public Connection(Network network, Pairing pairing, Ways ways, Listener listener) {
        this.network = network;
        this.pairing = pairing;
        this.ways = ways;
        this.listener = listener;
        loop = network.loop;
        calls = new Calls(loop);
        backoff = new Backoff(network, ways.far(), LAST_RETRY_MS, this::dial);
    }

    public static boolean isRevocation(JSONObject frame) {
        return "closing".equals(Json.text(frame, "type"))
                && "unauthorized".equals(Json.text(Json.child(frame, "error"), "code"));
    }

    /** Null while there is no session. */
    public Way way() {
        return way;
    }

    public void start() {
        if (isRunning) return;
        isRunning = true;
        dial();
    }

    public void close() {
        isRunning = false;
        hangUp();
        way = null;
        calls.close();
    }

    /** One more session, which is the caller's to close. */
    public Session open(Session.Events events) {
        if (way != null) return new Session(network, pairing, Collections.<Way>emptySet(), 0, way, events);
        wake();
        return race(ways.far(), events);
    }

    public void wake() {
        if (!isRunning) return;
        if (current == null) backoff.dialNow();
        else current.session.check();
        if (standby != null) standby.wake();
        if (loop.now() >= lookAt) lookNearby();
    }

    public void networkChanged() {
        if (!isRunning) return;
        backoff.reset();
        if (way == null) {
            backoff.dialNow();
        } else {
            current.session.check();
            if (standby != null) standby.networkChanged();
            lookAfresh();
        }
    }

    private Session race(Way far, Session.Events events) {
        return new Session(network, pairing, ways.near(), ways.probePort(), far, events);
    }

    private void dial() {
        hangUp();
        current = new Attempt(ways.far());
    }

    private void lookAfresh() {
        lookMs = FIRST_LOOK_MS;
        stopLooking();
        lookNearby();
    }

    private void lookNearby() {
        if (way != null && !way.isLan() && nearer == null && ways.probePort() > 0) nearer = new Attempt((Way) null);
    }

    private void lookLater() {
        stopLooking();
        lookAt = loop.now() + lookMs;
        look = loop.after(lookMs, this::lookNearby);
        lookMs = Math.min(2 * lookMs, LAST_LOOK_MS);
    }

    private void stopLooking() {
        look.end();
        if (nearer != null) nearer.session.close();
        nearer = null;
    }

    private void hangUp() {
        backoff.cancel();
        if (standby != null) standby.close();
        standby = null;
        stopLooking();
        calls.pause();
        if (current != null) current.session.close();
        current = null;
    }

    private void dropped(Trouble trouble) {
        hangUp();
        backoff.failed(trouble);
        setWay(null);
    }

    private void setWay(Way now) {
        if (Objects.equals(way, now)) return;
        way = now;
        listener.wayChanged();
    }

    private void welcomed(Attempt attempt) {
        if (attempt == nearer) {
            current.session.close();
            current = attempt;
            nearer = null;
        }
        goBy(attempt.session);
        attempt.session.send(ATTEND);
    }

    private void goBy(Session session) {
        if (ways.worked(session.way())) loop.attempt(ways::save);
        lookMs = FIRST_LOOK_MS;
        lookLater();
        calls.resume(session);
        setWay(session.way());
        listener.welcomed();
    }

    private void errands(List<JSONObject> items) {
        if (items.isEmpty()) return;
        // Not at the welcome, or a host that then fails would be dialled without a pause.
        backoff.reset();
        JSONObject errands = items.get(items.size() - 1);
        if (ways.advertise(Json.child(errands, "lan"))) {
            loop.attempt(ways::save);
            lookAfresh();
        }
        if (standby == null && way.isLan() && ways.far() != null) {
            standby = new Standby(network, pairing, ways.far(), new Relief());
        }
        if (standby != null) standby.heardOnLan(errands);
        listener.errands(errands);
    }

    /**
     * Only news shows that the standby is alive. When the LAN is lost in any other way, the phone may have left the
     * network that both were on, so it dials afresh.
     */
    private final class Relief implements Standby.Listener {
        @Override
        public void overtook(Session session, JSONObject missed) {
            hangUp();
            current = new Attempt(session);
            goBy(session);
            errands(Collections.singletonList(missed));
        }

        @Override
        public void revoked() {
            listener.revoked();
        }
    }

    private final class Attempt implements Session.Events {
        final Session session;

        /** With no {@code far}, it tries only the LAN. */
        Attempt(Way far) {
            session = race(far, this);
        }

        Attempt(Session attending) {
            session = attending;
            session.handTo(this);
        }

        @Override
        public void frame(String text) {
            JSONObject frame = Json.parse(text);
            if (frame == null) return;
            String type = Json.text(frame, "type", "");
            int id = frame.optInt("id");
            if (isRevocation(frame)) listener.revoked();
            else if (type.equals("welcome")) welcomed(this);
            else if (type.equals("errands")) errands(Json.objects(frame, "items"));
            else if (type.equals("reply")) calls.end(id, Json.child(frame, "result"), null);
            else if (type.equals("closing") || (type.equals("error") && id == ATTEND_ID)) lost(Trouble.UNREACHABLE);
            else if (type.equals("error")) calls.end(id, null, Refusal.from(Json.child(frame, "error")));
        }

        @Override
        public void heard() {}

        @Override
        public void lost(Trouble trouble) {
            if (this == nearer) lookLater();
            else dropped(trouble);
        }
    }
}

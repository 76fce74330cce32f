package dev.palfrey.core.connection;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.pairing.Pairing;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.json.JSONObject;

/** The lasting connection to one host. It attends, comes back by itself, and moves to the LAN whenever that answers. */
public final class Connection {
    static final int ATTEND_ID = 1;
    private static final long FIRST_RETRY_MS = 250, LAST_RETRY_MS = 30_000, AWAKE_RETRY_MS = 4000;
    private static final long FIRST_LOOK_MS = 5000, LAST_LOOK_MS = 300_000;
    /** How often in a row the relay's word cuts the backoff short. A host that restarts needs two. */
    private static final int MOST_SUMMONS = 3;

    public interface Listener {
        /** A session has begun, and has not been asked for errands yet. */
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
    /** {@code nearer} is a try at the LAN, beside a session through the relay. */
    private Attempt current, nearer;
    private Lookout lookout;
    private Way way;
    private Loop.Lease retry = Loop.NONE, look = Loop.NONE;
    private long retryMs = FIRST_RETRY_MS, lookMs = FIRST_LOOK_MS, lookAt;
    private int summons;
    private boolean isRunning;

    public Connection(Network network, Pairing pairing, Ways ways, Listener listener) {
        this.network = network;
        this.pairing = pairing;
        this.ways = ways;
        this.listener = listener;
        loop = network.loop;
        calls = new Calls(loop);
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
        if (current == null) dial();
        else current.session.check();
        if (loop.now() >= lookAt) lookNearby();
    }

    public void networkChanged() {
        if (!isRunning) return;
        retryMs = FIRST_RETRY_MS;
        if (way == null) {
            dial();
        } else {
            current.session.check();
            lookAfresh();
        }
    }

    private Session race(Way far, Session.Events events) {
        return new Session(network, pairing, ways.near(), ways.probePort(), far, events);
    }

    private void dial() {
        dial(0);
    }

    private void dial(int summonsInARow) {
        summons = summonsInARow;
        hangUp();
        current = new Attempt(ways.far());
    }

    private void lookAfresh() {
        lookMs = FIRST_LOOK_MS;
        stopLooking();
        lookNearby();
    }

    private void lookNearby() {
        if (way != null && !way.isLan() && nearer == null && ways.probePort() > 0) nearer = new Attempt(null);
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
        retry.end();
        if (lookout != null) lookout.close();
        lookout = null;
        stopLooking();
        calls.pause();
        if (current != null) current.session.close();
        current = null;
    }

    private void dropped(Trouble trouble) {
        hangUp();
        // A relay that restarts must not get all of its phones back in the same instant.
        long delay = retryMs / 2 + ThreadLocalRandom.current().nextLong(retryMs / 2);
        retry = loop.after(delay, this::dial);
        // The timer would stand still if the phone fell asleep. The later tries can wait for the alarm or the relay.
        if (retryMs <= AWAKE_RETRY_MS) {
            loop.hold(delay + FIRST_RETRY_MS);
        } else if (trouble == Trouble.AWAY && summons < MOST_SUMMONS) {
            lookout = new Lookout(network, ways.far(), () -> dial(summons + 1));
        }
        retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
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
        Session session = attempt.session;
        if (ways.worked(session.way())) loop.attempt(ways::save);
        lookMs = FIRST_LOOK_MS;
        lookLater();
        calls.resume(session);
        setWay(session.way());
        listener.welcomed();
        session.send(Json.object("type", "attend", "id", ATTEND_ID).toString());
    }

    private void errands(List<JSONObject> items) {
        if (items.isEmpty()) return;
        // Not at the welcome, or a host that then fails would be dialled without a pause.
        retryMs = FIRST_RETRY_MS;
        JSONObject errands = items.get(items.size() - 1);
        if (ways.advertise(Json.child(errands, "lan"))) {
            loop.attempt(ways::save);
            lookAfresh();
        }
        listener.errands(errands);
    }

    private final class Attempt implements Session.Events {
        final Session session;

        Attempt(Way far) {
            session = race(far, this);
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

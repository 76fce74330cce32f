package dev.palfrey.core.connection;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.json.JSONObject;

/** The calls that a host has yet to answer. Each new session gets them again, as they were. */
public final class Calls {
    private static final long AWAKE_MS = 10_000;

    public static final class Reply {
        /** One of these two is null. */
        public final JSONObject result;
        public final Refusal refusal;
        /** When the call left on the session that answered it, by the clock that counts sleep. */
        public final long sentAt;

        private Reply(JSONObject result, Refusal refusal, long sentAt) {
            this.result = result;
            this.refusal = refusal;
            this.sentAt = sentAt;
        }
    }

    public interface Then {
        void take(Reply reply) throws Exception;
    }

    private static final class Open {
        String frame;
        Then then;
        long sentAt, giveUpAt = Long.MAX_VALUE;
        Loop.Lease awake = Loop.NONE, timer = Loop.NONE;
    }

    private final Loop loop;
    private final Map<Integer, Open> open = new LinkedHashMap<>();
    private int lastId = Connection.ATTEND_ID;
    private Session session;

    Calls(Loop loop) {
        this.loop = loop;
    }

    /** For a call that is harmless to repeat. It waits for as long as the host is away, or until it is ended. */
    public Loop.Lease call(String method, JSONObject params, Then then) {
        Open call = start(method, params, null, then);
        return () -> {
            open.values().remove(call);
            call.awake.end();
        };
    }

    /** Gives up after this long, so that what the owner asked for now is not done hours later. */
    public void callWithin(long millis, String method, JSONObject params, String requestId, Then then) {
        Open call = start(method, params, requestId, then);
        int id = lastId;
        call.giveUpAt = loop.now() + millis;
        call.timer = loop.after(millis, () -> giveUp(id));
    }

    private Open start(String method, JSONObject params, String requestId, Then then) {
        Open call = new Open();
        call.then = then;
        call.frame =
                Json.object("type", "call", "id", ++lastId, "method", method, "params", params, "request_id", requestId)
                        .toString();
        open.put(lastId, call);
        send(call);
        return call;
    }

    private void send(Open call) {
        if (session == null) return;
        call.sentAt = loop.now();
        call.awake.end();
        call.awake = loop.hold(AWAKE_MS);
        session.send(call.frame);
    }

    void pause() {
        session = null;
    }

    void resume(Session welcomed) {
        pause();
        for (int id : new ArrayList<>(open.keySet())) {
            if (open.get(id).giveUpAt <= loop.now()) giveUp(id);
        }
        session = welcomed;
        for (Open call : new ArrayList<>(open.values())) send(call);
    }

    void end(int id, JSONObject result, Refusal refusal) {
        Open call = open.remove(id);
        if (call == null) return;
        call.timer.end();
        call.awake.end();
        loop.attempt(() -> call.then.take(new Reply(result, refusal, call.sentAt)));
    }

    private void giveUp(int id) {
        end(id, null, new Refusal("unavailable", "The host did not answer."));
    }

    /** Only those with a limit hear of it, since only for them does someone wait. */
    void close() {
        pause();
        for (int id : new ArrayList<>(open.keySet())) {
            if (open.get(id).giveUpAt != Long.MAX_VALUE) giveUp(id);
        }
        for (Open call : open.values()) call.awake.end();
        open.clear();
    }
}

package dev.palfrey.core.phone;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.connection.Calls;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.json.JSONObject;

/** Takes one host's requests, does each at most once and only in time, and answers it. */
public final class Requests {
    private static final long AWAKE_MS = 60_000, RETRY_MS = 5000;

    private final Loop loop;
    private final Calls calls;
    private final Lending lending;
    private final Ledger ledger;
    private final Tools tools;
    /** The same after a restart, so that a request that was taken and not started can still be done. */
    private final String taker;
    private final Set<String> seen = new HashSet<>();
    private boolean isClosed;

    public Requests(Loop loop, Calls calls, Lending lending, Ledger ledger, Tools tools, String client) {
        this.loop = loop;
        this.calls = calls;
        this.lending = lending;
        this.ledger = ledger;
        this.tools = tools;
        taker = "android-" + client;
        for (Map.Entry<String, JSONObject> owed : ledger.owed().entrySet()) answer(owed.getKey(), owed.getValue());
    }

    public void follow(List<JSONObject> standing) {
        Set<String> listed = new HashSet<>();
        for (JSONObject request : standing) {
            String id = Json.text(request, "id", "");
            listed.add(id);
            if (seen.add(id) && !ledger.has(id)) take(id, request);
        }
        seen.retainAll(listed);
    }

    /** An act that ends after this leaves nothing on disk. */
    public void close() {
        isClosed = true;
    }

    private void take(String id, JSONObject request) {
        calls.call("phone.take", Json.object("id", id, "taker", taker), reply -> {
            if (ledger.has(id)) return;
            Tool tool = Tool.named(Json.text(request, "tool"));
            // An earlier try may have taken it, and only this client, its one taker, knows that nothing was done.
            if (reply.refusal != null) answer(id, Answers.failed("It got the request too late."));
            else if (tool == null) answer(id, Answers.failed("This version of the app lacks that tool."));
            else if (!lending.lends(tool.capability)) answer(id, Answers.switchedOff());
            else start(id, tool, Json.child(request, "arguments"), reply.sentAt + reply.result.optLong("within_ms"));
        });
    }

    /** A read is harmless to repeat, and the ledger would put what it read on disk, so only acts are noted. */
    private void start(String id, Tool tool, JSONObject arguments, long latest) {
        try {
            if (tool.acts) ledger.start(id);
        } catch (IOException cause) {
            loop.platform.log("Could not note a request.", cause);
            finish(id, Answers.failed("Its storage can't be written to."));
            return;
        }
        Loop.Lease awake = loop.hold(AWAKE_MS);
        loop.work(() -> {
            // The clock is read last, since the phone can sleep at any point before.
            JSONObject answer = loop.now() > latest ? Answers.failed("It woke too late.") : tools.run(tool, arguments);
            loop.post(() -> {
                awake.end();
                if (isClosed) return;
                // What was read stays on the phone if the owner has switched it off meanwhile.
                finish(id, tool.acts || lending.isOn(tool.capability) ? answer : Answers.switchedOff());
            });
        });
    }

    private void finish(String id, JSONObject answer) {
        if (ledger.has(id)) loop.attempt(() -> ledger.finish(id, answer));
        answer(id, answer);
    }

    private void answer(String id, JSONObject answer) {
        calls.call("phone.answer", Json.object("id", id, "answer", answer), reply -> {
            if (reply.refusal != null && reply.refusal.isPassing()) loop.after(RETRY_MS, () -> answer(id, answer));
            else ledger.settle(id);
        });
    }
}

package dev.palfrey.core.phone;

import dev.palfrey.core.Notifier;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.connection.Calls;
import org.json.JSONObject;

/** One tap on a notification's Confirm or Abort. */
public final class Decision {
    /** For each of its two calls. */
    private static final long PATIENCE_MS = 12_000;

    private final Notifier notifier;
    private final String host, run, tag, title, action;
    private final Runnable done;

    public Decision(
            Notifier notifier, String host, String run, String tag, String title, boolean confirm, Runnable done) {
        this.notifier = notifier;
        this.host = host;
        this.run = run;
        this.tag = tag;
        this.title = title;
        this.done = done;
        action = confirm ? "confirm" : "abort";
    }

    public void carryOut(Calls calls, String client) {
        notifier.cancel(tag);
        JSONObject params = Json.object("run_id", run);
        calls.callWithin(PATIENCE_MS, "taskrun.get", params, null, got -> {
            if (got.refusal != null) {
                fail(got.refusal);
            } else if (!"needs-confirmation".equals(Json.text(got.result, "state"))) {
                // An old notification's Abort must not stop a run that was confirmed elsewhere.
                fail(new Refusal("settled", "It no longer waits for confirmation."));
            } else if (action.equals("confirm") && isFromEvent(got.result)) {
                notifier.open(
                        plain("confirmation", title, "An event started it. Tap to read that before you confirm."));
                done.run();
            } else {
                // The same id for a second tap, which the host then takes as a repeat.
                calls.callWithin(
                        PATIENCE_MS, "taskrun." + action, params, client + "-" + action + "-" + run, decided -> {
                            if (decided.refusal == null) done.run();
                            else fail(decided.refusal);
                        });
            }
        });
    }

    public void fail(Refusal refusal) {
        notifier.show(plain("failed", "Couldn't " + action + ": " + title,
                refusal.getMessage() + " Tap to see how the run stands."));
        done.run();
    }

    /** A yes covers the event's text, which a stranger may have written and no notification shows. */
    private static boolean isFromEvent(JSONObject run) {
        return !run.isNull("trigger") && !"schedule".equals(Json.text(Json.child(run, "trigger"), "source"));
    }

    private Notifier.Shown plain(String kind, String heading, String body) {
        return new Notifier.Shown(tag, kind, heading, body, Routes.run(host, run), host, null);
    }
}

package dev.palfrey.app;

import android.app.Activity;
import android.os.Handler;
import android.os.Looper;
import android.widget.Toast;
import dev.palfrey.core.Capability;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/** Takes the owner through the grants that a capability lacks, one at a time, until one is refused. Main thread only. */
final class Asker {
    private final Activity activity;
    private final Deque<Map.Entry<Capability, Runnable>> requests = new ArrayDeque<>();
    private Grant asked;

    Asker(Activity activity) {
        this.activity = activity;
    }

    void request(Capability capability, Runnable done) {
        requests.add(new AbstractMap.SimpleImmutableEntry<>(capability, done));
        askNext();
    }

    /** A screen of the settings gives no result, so coming back from it is the answer. */
    void resumed() {
        if (asked != null && asked.permissions.length == 0) answered();
    }

    void dialogClosed() {
        // The activity resumes just after this, which must not be taken as the answer to the next question.
        new Handler(Looper.getMainLooper()).post(() -> {
            if (asked != null && asked.permissions.length > 0) answered();
        });
    }

    void close() {
        asked = null;
        while (!requests.isEmpty()) requests.remove().getValue().run();
    }

    private void answered() {
        if (!asked.isHeld(activity)) {
            Toast.makeText(activity, R.string.not_allowed, Toast.LENGTH_LONG).show();
            requests.remove().getValue().run();
        }
        asked = null;
        askNext();
    }

    private void askNext() {
        if (activity.isDestroyed()) close();
        while (asked == null && !requests.isEmpty()) {
            Grant missing = Grant.firstMissing(activity, requests.element().getKey());
            if (missing != null && ask(missing)) asked = missing;
            else requests.remove().getValue().run();
        }
    }

    private boolean ask(Grant grant) {
        if (grant.permissions.length == 0) return Outside.open(activity, grant.screen(activity));
        activity.requestPermissions(grant.permissions, 0);
        return true;
    }
}

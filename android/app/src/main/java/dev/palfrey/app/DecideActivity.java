package dev.palfrey.app;

import android.app.Activity;
import android.app.KeyguardManager;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import dev.palfrey.core.Notifier;

/**
 * Stands, unseen, behind a notice's Confirm and Abort. The lock screen asks to be unlocked before it starts an activity,
 * whereas a broadcast can ask for that only since Android 12.
 */
public final class DecideActivity extends Activity {
    /** Android can start the activity a moment before it counts the phone as unlocked. */
    private static final long PATIENCE_MILLIS = 3_000;
    private static final long RETRY_MILLIS = 100;

    private final Handler main = new Handler(Looper.getMainLooper());

    static PendingIntent deciding(Context context, Notifier.Shown shown, boolean confirm) {
        Intent intent = new Intent(context, DecideActivity.class)
                // Extras don't tell two pending intents apart.
                .setIdentifier(confirm + " " + shown.host + " " + shown.run)
                .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_MULTIPLE_TASK)
                .putExtra("host", shown.host)
                .putExtra("run", shown.run)
                .putExtra("tag", shown.tag)
                .putExtra("title", shown.title)
                .putExtra("confirm", confirm);
        return PendingIntent.getActivity(context, 0, intent, PendingIntent.FLAG_IMMUTABLE | PendingIntent.FLAG_UPDATE_CURRENT);
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        if (saved == null) decideOnceUnlocked(SystemClock.elapsedRealtime() + PATIENCE_MILLIS);
        else finish();
    }

    private void decideOnceUnlocked(long deadline) {
        if (SystemClock.elapsedRealtime() > deadline) {
            finish();
        } else if (getSystemService(KeyguardManager.class).isDeviceLocked()) {
            main.postDelayed(() -> decideOnceUnlocked(deadline), RETRY_MILLIS);
        } else {
            Intent it = getIntent();
            App.of(this).reviewService();
            App.of(this).core().decide(it.getStringExtra("host"), it.getStringExtra("run"), it.getStringExtra("tag"),
                    it.getStringExtra("title"), it.getBooleanExtra("confirm", false));
            finish();
        }
    }
}
